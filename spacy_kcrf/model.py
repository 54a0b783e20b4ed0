"""A trained tagger: arrays in, scored spans out, and its saved form."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .crf.chain import Crf
from .crf.lexicon import Lexicon
from .crf.sheet import Sheet
from .crf.tags import TagScheme
from .crf.tokens import Tokens
from .files.saved import SavedFormat
from .knowledge.base import KnowledgeBase
from .knowledge.graded import Scout
from .knowledge.method import Expander
from .knowledge.reliable import ReliableKnowledge
from .records import VERDICTS
from .verdicts import VerdictModel

FORMAT = SavedFormat(
    "tagger", 1, "Restore it from a copy, or train the pipeline again."
)


class Found(NamedTuple):
    """A span of one Doc. Offsets count tokens."""

    start: int
    end: int
    label: str
    score: float
    verdict: str | None
    verdict_score: float | None


@dataclass(frozen=True, eq=False)
class Model:
    """`crf` tags by default; `parser_free` stands in where there is no parser."""

    scheme: TagScheme
    lexicon: Lexicon
    crf: Crf
    threshold: float | None
    parser_free: Crf | None = None
    knowledge: KnowledgeBase | None = None
    expander: Expander | None = None
    verdicts: VerdictModel | None = None

    def needs_parse(self, crf: Crf) -> bool:
        if self.knowledge is not None and self.knowledge.types.templates.needs_parse:
            return True
        return crf.templates.needs_parse

    def sheet(self, tokens: Tokens) -> Sheet:
        sheet = Sheet.build(tokens, self.lexicon)
        if self.knowledge is not None:
            self.knowledge.mark(sheet)
        return sheet

    def describe(
        self, sheet: Sheet, spans: np.ndarray, scores: np.ndarray
    ) -> list[list[Found]]:
        """Give rows of (start, end, label) their verdicts, and sort them into Docs."""
        bounds = sheet.tokens.bounds.tolist()
        found: list[list[Found]] = [[] for _ in bounds[1:]]
        verdicts: list[tuple[str | None, float | None]] = [(None, None)] * len(spans)
        if self.verdicts and len(spans):
            rows = self.verdicts.predict(sheet, spans).tolist()
            verdicts = [(VERDICTS[row.index(max(row))], max(row)) for row in rows]
        doc = 0
        for (start, end, label), score, verdict in zip(
            spans.tolist(), scores.tolist(), verdicts, strict=True
        ):
            while bounds[doc + 1] <= start:
                doc += 1
            offset = bounds[doc]
            found[doc].append(
                Found(
                    start - offset,
                    end - offset,
                    self.scheme.labels[label],
                    score,
                    *verdict,
                )
            )
        return found

    def to_data(self) -> dict[str, Any]:
        parts = ("lexicon", "crf", "parser_free", "knowledge", "expander", "verdicts")
        return {
            "labels": self.scheme.labels,
            "tag_scheme": self.scheme.name,
            "threshold": self.threshold,
            **{
                name: part.to_data()
                for name in parts
                if (part := getattr(self, name)) is not None
            },
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Model":
        parts: dict[str, Any] = {}
        types: tuple[str, ...] = ()
        if "knowledge" in data:
            parts["knowledge"] = KnowledgeBase.from_data(data["knowledge"])
            types = parts["knowledge"].types.names
            settings = dict(data["expander"])
            graded = settings.pop("method") == "graded"
            parts["expander"] = (
                Scout.from_data(settings) if graded else ReliableKnowledge(**settings)
            )
        if "parser_free" in data:
            parts["parser_free"] = Crf.from_data(data["parser_free"], types)
        if "verdicts" in data:
            parts["verdicts"] = VerdictModel.from_data(data["verdicts"])
        return cls(
            TagScheme(data["tag_scheme"], data["labels"]),
            Lexicon.from_data(data["lexicon"]),
            Crf.from_data(data["crf"], types),
            data["threshold"],
            **parts,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_data, (self.to_data(),)
