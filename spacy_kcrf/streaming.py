"""Tagging a stream of texts, with the parser only where it changes the answer."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from .batching import run_pipes, unlabelled_batches
from .cascade import predict_in_cascade
from .corpus import Batch
from .crf.kernels import interpreted
from .crf.tokens import Tokens, doc_batches
from .errors import PipelineError
from .files.labelled import review_line
from .files.reviews import check_length
from .files.sources import Notify, ignore
from .loading import find_tagger, load_for_tagging
from .model import FORMAT, Found, Model
from .parallel import Workers
from .parses import missing_parse
from .pipelines import Renewed, parsing_pipes
from .records import Mention, Review

BATCH_CHARACTERS = 100_000
INTERPRETED_CHARACTERS = 3_000  # tagged as plain Python before Numba would be loaded


def tag_reviews(
    reviews: Iterable[Review | str],
    model: Path | str | None = None,
    *,
    fast: bool = False,
    threshold: float | None = None,
    max_length: int | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> Iterator[Review]:
    """Yield each review, in order, with its mentions. A string's id is its position.

    `model` is a saved pipeline, by default the bundled model. `fast` uses no parser.
    """
    if isinstance(reviews, str):
        raise PipelineError("tag_reviews takes many texts. Put the one in a list.")
    tagger = ReviewTagger.load(
        model, fast=fast, threshold=threshold, max_length=max_length
    )
    records = (
        Review(i, item) if isinstance(item, str) else item
        for i, item in enumerate(reviews)
    )
    tagged = Workers(workers, scheduler).map(tagger, batches(records))
    return (review for batch in tagged for review in batch)


def batches(reviews: Iterable[Review]) -> Iterator[list[Review]]:
    """Batches depend on the texts alone, so any number of workers tags alike."""
    batch: list[Review] = []
    size = 0
    for review in reviews:
        batch.append(review)
        size += len(review.text) + 10
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@dataclass
class ReviewTagger:
    """A job for `Workers.map`: a batch of reviews in, the same with mentions out."""

    pipeline: Renewed
    model: Model
    threshold: float | None
    max_length: int
    characters_seen: int = 0

    @classmethod
    def load(
        cls,
        name: Path | str | None,
        *,
        fast: bool = False,
        threshold: float | None = None,
        max_length: int | None = None,
        notify: Notify = ignore,
    ) -> "ReviewTagger":
        nlp = load_for_tagging(name, fast=fast, notify=notify)
        tagger = find_tagger(nlp)
        if threshold is not None:
            tagger.threshold = threshold
        model = tagger.crf_model
        if model.needs_parse and not model.parser_free and not parsing_pipes(nlp):
            if fast:
                raise PipelineError(
                    f"{name} has no parser-free model. Leave out --fast, "
                    "or train with kcrf.cfg."
                )
            raise missing_parse(tagger.name)
        reload = partial(load_for_tagging, name, fast=fast, with_tagger=False)
        nlp.remove_pipe(tagger.name)
        return cls(
            Renewed(reload, nlp), model, tagger.threshold, max_length or nlp.max_length
        )

    def __call__(self, reviews: list[Review]) -> list[Review]:
        nlp = self.pipeline()
        docs = self._tokenize(nlp, reviews)
        self.characters_seen += sum(len(review.text) + 10 for review in reviews)
        with (
            interpreted()
            if self.characters_seen < INTERPRETED_CHARACTERS
            else nullcontext()
        ):
            found = self._predict(nlp, docs)
        return [
            review._replace(
                mentions=tuple(_mention(doc, span) for span in spans), unlabelled=()
            )
            for review, doc, spans in zip(reviews, docs, found, strict=True)
        ]

    def read(self, reviews: list[Review]) -> list[Batch]:
        """Turn reviews into the arrays that expansion reads, parsed if it must be."""
        nlp, parsed = self.pipeline(), self.model.expansion_needs_parse
        docs = run_pipes(
            parsing_pipes(nlp) if parsed else [], self._tokenize(nlp, reviews)
        )
        return list(unlabelled_batches(docs, parsed=parsed))

    def fingerprint(self) -> str:
        """A text that differs whenever the results might."""
        nlp = self.pipeline()
        parts = (self.threshold, nlp.pipe_names, nlp.meta["name"], nlp.meta["version"])
        saved = FORMAT.dumps(self.model.to_data())
        return repr((saved.partition(b"\n")[0], *parts))

    def _tokenize(self, nlp: Language, reviews: list[Review]) -> list[Doc]:
        for review in reviews:
            check_length(review, self.max_length)
        return [nlp.tokenizer(review.text) for review in reviews]

    def _predict(self, nlp: Language, docs: list[Doc]) -> list[list[Found]]:
        pipes = parsing_pipes(nlp) if self.model.needs_parse else []
        if pipes and self.model.parser_free:
            return predict_in_cascade(
                self.model, docs, partial(run_pipes, pipes), self.threshold
            )
        return [
            found
            for batch in doc_batches(run_pipes(pipes, docs))
            for found in self.model.predict(
                Tokens.from_docs(batch, parsed=bool(pipes)), self.threshold
            )
        ]


@dataclass(frozen=True)
class LinesJob:
    """Tags a batch of one file, and writes its JSON while still on the worker."""

    tagger: ReviewTagger

    def __call__(
        self, work: tuple[Path, list[Review] | None]
    ) -> tuple[Path, str | None]:
        file, reviews = work
        if reviews is None:  # marks the end of the file
            return file, None
        return file, "".join(f"{review_line(r)}\n" for r in self.tagger(reviews))


def _mention(doc: Doc, found: Found) -> Mention:
    span = doc[found.start : found.end]
    return Mention(
        span.start_char, span.end_char, found.label, found.verdict, found.score
    )
