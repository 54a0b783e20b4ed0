"""Classes of words that share their contexts, learned from unlabelled text."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .keys import ABSENT, KeyNumbering, KeyTable, mix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_CLASS_LEVELS = 4
MIN_COUNT = 3
CONTEXT_WORDS = 1000
OFFSETS = (-2, -1, 1, 2)
DIMENSIONS = 40
CONTEXT_SMOOTHING = 0.75
ITERATIONS = 15
CHUNK = 2**21  # tokens counted at once
# Reviews of a new category have 1 to 4% unknown words, and an encyclopedia 25%.
# A small training text leaves more unknown, as its own rare words foretell.
FOREIGN_SHARE = 0.15
FOREIGN_PER_RARE = 3


@dataclass(frozen=True, eq=False)
class WordClasses:
    """Words with a class at each level, and the space in which to place new ones.

    A word's vector is its PPMI with the `contexts` at each offset, times
    `projection`. Its class is the nearest of a level's `centres`. `rare_share` is
    the part of the training text whose words were too rare to get one.
    """

    words: np.ndarray
    counts: np.ndarray
    classes: np.ndarray
    contexts: np.ndarray
    context_shares: np.ndarray
    projection: np.ndarray
    centres: list[np.ndarray]
    rare_share: float

    @classmethod
    def learn(
        cls, text: Iterable[np.ndarray], sizes: Sequence[int]
    ) -> "WordClasses | None":
        """Cluster a text's words once for each size. Returns None if they are few."""
        from scipy.sparse.linalg import svds

        words, counts, numbers = _number_words(text)
        common = np.flatnonzero(counts >= MIN_COUNT)
        if len(common) <= 2 * DIMENSIONS:
            return None
        contexts = words[np.argsort(-counts, kind="stable")[:CONTEXT_WORDS]]
        cells = _context_counts(words, numbers, contexts)[common]
        shares = (1 + cells.sum(axis=0)) ** CONTEXT_SMOOTHING
        shares /= shares.sum()
        ppmi = _ppmi(cells, shares)
        _, singular, right = svds(
            ppmi, DIMENSIONS, v0=np.ones(min(ppmi.shape), ppmi.dtype)
        )
        projection = (right.T / np.sqrt(singular.clip(min=1e-3))).astype(np.float16)
        vectors = _unit_rows(ppmi @ projection.astype(np.float32))
        centres = [_cluster(vectors, counts[common], size) for size in sizes]
        classes = _nearest(vectors, centres)
        return cls(
            words[common],
            counts[common],
            classes,
            contexts,
            shares,
            projection,
            centres,
            float(1 - counts[common].sum() / counts.sum()),
        )

    def of(self, words: np.ndarray) -> np.ndarray:
        """Return (words, levels), with 0 for a word that has no class."""
        return self._table[_spread(words)]

    def expanded(self, text: Iterable[np.ndarray]) -> "WordClasses | None":
        """Place each word that is new, or that `text` uses more than any before.

        Returns None if so many words are unknown that it must be another kind of text.
        """
        words, counts, numbers = _number_words(text)
        earlier = KeyTable(_spread(self.words), self.counts)[_spread(words)]
        unknown_share = counts[earlier == 0].sum() / counts.sum()
        if unknown_share > FOREIGN_SHARE + FOREIGN_PER_RARE * self.rare_share:
            return None
        chosen = np.flatnonzero((counts >= MIN_COUNT) & (counts > earlier))
        ppmi = _ppmi(
            _context_counts(words, numbers, self.contexts)[chosen], self.context_shares
        )
        classes = _nearest(ppmi @ self.projection.astype(np.float32), self.centres)
        kept = ~np.isin(self.words, words[chosen])
        return replace(
            self,
            words=np.concatenate([self.words[kept], words[chosen]]),
            counts=np.concatenate([self.counts[kept], counts[chosen]]),
            classes=np.concatenate([self.classes[kept], classes]),
        )

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable(_spread(self.words), self.classes)

    def to_data(self) -> dict[str, Any]:
        return asdict(self)


def _spread(words: np.ndarray) -> np.ndarray:
    """Mix the ids of words: spaCy gives small numbers to some, such as "case"."""
    return mix(words, ABSENT)  # type: ignore[arg-type,return-value]


def _number_words(
    text: Iterable[np.ndarray],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    numbering = KeyNumbering()
    numbers = np.concatenate([numbering.add(words) for words in text])
    return numbering.keys, np.bincount(numbers).astype(np.uint32), numbers


def _context_counts(
    words: np.ndarray, text: np.ndarray, contexts: np.ndarray
) -> "csr_array":
    """Count each word's neighbours among `contexts`, apart for each offset."""
    from scipy.sparse import csr_array

    columns = KeyTable(_spread(contexts), np.arange(1, len(contexts) + 1))[
        _spread(words)
    ]
    cells = csr_array((len(words), len(OFFSETS) * len(contexts)), dtype=np.float32)
    for start in range(0, len(text), CHUNK):
        chunk = text[start : start + CHUNK]
        for block, offset in enumerate(OFFSETS):
            neighbours = columns[np.roll(chunk, -offset)]
            seen = np.flatnonzero(neighbours)
            at = chunk[seen], block * len(contexts) + neighbours[seen] - 1
            cells += csr_array((np.ones(len(seen), np.float32), at), shape=cells.shape)
    return cells


def _ppmi(counts: "csr_array", context_shares: np.ndarray) -> "csr_array":
    """max(0, log(p(context | word) / p(context)))"""
    cells = counts.tocoo()
    expected = counts.sum(axis=1)[cells.row] * context_shares[cells.col]
    cells.data = np.log(cells.data / expected).clip(min=0)
    return cells.tocsr()


def _cluster(vectors: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    """Spherical k-means, in which frequent words, being better known, weigh more."""
    weights = np.sqrt(counts, dtype=float)
    rng = np.random.default_rng(size)
    size = min(size, len(vectors) // 2)
    centres = vectors[
        rng.choice(len(vectors), size, replace=False, p=weights / weights.sum())
    ]
    for _ in range(ITERATIONS):
        sums = np.zeros(centres.shape)
        np.add.at(
            sums, (vectors @ centres.T).argmax(axis=1), weights[:, None] * vectors
        )
        centres = _unit_rows(sums)
    return centres.astype(np.float16)


def _nearest(vectors: np.ndarray, centres: Sequence[np.ndarray]) -> np.ndarray:
    classes = np.zeros((len(vectors), MAX_CLASS_LEVELS), np.uint16)
    for level, points in enumerate(centres):
        classes[:, level] = 1 + (vectors @ points.T.astype(np.float32)).argmax(axis=1)
    return classes


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / lengths.clip(min=1e-9), np.float32)
