"""From Docs to the batches of arrays that training and expansion keep."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from spacy.tokens import Doc

from .corpus import Batch, Labels
from .crf.tags import MISSING
from .crf.tokens import TOKENS_PER_BATCH, Tokens, doc_batches
from .examples import Aligned, Aligner
from .files.sources import Notify
from .records import VERDICTS, Review

MIN_BATCHES = 8  # so that a small training set can still be cut into folds
PARSED_AT_ONCE = 64


class Repeats:
    """Tells a text that was seen before, whatever its letter case and spacing."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._seen = set(map(self._digest, texts))

    def is_new(self, text: str) -> bool:
        size = len(self._seen)
        self._seen.add(self._digest(text))
        return len(self._seen) > size

    @staticmethod
    def _digest(text: str) -> bytes:
        words = " ".join(text.casefold().split())
        return hashlib.blake2b(words.encode(errors="replace"), digest_size=8).digest()


def run_pipes(pipes: Sequence[Any], docs: Iterable[Doc]) -> Iterable[Doc]:
    for pipe in pipes:
        if hasattr(pipe, "pipe"):
            docs = pipe.pipe(docs, batch_size=PARSED_AT_ONCE)
        else:
            docs = map(pipe, docs)
    return docs


def unlabelled_batches(
    docs: Iterable[Doc], *, parsed: bool, category: str = ""
) -> Iterator[Batch]:
    for group in doc_batches(docs):
        yield Batch(Tokens.from_docs(group, parsed=parsed).pack(), category)


def labelled_batches(
    docs: Iterable[Doc],
    reviews: Sequence[Review],
    labels: Sequence[str],
    *,
    parsed: bool,
    notify: Notify,
) -> Iterator[Batch]:
    """Pair each Doc with its review. A batch holds one run of a category."""
    words = sum(review.text.count(" ") + 1 for review in reviews)
    size = min(TOKENS_PER_BATCH, words // MIN_BATCHES)
    align, pending = Aligner(), iter(docs)
    for category, run in groupby(reviews, key=lambda review: review.category or ""):
        gold = list(run)
        upcoming = iter(gold)
        for group in doc_batches((next(pending) for _ in gold), size):
            tokens = Tokens.from_docs(group, parsed=parsed)
            aligned = [align(doc, next(upcoming)) for doc in group]
            yield Batch(
                tokens.pack(), category, _labels(aligned, tokens.bounds, labels)
            )
    align.summarise(notify)


def _labels(docs: list[Aligned], bounds: np.ndarray, labels: Sequence[str]) -> Labels:
    rows, verdicts = [], []
    missing = np.zeros(bounds[-1], bool)
    for offset, doc in zip(bounds[:-1].tolist(), docs, strict=True):
        for span in doc.unlabelled:
            missing[offset + span.start : offset + span.end] = True
        for span, verdict in zip(doc.spans, doc.verdicts, strict=True):
            rows.append(
                (offset + span.start, offset + span.end, labels.index(span.label_))
            )
            verdicts.append(VERDICTS.index(verdict) if verdict else MISSING)
            missing[rows[-1][0] : rows[-1][1]] = False
    return Labels(
        np.array(rows, np.int64).reshape(-1, 3), np.array(verdicts, np.int32), missing
    )
