"""The plain records that set expansion gives. Light to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """A ranked name. `text` is the commonest of its `variants`."""

    text: str
    score: float
    count: int
    variants: tuple[str, ...]
    example: str
    contexts: tuple[str, ...]


@dataclass(frozen=True)
class Member:
    """A name in a set. With `exact_case`, its `variants` match only as written."""

    text: str
    variants: tuple[str, ...]
    exact_case: bool = False
