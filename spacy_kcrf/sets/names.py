"""A corpus's candidates, grouped into names."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..errors import InputError
from .arrays import Bools, Floats, Ints, Spans, item_rows
from .corpus import Corpus
from .spelling import name_key


@dataclass(frozen=True, eq=False)
class Names:
    """Name `n` has the mentions from `mention_edges[n]` up to `mention_edges[n + 1]`.

    So it is with its spellings. In both, the commonest spelling comes first.
    """

    keys: list[str]  # sorted
    spellings: list[str]
    spelling_edges: Ints
    starts: Ints
    ends: Ints
    is_proper: Bools
    mention_edges: Ints

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        spellings, spelled = _spell_candidates(corpus)
        counts = np.bincount(spelled).tolist()
        ranked = sorted(
            (key, -counts[number], spelling, number)
            for number, spelling in enumerate(spellings)
            if (key := name_key(spelling))
        )
        if not ranked:
            raise InputError(
                "The corpus holds no candidate names. Give more text, or choose "
                "another candidate finder."
            )
        keys = [key for key, *_ in ranked]
        firsts = [n for n, key in enumerate(keys) if not n or key != keys[n - 1]]
        ranks = np.full(len(spellings), len(ranked))
        ranks[[number for *_, number in ranked]] = np.arange(len(ranked))
        order = np.argsort(ranks[spelled], kind="stable")
        spelling_edges = np.array([*firsts, len(ranked)], np.int32)
        mention_edges = np.searchsorted(ranks[spelled][order], spelling_edges)
        order = order[: mention_edges[-1]]
        return cls(
            keys=[keys[first] for first in firsts],
            spellings=[spelling for _, _, spelling, _ in ranked],
            spelling_edges=spelling_edges,
            starts=corpus.starts[order],
            ends=corpus.ends[order],
            is_proper=corpus.is_proper[order],
            mention_edges=mention_edges,
        )

    @property
    def mentions(self) -> Spans:
        return Spans(self.starts, self.ends)

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.mention_edges)

    @cached_property
    def owners(self) -> Ints:
        """The name of each mention."""
        return item_rows(self.mention_edges)

    def number(self, text: str) -> int | None:
        key = name_key(text)
        place = bisect_left(self.keys, key)
        return place if self.keys[place : place + 1] == [key] else None

    def text(self, name: int) -> str:
        return self.spellings[self.spelling_edges[name]]

    def variants(self, name: int) -> list[str]:
        return self.spellings[self.spelling_edges[name] : self.spelling_edges[name + 1]]

    def mentions_of(self, name: int) -> Spans:
        return self.mentions.take(slice(*self.mention_edges[name : name + 2]))

    def mean(self, values: Floats) -> Floats:
        """Average a value per mention over each name."""
        return np.bincount(self.owners, values) / self.counts


def _spell_candidates(corpus: Corpus) -> tuple[list[str], Ints]:
    """The distinct texts of the candidates, and which one each candidate has."""
    numbers: dict[str, int] = {}
    spelled = [
        numbers.setdefault(" ".join(text.split()), len(numbers))
        for text in corpus.texts(Spans(corpus.starts, corpus.ends))
    ]
    return list(numbers), np.array(spelled, np.int32)
