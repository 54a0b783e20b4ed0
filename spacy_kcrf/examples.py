"""Labelled reviews as spaCy Docs, for training."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from .errors import InputError
from .files.reviews import check_length
from .files.sources import Notify, ignore
from .records import Review

SPANS_KEY = "kcrf"


def labelled_docs(
    nlp: Language, reviews: Iterable[Review], notify: Notify = ignore
) -> Iterator[Doc]:
    """Tokenize each review, with its mentions in `doc.ents` and `doc.spans["kcrf"]`.

    Other tokens are outside, or missing in the `unlabelled` stretches. The span
    group's `attrs` hold "verdicts", one for each span, and the review's "category".
    """
    moved = dropped = 0
    example = ""
    for review in reviews:
        check_length(review, nlp.max_length)
        doc = nlp.make_doc(review.text)
        tokens = _TokenFinder(doc)
        spans: list[Span] = []
        verdicts = []
        for mention in review.mentions:
            start, end = tokens.touching(mention.start, mention.end)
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
            moved += start < end
            dropped += start >= end
            text = review.text[mention.start : mention.end]
            example = example or f"{text!r:.60} in review {review.id}"
        doc.set_ents([], default="outside")
        for stretch in review.unlabelled:
            missing = [Span(doc, *tokens.touching(*stretch))]
            doc.set_ents([], missing=missing, default="unmodified")
        doc.set_ents(spans, default="unmodified")
        attrs = {"verdicts": verdicts, "category": review.category}
        doc.spans[SPANS_KEY] = SpanGroup(doc, name=SPANS_KEY, spans=spans, attrs=attrs)
        yield doc
    if moved or dropped:
        lost = f", and {dropped:,} with no token of their own left out" * bool(dropped)
        notify(
            f"{moved:,} span(s) off token boundaries were aligned to whole tokens"
            f"{lost}. The first is {example}."
        )


class _TokenFinder:
    def __init__(self, doc: Doc) -> None:
        self.starts = [token.idx for token in doc]
        self.ends = [token.idx + len(token) for token in doc]

    def touching(self, start: int, end: int) -> tuple[int, int]:
        """The range of tokens that share a character with `start`..`end`."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)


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
