"""One view of every name: unit vectors of positive pointwise mutual information."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from .arrays import Floats, Ints, item_rows, lookup, ranges, tally
from .views import Views

MENTIONS_AT_ONCE = 100_000  # bounds the memory that reading features takes
SMOOTHING = 0.75  # of feature counts, so that rare features do not swamp the rest


class Vectors(NamedTuple):
    """A few sparse rows. Far quicker to make than a SciPy matrix."""

    rows: Ints
    columns: Ints
    values: Floats


@dataclass(frozen=True, eq=False)
class Profiles:
    """A matrix of names by features, in compressed sparse rows."""

    features: Ints  # the key of each column, sorted
    shares: Floats  # each column's smoothed share of all counts
    edges: Ints
    columns: Ints
    values: Floats

    @classmethod
    def from_view(cls, views: Views, view: str) -> Self:
        """Works on blocks of rows, since NumPy's temporaries outweigh the matrix."""
        blocks, features = _count_features(views, view)
        shares = sum(block.sum(axis=0) for block in blocks) ** SMOOTHING
        shares /= shares.sum()
        holders = np.zeros(len(features), int)
        for block in blocks:
            rows = item_rows(block.indptr)
            block.data = unit_ppmi(rows, block.data, shares[block.indices])
            block.eliminate_zeros()
            holders += np.bincount(block.indices, minlength=len(features))
        # A feature of one name alone adds to its length, but to no similarity.
        shared = np.flatnonzero(holders > 1)
        for number, block in enumerate(blocks):
            blocks[number] = block[:, shared]
        kept = vstack(blocks, format="csr")
        return cls(
            features[shared], shares[shared], kept.indptr, kept.indices, kept.data
        )

    @cached_property
    def by_name(self) -> csr_array:
        shape = len(self.edges) - 1, len(self.features)
        return csr_array((self.values, self.columns, self.edges), shape=shape)

    @cached_property
    def by_feature(self) -> csr_array:
        return self.by_name.T.tocsr()

    def of_names(self, names: Ints) -> Vectors:
        rows, places = ranges(self.edges[names], self.edges[names + 1])
        return Vectors(rows, self.columns[places], self.values[places])

    def of_features(self, keys: Ints) -> Vectors:
        """The vector of a name that is no candidate, from its mentions' features."""
        keys, counts = np.unique(keys, return_counts=True)
        columns, known = lookup(self.features, keys)
        rows = np.zeros(known.sum(), np.int32)
        columns = columns[known]
        return Vectors(
            rows, columns, unit_ppmi(rows, counts[known], self.shares[columns])
        )


def unit_ppmi(rows: Ints, counts: Floats | Ints, shares: Floats) -> Floats:
    """max(0, log(p(feature | row) / p(feature))), with each row scaled to length 1."""
    values = (counts / shares).astype(np.float32)
    values /= np.bincount(rows, counts).astype(np.float32)[rows]
    np.log(np.maximum(values, 1, out=values), out=values)
    lengths = np.sqrt(np.bincount(rows, values**2), dtype=np.float32)
    return values / np.maximum(lengths, 1e-9)[rows]


def _count_features(views: Views, view: str) -> tuple[list[csr_array], Ints]:
    names = views.names
    cuts = names.owners[::MENTIONS_AT_ONCE].tolist()
    blocks = []
    for first, last in pairwise(sorted({*cuts, len(names)})):
        mentions = slice(names.mention_edges[first], names.mention_edges[last])
        owners, keys = views.read(view, names.mentions.take(mentions))
        keys, columns = np.unique(keys, return_inverse=True)
        rows = names.owners[mentions][owners] - first
        blocks.append((tally(rows, columns, (last - first, len(keys))), keys))
    features = np.unique(np.concatenate([keys for _, keys in blocks]))
    for block, keys in blocks:
        block.resize(block.shape[0], len(features))
        block.indices = np.searchsorted(features, keys).astype(np.int32)[block.indices]
    return [block for block, _ in blocks], features
