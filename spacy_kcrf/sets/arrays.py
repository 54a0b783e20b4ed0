"""Array idioms that the index and the methods share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


class Spans(NamedTuple):
    """Stretches of a corpus, counted in tokens."""

    starts: Ints
    ends: Ints

    def take(self, which: Ints | Bools | slice) -> "Spans":
        return Spans(self.starts[which], self.ends[which])


def ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every position in each [start, end), after the number of its range."""
    lengths = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - lengths.cumsum() + lengths)[
        owners
    ]


def tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) occurs."""
    places = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def item_rows(edges: Ints) -> Ints:
    """The row of each item, where row `r` runs from `edges[r]` to `edges[r + 1]`."""
    return np.repeat(np.arange(len(edges) - 1, dtype=np.int32), np.diff(edges))


def lookup(ordered: Ints, wanted: Ints) -> tuple[Ints, Bools]:
    """Where each wanted value is in a sorted array, and whether it is there."""
    places = np.searchsorted(ordered, wanted)
    found = places < len(ordered)
    found[found] = ordered[places[found]] == wanted[found]
    return places, found


def best(scores: Floats, count: int) -> Ints:
    """The places of the highest finite scores, best first; the earlier wins a tie."""
    places = np.flatnonzero(np.isfinite(scores))
    if 0 < count < len(places):
        places = np.flatnonzero(scores >= np.partition(scores[places], -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def logistic(odds: Floats) -> Floats:
    """A probability from log odds. SciPy's own takes a tenth of a second to import."""
    return np.exp(-np.logaddexp(0, -odds))
