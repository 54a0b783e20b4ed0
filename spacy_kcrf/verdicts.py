"""Works, fails or unknown: logistic regression over the words around a mention."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .corpus import Labels
from .crf.kernels import kernel
from .crf.keys import ABSENT, KeyTable, mix
from .crf.lexicon import CONTRAST, ROLE
from .crf.phrases import END, START
from .crf.sheet import Sheet
from .crf.tags import MISSING
from .crf.templates import Templates
from .crf.training import Items, Optimizer, fit
from .errors import PipelineError
from .knowledge.reliable import tag_probabilities
from .records import VERDICTS

REACH = 60  # tokens to each side
NEAR = 5
BALANCE = (
    0.5  # how far rare verdicts are favoured: 0 not at all, 1 as if equally common
)
# Each word counts twice: in a broad zone, and in a narrow one.
CLAUSE, EARLIER, LATER = range(1, 4)
MENTION, JUST_BEFORE, BEFORE, JUST_AFTER, AFTER = range(4, 9)
EARLIER_CLAUSE, EARLIER_SENTENCE, LATER_CLAUSE, NEXT_SENTENCE, LATER_SENTENCE = range(
    9, 14
)


class VerdictFeatures:
    """`mention` templates fire at its first token, `context` ones at all nearby."""

    def __init__(self, mention: Sequence[str], context: Sequence[str]) -> None:
        self.mention, self.context = list(mention), list(context)
        self.templates = Templates([*mention, *context])
        if self.templates.needs_parse:
            raise PipelineError(
                "verdict_features cannot read tags or arcs, since verdicts are also "
                "given with no parser. Use the anchors `cue`, `list` and `next`."
            )
        self._mention_rows = len(Templates(mention).rows)

    def apply(self, sheet: Sheet, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return all spans' keys, and where each span's keys start and end."""
        keys = self.templates.apply(sheet).keys
        return _zoned_keys(
            keys,
            self._mention_rows,
            sheet.columns[ROLE],
            sheet.anchors,
            sheet.tokens.bounds,
            spans,
        )


class VerdictModel(NamedTuple):
    features: VerdictFeatures
    weights: KeyTable
    bias: np.ndarray

    @classmethod
    def train(
        cls,
        features: VerdictFeatures,
        batches: Iterable[tuple[Sheet, Labels]],
        optimizer: Optimizer,
    ) -> "VerdictModel | None":
        """A CRF on sequences of one. Returns None unless two verdicts occur."""
        items = []
        for sheet, labels in batches:
            keys, bounds = features.apply(sheet, labels.spans)
            numbers = np.arange(len(bounds))
            owners = np.repeat(numbers[:-1], np.diff(bounds))
            items.append(Items(keys, owners, labels.verdicts, numbers))
        verdicts = np.concatenate([batch.tags for batch in items])
        counts = np.bincount(verdicts[verdicts != MISSING], minlength=len(VERDICTS))
        if np.count_nonzero(counts) < 2:
            return None
        weights, _ = fit(items, len(VERDICTS), optimizer)
        bias = np.where(counts, -BALANCE * np.log(counts.clip(min=1)), -np.inf)
        return cls(features, weights, bias)

    def predict(self, sheet: Sheet, spans: np.ndarray) -> np.ndarray:
        """Return the probabilities, as (spans, `VERDICTS`)."""
        keys, bounds = self.features.apply(sheet, spans)
        scores = np.add.reduceat(self.weights[keys], bounds[:-1], dtype=float)
        return tag_probabilities(scores + self.bias)

    def to_data(self) -> dict[str, Any]:
        return {
            "mention": self.features.mention,
            "context": self.features.context,
            "keys": self.weights.keys,
            "weights": self.weights.values,
            "bias": self.bias,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "VerdictModel":
        features = VerdictFeatures(data["mention"], data["context"])
        return cls(features, KeyTable(data["keys"], data["weights"]), data["bias"])


@kernel
def _zoned_keys(
    keys: np.ndarray,
    mention_rows: int,
    roles: np.ndarray,
    anchors: np.ndarray,
    docs: np.ndarray,
    spans: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    context_rows = len(keys) - mention_rows
    room = 0
    for s in range(len(spans)):
        room += (
            1
            + mention_rows
            + 2 * context_rows * (2 * REACH + spans[s, 1] - spans[s, 0])
        )
    zoned, bounds = np.empty(room, np.uint64), np.zeros(len(spans) + 1, np.int64)
    filled, doc = 0, 0
    for s in range(len(spans)):
        start, end = spans[s, 0], spans[s, 1]
        while docs[doc + 1] <= start:
            doc += 1
        low, high = max(docs[doc], start - REACH), min(docs[doc + 1], end + REACH)
        first, last = anchors[START, start], anchors[END, end - 1]
        # A clause runs from one "but" or "until" to the next.
        left, right = start, end
        while left > max(low, first) and roles[left] != CONTRAST:
            left -= 1
        while right <= min(high - 1, last) and roles[right] != CONTRAST:
            right += 1

        zoned[filled] = mix(ABSENT, np.uint64(MENTION))  # fires always
        for row in range(mention_rows):
            zoned[filled + 1 + row] = keys[row, start]
        filled += 1 + mention_rows
        for i in range(low, high):
            if i < left:
                broad, narrow = (
                    EARLIER,
                    EARLIER_CLAUSE if i >= first else EARLIER_SENTENCE,
                )
            elif i < start:
                broad, narrow = CLAUSE, JUST_BEFORE if i >= start - NEAR else BEFORE
            elif i < end:
                broad, narrow = CLAUSE, MENTION
            elif i < right:
                broad, narrow = CLAUSE, JUST_AFTER if i < end + NEAR else AFTER
            elif i <= last:
                broad, narrow = LATER, LATER_CLAUSE
            else:
                follows = anchors[START, i] == last + 1
                broad, narrow = LATER, NEXT_SENTENCE if follows else LATER_SENTENCE
            for row in range(mention_rows, len(keys)):
                if keys[row, i] != ABSENT:
                    zoned[filled] = mix(keys[row, i], np.uint64(broad))
                    zoned[filled + 1] = mix(keys[row, i], np.uint64(narrow))
                    filled += 2
        bounds[s + 1] = filled
    return zoned[:filled], bounds
