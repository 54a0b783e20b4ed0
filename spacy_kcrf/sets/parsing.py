"""Raw texts into an index, in batches that any worker may take."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spacy.language import Language

from ..files.reviews import check_length
from ..parallel import Workers
from ..pipelines import load_parser, load_pipeline
from ..records import Review
from .candidates import FINDERS, CandidateFinder
from .choices import resolve
from .corpus import Corpus
from .index import SetIndex

BATCH_CHARACTERS = 50_000


@dataclass(frozen=True)
class ParseJob:
    nlp: Language
    find: CandidateFinder

    def __call__(self, texts: list[str]) -> Corpus:
        return Corpus.from_docs(list(self.nlp.pipe(texts)), self.find)


def index_reviews(
    reviews: Iterable[Review],
    *,
    candidates: str,
    model: str | None,
    max_length: int | None,
    workers: Workers,
) -> SetIndex:
    find = resolve(candidates, FINDERS)
    nlp = load_indexing_pipeline(model, candidates)
    nlp.max_length = max_length or nlp.max_length

    def texts() -> Iterator[str]:
        for review in reviews:
            check_length(review, nlp.max_length)
            if review.text.strip():
                yield review.text

    return SetIndex.from_parts(workers.map(ParseJob(nlp, find), batch_texts(texts())))


def load_indexing_pipeline(model: str | None, candidates: str) -> Language:
    """`model` as it is, or the stock parser with only what the candidates need."""
    if model:
        nlp = load_pipeline(model)
    elif candidates in ("names", "proper-nouns"):
        nlp = load_parser(exclude=["ner", "lemmatizer", "senter"])
    else:
        nlp = load_parser()
    if candidates == "kcrf" and "kcrf_tagger" not in nlp.pipe_factories.values():
        nlp.add_pipe("kcrf_tagger")
    return nlp


def batch_texts(texts: Iterable[str]) -> Iterator[list[str]]:
    """Batches depend on the texts alone, so any number of workers parses alike."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
