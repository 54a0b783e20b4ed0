"""What a ranking method is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Spans
from .index import SetIndex
from .spelling import check_names, name_key

CONTEXTS_SHOWN = 3


class Seed(NamedTuple):
    text: str
    name: int | None  # its number in `index.names`, if it is a candidate
    mentions: Spans


class Query(NamedTuple):
    seeds: Sequence[Seed]
    negatives: Sequence[Seed] = ()

    @property
    def known_names(self) -> Ints:
        return name_numbers([*self.seeds, *self.negatives])


class Ranking(NamedTuple):
    """A score for each of `index.names`: higher is better, and -inf is unranked.

    `explain` gives the contexts that speak for each of some names. `cutoff` is the
    lowest score of a likely member.
    """

    scores: Floats
    explain: Callable[[Ints], list[list[str]]] | None = None
    cutoff: float | None = None


Method = Callable[[SetIndex, Query], Ranking]


def name_numbers(seeds: Iterable[Seed]) -> Ints:
    return np.array([seed.name for seed in seeds if seed.name is not None], int)


def find_seed(index: SetIndex, text: str) -> Seed | None:
    if (name := index.names.number(text)) is not None:
        return Seed(text, name, index.names.mentions_of(name))
    mentions = index.tokens.find(text)
    return Seed(text, None, mentions) if len(mentions.starts) else None


def find_seeds(index: SetIndex, texts: Iterable[str]) -> tuple[list[Seed], list[str]]:
    """The seeds that the corpus holds, once each, and a message about each other."""
    distinct: dict[str, str] = {}
    for text in check_names(texts):
        distinct.setdefault(name_key(text), text)
    found = {text: find_seed(index, text) for text in distinct.values()}
    missing = [_not_found(index, text) for text, seed in found.items() if not seed]
    return [seed for seed in found.values() if seed], missing


def spellings(index: SetIndex, seed: Seed) -> tuple[str, ...]:
    if seed.name is not None:
        return tuple(index.names.variants(seed.name))
    return tuple(dict.fromkeys(index.corpus.texts(seed.mentions)))


def strongest(rows: Ints, strengths: Floats, count: int, each: int) -> list[list[int]]:
    """For each of `count` rows, the places of its `each` largest positive strengths."""
    order = np.flatnonzero(strengths > 0)
    order = order[np.lexsort((-strengths[order], rows[order]))]
    edges = np.searchsorted(rows[order], np.arange(count + 1)).tolist()
    return [order[edges[row] : edges[row + 1]][:each].tolist() for row in range(count)]


def _not_found(index: SetIndex, text: str) -> str:
    names = index.names
    close = get_close_matches(name_key(text), names.keys, cutoff=0.7)
    nearest = ", ".join(repr(names.text(names.keys.index(key))) for key in close)
    hint = f"Nearest spellings: {nearest}." if close else "Nothing is spelled like it."
    return f"{text!r} is not in the corpus. {hint}"
