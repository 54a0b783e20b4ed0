"""The plain records that readers, taggers and reports hand to one another."""

from typing import NamedTuple

VERDICTS = ("works", "fails", "unknown")


class Mention(NamedTuple):
    """A labelled stretch of a review. Offsets count characters."""

    start: int
    end: int
    label: str
    verdict: str | None = None
    score: float | None = None


class Review(NamedTuple):
    """One text, with its mentions once it is labelled or tagged.

    `unlabelled` holds the (start, end) stretches whose labels nobody decided.
    """

    id: str | int
    text: str
    product: str | None = None
    mentions: tuple[Mention, ...] = ()
    unlabelled: tuple[tuple[int, int], ...] = ()
    category: str | None = None
