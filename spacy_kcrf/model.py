"""A trained tagger: arrays in, scored spans out, and its saved form."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from .corpus import Batch, Corpus
from .crf.chain import Crf
from .crf.decoding import Spans
from .crf.lexicon import Lexicon
from .crf.sheet import Sheet
from .crf.tags import TagScheme
from .crf.tokens import Tokens
from .errors import InputError, PipelineError
from .files.saved import SavedFormat
from .knowledge.base import KnowledgeBase
from .knowledge.graded import Scout
from .knowledge.method import Expander, Round
from .knowledge.reliable import ReliableKnowledge
from .records import VERDICTS
from .verdicts import VerdictModel

FORMAT = SavedFormat(
    "tagger", 1, "Restore it from a copy, or train the pipeline again."
)
BUNDLED = Path(__file__).parent / "bundled" / "en_reviews.kcrf"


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
    """`crf` tags by default; `parser_free` stands in where there is no parse."""

    scheme: TagScheme
    lexicon: Lexicon
    crf: Crf
    parser_free: Crf | None = None
    knowledge: KnowledgeBase | None = None
    expander: Expander | None = None
    verdicts: VerdictModel | None = None

    @cached_property
    def needs_parse(self) -> bool:
        """Whether `crf` reads tags or arcs, itself or through the knowledge."""
        return self.crf.templates.needs_parse or (
            self.knowledge is not None and self.knowledge.types.templates.needs_parse
        )

    @property
    def expansion_needs_parse(self) -> bool:
        return self.require_knowledge().types.templates.needs_parse or (
            self.expander is not None
            and self.expander.reader(self.crf).templates.needs_parse
        )

    def require_knowledge(self) -> KnowledgeBase:
        if self.knowledge is None:
            raise PipelineError(
                "This tagger has no knowledge base: it was trained with "
                "`knowledge = null`. Train it with kcrf.cfg or kcrf_paper.cfg."
            )
        return self.knowledge

    def sheet(self, tokens: Tokens) -> Sheet:
        sheet = Sheet.build(tokens, self.lexicon)
        if self.knowledge is not None:
            self.knowledge.mark(sheet)
        return sheet

    def crf_for(self, tokens: Tokens) -> Crf:
        return self.crf if tokens.parsed else self.parser_free or self.crf

    def predict(self, tokens: Tokens, threshold: float | None) -> list[list[Found]]:
        sheet = self.sheet(tokens)
        lattice = self.crf_for(tokens).lattice(sheet)
        return self.describe(sheet, lattice.spans(self.scheme, threshold))

    def describe(self, sheet: Sheet, spans: Spans) -> list[list[Found]]:
        """Give a batch's spans their verdicts, and sort them into Docs."""
        bounds = sheet.tokens.bounds.tolist()
        found: list[list[Found]] = [[] for _ in bounds[1:]]
        verdicts: list[tuple[str | None, float | None]] = [(None, None)] * len(
            spans.scores
        )
        if self.verdicts and verdicts:
            rows = self.verdicts.predict(sheet, spans.bounds).tolist()
            verdicts = [(VERDICTS[row.index(max(row))], max(row)) for row in rows]
        doc = 0
        for (start, end, label), score, verdict in zip(
            spans.bounds.tolist(), spans.scores.tolist(), verdicts, strict=True
        ):
            start, end = sheet.tokens.stripped(start, end)
            if start == end:
                continue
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

    def expanded(self, batches: Iterable[Batch]) -> tuple["Model", list[Round]]:
        """Return a model with the same weights, that knows the text's words."""
        knowledge = self.require_knowledge()
        assert self.expander is not None
        corpus = Corpus(batches, self.lexicon)
        if not corpus.n_tokens:
            raise InputError("There is no text to learn from: the reviews are empty.")
        if self.lexicon.classes:
            classes = self.lexicon.classes.expanded(corpus.words())
            if classes is None:
                note = "skipped, since this text's words are unlike the training text's"
                return self, [Round(1 + knowledge.last_round, [], [], note)]
            corpus = Corpus(corpus.batches, Lexicon(self.lexicon.stop_words, classes))
        grown, rounds = self.expander.expand(knowledge, self.crf, self.scheme, corpus)
        if grown is knowledge:
            return self, rounds
        return replace(self, lexicon=corpus.lexicon, knowledge=grown), rounds

    def to_data(self) -> dict[str, Any]:
        parts = ("lexicon", "crf", "parser_free", "knowledge", "expander", "verdicts")
        return {
            "labels": self.scheme.labels,
            "tag_scheme": self.scheme.name,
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
            **parts,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_data, (self.to_data(),)


@cache
def bundled_model() -> Model:
    return Model.from_data(FORMAT.read(BUNDLED))
