"""The `kcrf_tagger` component. Every `spacy.blank()` imports it, so it stays light."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from . import defaults, registered  # noqa: F401
from .annotations import register_extensions, span_group
from .crf.tokens import Tokens, doc_batches
from .errors import InputError, PipelineError
from .overlaps import OverlapPolicy, write_spans
from .parses import has_parse, missing_parse, refuse_later_parser

if TYPE_CHECKING:
    from .explanation import Reason
    from .knowledge.base import KnowledgeBase, Pair
    from .knowledge.method import Round
    from .model import Found, Model
    from .recipe import Recipe

BUNDLED_LABELS = ("COMPLEMENT",)  # spaCy asks for them even before it loads a model
MODEL_FILE = "model.kcrf"
PLACEHOLDER_TEXT = "x y z "  # what `nlp.initialize()` passes when it has no data


@Language.factory(
    "kcrf_tagger",
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=defaults.TAGGER,
    default_score_weights={
        "ents_f": 1.0,
        "ents_p": 0.0,
        "ents_r": 0.0,
        "ents_per_type": None,
        "paper_f": 0.0,
        "verdict_f": 0.0,
    },
)
def make_kcrf_tagger(
    nlp: Language,
    name: str,
    spans_key: str,
    threshold: float | None,
    overlaps: Callable,
    scorer: Callable,
    features: list[str],
    parse_features: list[str],
    knowledge: Any,
    verdict_features: dict[str, list[str]] | None,
    word_classes: list[int],
    tag_scheme: str,
    optimizer: Any,
) -> "KcrfTagger":
    from .recipe import Recipe

    recipe = Recipe(
        features,
        parse_features,
        knowledge,
        verdict_features,
        word_classes,
        tag_scheme,
        optimizer,
    )
    return KcrfTagger(
        nlp,
        name,
        recipe=recipe,
        spans_key=spans_key,
        threshold=threshold,
        overlaps=overlaps,
        scorer=scorer,
    )


class KcrfTagger:
    """A CRF with a knowledge base. Until it is trained, it uses the bundled model."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        recipe: "Recipe",
        spans_key: str,
        threshold: float | None,
        overlaps: OverlapPolicy,
        scorer: Callable,
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.recipe = recipe
        self.spans_key = spans_key
        self.overlaps = overlaps
        self.scorer = scorer
        self._threshold = _checked(threshold)
        self._model: Model | None = None
        register_extensions()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        register_extensions()  # a spawned process starts with none

    @property
    def crf_model(self) -> "Model":
        # Not `model`, which spaCy reads and takes for a network.
        if self._model is None:
            from .model import bundled_model

            if not self._may_use_bundled:
                raise PipelineError(
                    f"{self.name} is untrained, and the bundled model serves only "
                    "English with the default features. Train it with `spacy train`, "
                    "or call its `initialize` with labelled examples."
                )
            self._model = bundled_model()
        return self._model

    @crf_model.setter
    def crf_model(self, model: "Model") -> None:
        self._model = model

    @property
    def labels(self) -> tuple[str, ...]:
        if self._model is None:
            return BUNDLED_LABELS if self._may_use_bundled else ()
        return self._model.scheme.labels

    @property
    def knowledge(self) -> "KnowledgeBase":
        return self.crf_model.require_knowledge()

    @property
    def threshold(self) -> float | None:
        """The probability that a span needs. With None, the best path decides."""
        return self._threshold

    @threshold.setter
    def threshold(self, threshold: float | None) -> None:
        self._threshold = _checked(threshold)
        self.nlp.get_pipe_config(self.name)["threshold"] = threshold

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(
        self, docs: Iterable[Doc], *, batch_size: int | None = None
    ) -> Iterator[Doc]:
        """Batches are counted in tokens, so `batch_size` is for the other pipes."""
        for batch in doc_batches(docs):
            self.set_annotations(batch, self.predict(batch))
            yield from batch

    def predict(self, docs: Sequence[Doc]) -> "list[list[Found]]":
        found = []
        for parsed, run in groupby(docs, self._reads_parse):
            tokens = Tokens.from_docs(list(run), parsed=parsed)
            found += self.crf_model.predict(tokens, self._threshold)
        return found

    def set_annotations(
        self, docs: Sequence[Doc], predicted: "list[list[Found]]"
    ) -> None:
        for doc, found in zip(docs, predicted, strict=True):
            spans = [Span(doc, span.start, span.end, span.label) for span in found]
            group = span_group(
                doc,
                self.spans_key,
                spans,
                scores=[span.score for span in found],
                verdicts=[span.verdict for span in found],
                verdict_scores=[span.verdict_score for span in found],
            )
            write_spans(self.nlp, doc, group, spans, self.overlaps)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        unlabelled: Path | str | None = None,
    ) -> None:
        """Train from scratch. `unlabelled` reviews give word classes and knowledge."""
        from .training import train_in_pipeline

        examples = list(get_examples())
        if len(examples) == 1 and examples[0].text == PLACEHOLDER_TEXT:
            return
        self._model = train_in_pipeline(
            nlp or self.nlp,
            self.name,
            self.recipe,
            examples,
            spans_key=self.spans_key,
            unlabelled=unlabelled,
        )

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        scores: dict[str, Any] = self.scorer(
            examples, **{**options, "spans_key": self.spans_key}
        )
        return scores

    def expand(self, docs: Iterable[Doc]) -> "list[Round]":
        """Grow the knowledge base from unlabelled Docs. No weight changes."""
        from .batching import Repeats, unlabelled_batches

        parsed, repeats = self.crf_model.expansion_needs_parse, Repeats()

        def is_new(doc: Doc) -> bool:
            if not isinstance(doc, Doc):
                raise InputError(
                    f"expand takes Docs, but got {type(doc).__name__}. "
                    "Pass nlp.pipe(texts)."
                )
            if parsed and not has_parse(doc):
                raise missing_parse(self.name)
            return repeats.is_new(doc.text)

        batches = unlabelled_batches(filter(is_new, docs), parsed=parsed)
        self._model, rounds = self.crf_model.expanded(batches)
        return rounds

    def update_knowledge(self, pairs: "Iterable[Pair]") -> None:
        """Add these pairs, in place of any with the same key and value."""
        self._model = replace(self.crf_model, knowledge=self.knowledge.updated(pairs))

    def add_names(self, names: Iterable[Any], label: str | None = None) -> "list[Pair]":
        """Pin the words of names (strings, or `set_expander`'s results) to `label`."""
        from .knowledge.edits import name_pairs

        if isinstance(names, str):
            raise InputError(f"add_names takes a list of names, as in [{names!r}].")
        texts = (getattr(name, "text", name) for name in names)
        words = (token.text for text in texts for token in self.nlp.make_doc(text))
        pairs = list(
            name_pairs(
                self.knowledge, self.crf_model.lexicon, words, self._label(label)
            )
        )
        self.update_knowledge(pairs)
        return pairs

    def explain(self, span: Span, top: int | None = 10) -> "list[Reason]":
        """The features that weigh most for or against a span, tagged or not."""
        from .explanation import explain

        if not len(span):
            raise InputError("Cannot explain a span that has no tokens.")
        tokens = Tokens.from_docs([span.doc], parsed=self._reads_parse(span.doc))
        label = self._label(span.label_ if span.label_ in self.labels else None)
        return explain(self.crf_model, tokens, span.start, span.end, label)[:top]

    def to_bytes(self, *, exclude: Collection[str] = ()) -> bytes:
        from .model import FORMAT

        return FORMAT.dumps(
            self.crf_model.to_data() if self.labels and "model" not in exclude else {}
        )

    def from_bytes(self, saved: bytes, *, exclude: Collection[str] = ()) -> Self:
        from .model import FORMAT

        return self._restore(FORMAT.loads(saved), exclude)

    def to_disk(self, path: Path | str, *, exclude: Collection[str] = ()) -> None:
        from .files.atomic import atomic_file

        with atomic_file(Path(path) / MODEL_FILE) as draft:
            draft.write_bytes(self.to_bytes(exclude=exclude))

    def from_disk(self, path: Path | str, *, exclude: Collection[str] = ()) -> Self:
        from .model import FORMAT

        return self._restore(FORMAT.read(Path(path) / MODEL_FILE), exclude)

    def _restore(self, data: dict[str, Any], exclude: Collection[str]) -> Self:
        from .model import Model

        if "model" not in exclude:
            self._model = Model.from_data(data) if data else None
        return self

    @property
    def _may_use_bundled(self) -> bool:
        return (
            self.nlp.lang == "en"
            and self.recipe.features == defaults.TAGGER["features"]
        )

    def _reads_parse(self, doc: Doc) -> bool:
        model = self.crf_model
        if not model.needs_parse or has_parse(doc):
            return model.needs_parse
        refuse_later_parser(self.nlp, self.name)
        if model.parser_free is None:
            raise missing_parse(self.name)
        return False

    def _label(self, label: str | None) -> str:
        labels = self.crf_model.scheme.labels
        if label is None and len(labels) == 1:
            return labels[0]
        if label not in labels:
            raise InputError(
                f"Give one of the labels {', '.join(labels)}, not {label!r}."
            )
        return label


def _checked(threshold: float | None) -> float | None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise PipelineError(f"threshold must be from 0 to 1, but is {threshold}.")
    return threshold
