"""What the paper's methods share: a vector per occurrence, and equation 3."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..errors import InputError
from .arrays import Floats, Ints, Spans, item_rows, ranges, tally
from .index import SetIndex
from .query import CONTEXTS_SHOWN, Query, Ranking, Seed, strongest

MAX_WINDOW = 50


class Occurrences(NamedTuple):
    """Term frequencies around each occurrence. Columns are `corpus.strings`."""

    positive: csr_array
    negative: csr_array
    unlabelled: csr_array
    owners: Ints  # the name of each unlabelled occurrence, sorted


class Scores(NamedTuple):
    names: Floats  # one for each distinct owner, in order
    words: Floats  # how much each word speaks for the seeds' class


@dataclass(frozen=True, kw_only=True)
class WindowMethod(ABC):
    """A method that sees `window` words on either side, less the stop words.

    Of an index that holds the paper's candidates, it ranks only those, unless
    `all_candidates` is set.
    """

    window: int = 3
    all_candidates: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.window <= MAX_WINDOW:
            raise InputError(
                f"The window must be from 1 to {MAX_WINDOW}, but is {self.window}."
            )

    @abstractmethod
    def score(self, occurrences: Occurrences) -> Scores: ...

    def __call__(self, index: SetIndex, query: Query) -> Ranking:
        if (key := ("occurrences", self.window)) not in index.cache:
            index.cache[key] = self._vectors(index, index.names.mentions)
        vectors, owners = index.cache[key], index.names.owners
        unlabelled = ~np.isin(owners, query.known_names)
        if index.names.is_proper.any() and not self.all_candidates:
            unlabelled &= index.names.is_proper
        scores = np.full(len(index.names), -np.inf)
        if not unlabelled.any():
            return Ranking(scores)
        positive, negative = (self._seed_vectors(index, seeds) for seeds in query)
        if not positive.nnz:
            raise InputError(
                f"The seeds have only stop words within {self.window} words. Widen "
                "the window, or add seeds."
            )
        found = self.score(
            Occurrences(positive, negative, vectors[unlabelled], owners[unlabelled])
        )
        scores[np.unique(owners[unlabelled])] = found.names
        return Ranking(scores, partial(_explain, index, vectors, found.words))

    def _seed_vectors(self, index: SetIndex, seeds: Sequence[Seed]) -> csr_array:
        """Every occurrence counts, also where the candidate finder missed it."""
        found = [np.empty((2, 0), int)]
        for seed in seeds:
            found += [np.array(seed.mentions), np.array(index.tokens.find(seed.text))]
        return self._vectors(index, Spans(*np.unique(np.hstack(found), axis=1)))

    def _vectors(self, index: SetIndex, spans: Spans) -> csr_array:
        tokens = index.tokens
        rows, words = tokens.window(spans, self.window, tokens.sentences(spans))
        return tally(rows, words, (len(spans.starts), len(index.corpus.strings)))


def median_times_log_frequency(scores: Floats, owners: Ints) -> Floats:
    """Equation 3, per distinct owner: fs(d) = M_d * log(1 + n)."""
    ordered = scores[np.lexsort((scores, owners))]
    _, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    medians = (ordered[firsts + (counts - 1) // 2] + ordered[firsts + counts // 2]) / 2
    return medians * np.log1p(counts)


def contrast(positive: Floats, negative: Floats) -> Floats:
    """Sink the names that score higher for the negatives than for the seeds."""
    return np.where(negative > positive, positive - negative, positive)


def _explain(
    index: SetIndex, vectors: csr_array, word_scores: Floats, names: Ints
) -> list[list[str]]:
    edges = index.names.mention_edges
    rows, mentions = ranges(edges[names], edges[names + 1])
    totals = tally(rows, mentions, (len(names), vectors.shape[0])) @ vectors
    strengths = totals.data * word_scores[totals.indices]
    leading = strongest(item_rows(totals.indptr), strengths, len(names), CONTEXTS_SHOWN)
    strings = index.corpus.strings
    return [
        [f"near {strings[word].lower()}" for word in totals.indices[places]]
        for places in leading
    ]
