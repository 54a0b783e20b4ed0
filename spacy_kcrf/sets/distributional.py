"""Distributional similarity between each candidate's centroid and the seeds'."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from ..errors import InputError
from .arrays import Floats, item_rows, tally
from .occurrences import Occurrences, Scores, WindowMethod, contrast


def pmi(counts: csr_array) -> Floats:
    """max(0, log(p(name, word) / (p(name) * p(word)))) for each stored count."""
    names = counts.sum(axis=1)[item_rows(counts.indptr)]
    words = counts.sum(axis=0)[counts.indices]
    return np.maximum(np.log(counts.data * counts.sum() / (names * words)), 0)


def tf_idf(counts: csr_array) -> Floats:
    """The word's share of the name's contexts, times log(names / names with it)."""
    names = counts.sum(axis=1)[item_rows(counts.indptr)]
    having = np.bincount(counts.indices)[counts.indices]
    return counts.data / names * np.log(np.count_nonzero(counts.sum(axis=1)) / having)


def cosine(vectors: csr_array, centroid: Floats) -> Floats:
    lengths = np.sqrt(vectors.power(2).sum(axis=1)) * np.linalg.norm(centroid)
    return vectors @ centroid / np.maximum(lengths, 1e-12)


def jaccard(vectors: csr_array, centroid: Floats) -> Floats:
    """sum(min(x, y)) / sum(max(x, y))."""
    least = np.minimum(vectors.data, centroid[vectors.indices])
    shared = np.bincount(item_rows(vectors.indptr), least, vectors.shape[0])
    return shared / np.maximum(vectors.sum(axis=1) + centroid.sum() - shared, 1e-12)


WEIGHTINGS = {"pmi": pmi, "tf-idf": tf_idf}
SIMILARITIES = {"cosine": cosine, "jaccard": jaccard}


@dataclass(frozen=True, kw_only=True)
class DistributionalSimilarity(WindowMethod):
    weighting: str = "pmi"
    similarity: str = "cosine"
    frequency: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weighting not in WEIGHTINGS or self.similarity not in SIMILARITIES:
            raise InputError(
                f"Expected a weighting from {[*WEIGHTINGS]} and a similarity from "
                f"{[*SIMILARITIES]}, not {self.weighting!r} and {self.similarity!r}."
            )

    def score(self, occurrences: Occurrences) -> Scores:
        positive, negative, unlabelled, owners = occurrences
        _, rows, counts = np.unique(owners, return_inverse=True, return_counts=True)
        groups = tally(rows, np.arange(len(rows)), (len(counts), len(rows)))
        centroids = csr_array([positive.sum(axis=0), negative.sum(axis=0)])
        vectors = vstack([centroids, groups @ unlabelled], format="csr", dtype=float)
        vectors.data = WEIGHTINGS[self.weighting](vectors)
        seeds, negatives = vectors[:2].toarray()
        compare = SIMILARITIES[self.similarity]
        scores = contrast(compare(vectors[2:], seeds), compare(vectors[2:], negatives))
        return Scores(scores * np.log1p(counts) if self.frequency else scores, seeds)
