"""Labelled reviews as spaCy Docs, and back."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from .annotations import span_group, span_value
from .defaults import SPANS_KEY
from .errors import InputError
from .files.reviews import check_length
from .files.sources import Notify, ignore
from .records import VERDICTS, Mention, Review


class Aligned(NamedTuple):
    spans: list[Span]
    verdicts: list[str | None]
    unlabelled: list[Span]


class Aligner:
    """Puts mentions on whole tokens, and counts those that it had to move."""

    def __init__(self) -> None:
        self.moved = self.dropped = 0
        self.example = ""

    def __call__(self, doc: Doc, review: Review) -> Aligned:
        if not review.mentions and not review.unlabelled:
            return Aligned([], [], [])
        starts, lengths = doc.to_array(["IDX", "LENGTH"]).reshape(-1, 2).T
        firsts, lasts = starts.tolist(), (starts + lengths).tolist()

        def touching(start: int, end: int) -> tuple[int, int]:
            return bisect_right(lasts, start), bisect_left(firsts, end)

        unlabelled = [Span(doc, *touching(*stretch)) for stretch in review.unlabelled]
        spans: list[Span] = []
        verdicts = []
        for mention in review.mentions:
            start, end = touching(mention.start, mention.end)
            start = max(start, spans[-1].end if spans else 0)
            while start < end and doc[start].is_space:
                start += 1
            while start < end and doc[end - 1].is_space:
                end -= 1
            if start < end:
                spans.append(Span(doc, start, end, mention.label))
                verdicts.append(mention.verdict)
                if (spans[-1].start_char, spans[-1].end_char) == mention[:2]:
                    continue
            self.moved += start < end
            self.dropped += start >= end
            text = review.text[mention.start : mention.end]
            self.example = self.example or f"{text!r:.60} in review {review.id}"
        return Aligned(spans, verdicts, unlabelled)

    def summarise(self, notify: Notify) -> None:
        if self.moved or self.dropped:
            lost = f", and {self.dropped:,} with no token of their own left out"
            notify(
                f"{self.moved:,} span(s) off token boundaries were aligned to whole "
                f"tokens{lost * bool(self.dropped)}. The first is {self.example}."
            )


def labelled_docs(
    nlp: Language, reviews: Iterable[Review], notify: Notify = ignore
) -> Iterator[Doc]:
    """Tokenize each review, with its mentions in `doc.ents` and `doc.spans["kcrf"]`.

    Other tokens are outside, or missing in the `unlabelled` stretches. The span
    group's `attrs` hold "verdicts", one for each span, and the review's "category".
    """
    align = Aligner()
    for review in reviews:
        check_length(review, nlp.max_length)
        doc = nlp.make_doc(review.text)
        spans, verdicts, unlabelled = align(doc, review)
        doc.set_ents([], default="outside")
        for stretch in unlabelled:
            doc.set_ents([], missing=[stretch], default="unmodified")
        doc.set_ents(spans, default="unmodified")
        doc.spans[SPANS_KEY] = span_group(
            doc, SPANS_KEY, spans, verdicts=verdicts, category=review.category
        )
        yield doc
    align.summarise(notify)


def gold_review(doc: Doc, spans_key: str, number: int) -> Review:
    """Read a reference Doc: its span group if it has one, or else its entities."""
    group = doc.spans.get(spans_key)
    mentions = span_mentions(doc.ents if group is None else group)
    for first, second in pairwise(mentions):
        if second.start < first.end:
            raise InputError(
                f"In example {number}, the spans at characters {first.start}-"
                f"{first.end} and {second.start}-{second.end} overlap. Keep one."
            )
    for mention in mentions:
        if not mention.label or mention.verdict not in (None, *VERDICTS):
            raise InputError(
                f"In example {number}, the span at characters {mention.start}-"
                f"{mention.end} needs a label, and as its verdict None or one of: "
                f"{', '.join(VERDICTS)}."
            )
    missing = doc.to_array("ENT_IOB") == 0
    if group is not None and missing.all() and "offsets" not in group.attrs:
        missing[:] = False  # a span group alone cannot leave a token undecided
    edges = np.flatnonzero(np.diff(missing, prepend=False, append=False))
    stretches = [doc[start:end] for start, end in edges.reshape(-1, 2).tolist()]
    return Review(
        number,
        doc.text,
        mentions=mentions,
        unlabelled=tuple((span.start_char, span.end_char) for span in stretches),
        category=None if group is None else group.attrs.get("category"),
    )


def read_doc_bin(path: Path) -> Iterator[Review]:
    try:
        docs = DocBin().from_disk(path).get_docs(Vocab())
    except ValueError:
        raise InputError(
            f"{path} is damaged, or no DocBin. Run `convert` again."
        ) from None
    for number, doc in enumerate(docs, 1):
        review = gold_review(doc, SPANS_KEY, number)
        yield review._replace(category=review.category or path.stem)


def span_mentions(spans: Iterable[Span]) -> tuple[Mention, ...]:
    return tuple(
        Mention(
            span.start_char, span.end_char, span.label_, span_value(span, "verdicts")
        )
        for span in sorted(spans, key=lambda span: span.start)
    )


def split_reviews(
    reviews: Sequence[Review], dev_share: float, seed: int = 0
) -> tuple[list[Review], list[Review]]:
    """Split into (train, dev). Equal texts stay together; both sides get mentions."""
    keys = [_shuffle_key(review.text, seed) for review in reviews]
    labelled = {key for key, r in zip(keys, reviews, strict=True) if r.mentions}
    if len(labelled) < 2:
        raise InputError(
            "A dev set needs at least two different texts with labelled entities, "
            "one for each side. Label more, or leave out --dev."
        )
    plain = set(keys) - labelled
    count = min(max(round(dev_share * len(labelled)), 1), len(labelled) - 1)
    held_out = {
        *sorted(labelled)[:count],
        *sorted(plain)[: round(dev_share * len(plain))],
    }
    sides: tuple[list[Review], list[Review]] = ([], [])
    for key, review in zip(keys, reviews, strict=True):
        sides[key in held_out].append(review)
    return sides


def _shuffle_key(text: str, seed: int) -> bytes:
    words = " ".join(text.casefold().split())
    return hashlib.sha256(f"{seed} {words}".encode()).digest()
