"""Counts of mentions that add up across batches, whoever tagged them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..records import Mention, Review

MAX_SENTENCES = 1000  # for each count
CONTEXT = 200  # characters on each side of a mention
SENTENCE_END = re.compile(
    r"[.!?]+[\"')”’]*(?:\s+|(?=[A-Z][a-z ']))|\s*(?:[\r\n]|<(?:br|BR) ?/?>)\s*"
)


class Sentence(NamedTuple):
    """The words around a mention, which is `text[start:end]`."""

    review: str | int
    text: str
    start: int
    end: int


class Claims(NamedTuple):
    """All that a review says: its product, and each (name, verdict) in it.

    Which names are one device is known only at the end. Counting whole reviews lets
    each one count once for a device even so.
    """

    product: str
    verdicts: tuple[tuple[str, str], ...]


class Example(NamedTuple):
    """A review's place in the input, and a sentence for each of its claims."""

    position: int
    sentences: tuple[Sentence, ...]


@dataclass
class Tally:
    """Merging the tallies of batches, in order, gives the tally of all reviews."""

    total: int = 0
    without_product: int = 0
    reviews: Counter[str] = field(default_factory=Counter)
    claims: Counter[Claims] = field(default_factory=Counter)
    examples: dict[Claims, list[Example]] = field(
        default_factory=lambda: defaultdict(list)
    )

    @classmethod
    def of(cls, reviews: Iterable[Review]) -> "Tally":
        tally = cls()
        for review in reviews:
            tally.add(review)
        return tally

    def add(self, review: Review) -> None:
        product = review.product or f"{review.category or 'Reviews'} (no product given)"
        first: dict[tuple[str, str], Mention] = {}
        for mention in review.mentions:
            name = " ".join(review.text[mention.start : mention.end].split())
            first.setdefault((name, mention.verdict or "unknown"), mention)
        if first:
            claims = Claims(product, tuple(first))
            self.claims[claims] += 1
            if len(self.examples[claims]) < MAX_SENTENCES:
                sentences = tuple(sentence_around(review, m) for m in first.values())
                self.examples[claims].append(Example(self.total, sentences))
        self.reviews[product] += 1
        self.total += 1
        self.without_product += not review.product

    def merge(self, later: "Tally") -> None:
        for claims, examples in later.examples.items():
            kept = self.examples[claims]
            kept += [
                Example(self.total + position, sentences)
                for position, sentences in examples[: MAX_SENTENCES - len(kept)]
            ]
        self.reviews.update(later.reviews)
        self.claims.update(later.claims)
        self.total += later.total
        self.without_product += later.without_product


@dataclass(frozen=True)
class TallyJob:
    """Tags a batch and counts it, so that only counts travel back from a worker."""

    tagger: Callable[[list[Review]], Iterable[Review]]

    def __call__(self, batch: list[Review]) -> Tally:
        return Tally.of(self.tagger(batch))


def sentence_around(review: Review, mention: Mention) -> Sentence:
    """Cut out the mention's sentence. An ellipsis marks where a long one is cut."""
    text = review.text
    before = text[max(0, mention.start - CONTEXT) : mention.start]
    name = text[mention.start : mention.end]
    after = text[mention.end : mention.end + CONTEXT]
    if ends := list(SENTENCE_END.finditer(before + name[:2])):
        before = before[ends[-1].end() :]
    elif mention.start > CONTEXT:
        before = "…" + before.split(" ", 1)[-1]
    if end := SENTENCE_END.search(after):
        after = after[: end.start()] if "<" in end[0] else after[: end.end()]
    elif len(text) > mention.end + CONTEXT:
        after = after.rsplit(" ", 1)[0] + "…"
    before = before.lstrip()
    return Sentence(
        review.id, before + name + after.rstrip(), len(before), len(before + name)
    )
