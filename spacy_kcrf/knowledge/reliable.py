"""The paper's method: select pairs by entropy, then add reliable predictions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..corpus import Corpus
from ..crf.chain import Crf
from ..crf.tags import OUTSIDE, TagScheme
from .base import KnowledgeBase, KnowledgeTypes, Pair
from .method import Pretrain, Pretrained, Round
from .tally import Tally


def tag_probabilities(weights: np.ndarray) -> np.ndarray:
    """Equation 2: the softmax of each feature's weights, as (features, tags)."""
    powers = np.exp(weights - weights.max(axis=1, keepdims=True))
    probabilities: np.ndarray = powers / powers.sum(axis=1, keepdims=True)
    return probabilities


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """Equation 3: H(r) = -sum over tags of p log p, in nats."""
    terms = probabilities * np.log(probabilities.clip(min=1e-300))
    return np.asarray(-terms.sum(axis=1))


def select_by_entropy(
    weights: np.ndarray, delta: float
) -> tuple[np.ndarray, np.ndarray]:
    """Equation 4: the features with H(r) < delta, and each feature's likeliest tag.

    `delta` is given for two tags. With more, it keeps its share of the most that
    the entropy can be.
    """
    probabilities = tag_probabilities(weights)
    limit = delta * np.log2(weights.shape[1])
    return np.flatnonzero(entropy(probabilities) < limit), probabilities.argmax(axis=1)


@dataclass(frozen=True)
class ReliableKnowledge:
    """See docs/reference.md for the settings."""

    types: dict[str, str]
    delta: float
    reliability: float
    purity: float | None
    min_count: int
    expand_outside: bool
    max_growth: float | None
    max_rounds: int

    def pretrain(
        self,
        corpus: Corpus,
        scheme: TagScheme,
        features: Sequence[str],
        train: Pretrain,
    ) -> Pretrained:
        types = KnowledgeTypes(self.types)
        crf = train(list(dict.fromkeys([*features, *types.templates.texts])), corpus)
        tally = Tally(types, len(scheme.labels))
        for i, sheet, labels in corpus.labelled():
            tally.add(
                i, sheet, scheme.pool(np.eye(scheme.size)[labels.tags(scheme).clip(0)])
            )
        selected, tags = select_by_entropy(
            scheme.pool(crf.weights[tally.ids]), self.delta
        )
        pairs = _pairs(tally, selected, tags, scheme, corpus, round_number=0)
        knowledge = KnowledgeBase(types, pairs=pairs)
        return Pretrained(knowledge, [[knowledge]] * len(corpus), self)

    def reader(self, crf: Crf) -> Crf:
        return crf

    def expand(
        self, knowledge: KnowledgeBase, crf: Crf, scheme: TagScheme, corpus: Corpus
    ) -> tuple[KnowledgeBase, list[Round]]:
        """Algorithm 1. It ends when a round adds nothing, drifts, or is the last."""
        first = 1 + knowledge.last_round
        initial = KnowledgeBase(
            knowledge.types, pairs=(p for p in knowledge if not p.round)
        )
        tally, mass = self._predict(knowledge, crf, scheme, corpus)
        initial_mass = (
            self._predict(initial, crf, scheme, corpus)[1] if first > 1 else mass
        )
        rounds: list[Round] = []
        for number in range(first, first + self.max_rounds):
            chosen, tags = self._prune(tally, knowledge, scheme)
            added = _pairs(tally, chosen, tags, scheme, corpus, number)
            if not added:
                return knowledge, [*rounds, Round(number, [], [])]
            grown = knowledge.updated(added)
            tally, mass = self._predict(grown, crf, scheme, corpus)
            drift = max(mass, 1) / max(initial_mass, 1)
            if self.max_growth and not 1 / self.max_growth <= drift <= self.max_growth:
                note = f"undone, since it would tag {drift:.2f} times as much text"
                return knowledge, [*rounds, Round(number, [], [], note)]
            knowledge = grown
            rounds.append(Round(number, added, []))
        return knowledge, rounds

    def _predict(
        self, knowledge: KnowledgeBase, crf: Crf, scheme: TagScheme, corpus: Corpus
    ) -> tuple[Tally, float]:
        """Lines 2 to 18: count reliable sightings, and the tokens inside entities."""
        tally, mass = Tally(knowledge.types, len(scheme.labels)), 0.0
        for i, sheet in enumerate(corpus):
            knowledge.mark(sheet)
            marginals = scheme.pool(crf.lattice(sheet).marginals())
            tally.add(i, sheet, (marginals > self.reliability).astype(float))
            mass += float((marginals[:, 0] < 0.5).sum())
        return tally, mass

    def _prune(
        self, tally: Tally, knowledge: KnowledgeBase, scheme: TagScheme
    ) -> tuple[np.ndarray, np.ndarray]:
        """Line 20: the new pairs that are candidates for one tag, and that tag."""
        keys = {(pair.tag, pair.key) for pair in knowledge if not pair.round}
        allowed = np.column_stack(
            [
                np.isin(
                    tally.key_ids,
                    np.array(
                        [knowledge.types.key_id(key) for t, key in keys if t == tag],
                        np.uint64,
                    ),
                )
                for tag in (OUTSIDE, *scheme.labels)
            ]
        )
        candidates = tally.votes * allowed
        support = candidates.max(axis=1, initial=0)
        if self.purity is None:
            pure = support == candidates.sum(axis=1)
        else:
            pure = support >= self.purity * tally.votes.sum(axis=1)
        new = ~np.isin(tally.ids, np.fromiter(knowledge.by_id, np.uint64))
        tags = candidates.argmax(axis=1)
        wanted = (support >= max(1, self.min_count)) & (
            (tags > 0) | self.expand_outside
        )
        return np.flatnonzero(pure & new & wanted), tags

    def to_data(self) -> dict[str, Any]:
        return {"method": "reliable", **asdict(self)}


def _pairs(
    tally: Tally,
    chosen: np.ndarray,
    tags: np.ndarray,
    scheme: TagScheme,
    corpus: Corpus,
    round_number: int,
) -> list[Pair]:
    names = (OUTSIDE, *scheme.labels)
    # Examples from training would put its sentences into the saved pipeline.
    return [
        pair._replace(
            tag=names[tags[i]], round=round_number, count=int(tally.votes[i, tags[i]])
        )
        for i, pair in tally.spell(chosen, corpus, examples=round_number > 0)
    ]
