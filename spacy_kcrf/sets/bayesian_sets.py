"""Bayesian Sets (Ghahramani and Heller, 2005), over binary vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from ..errors import InputError
from .arrays import Floats
from .occurrences import (
    Occurrences,
    Scores,
    WindowMethod,
    contrast,
    median_times_log_frequency,
)


@dataclass(frozen=True, kw_only=True)
class BayesianSets(WindowMethod):
    """With `damped`, equation 3 takes log(1 + score) in place of the score.

    Scores span many powers of ten, so that undamped, frequency counts for nothing.
    """

    concentration: float = 2.0
    damped: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.concentration <= 0:
            raise InputError(f"concentration must be over 0, not {self.concentration}.")

    def score(self, occurrences: Occurrences) -> Scores:
        positive, negative, unlabelled = (part.sign() for part in occurrences[:3])
        means = vstack([positive, negative, unlabelled]).astype(float).mean(axis=0)

        def rank(examples: csr_array) -> Scores:
            constant, weights = log_score_terms(examples, means, self.concentration)
            logs = constant + unlabelled @ weights
            scores = (
                np.logaddexp(0, logs) if self.damped else np.exp(logs.clip(max=700))
            )
            return Scores(
                median_times_log_frequency(scores, occurrences.owners), weights
            )

        names, words = rank(positive)
        return Scores(
            contrast(names, rank(negative).names) if negative.nnz else names, words
        )


def log_score_terms(
    positive: csr_array, means: Floats, concentration: float
) -> tuple[float, Floats]:
    """Equation 2 for Bernoulli features: log score(u) = constant + weights . u.

    With the concentration c, a feature of mean m has the prior Beta(c m, c (1 - m)).
    """
    varies = (means > 0) & (means < 1)
    size, present = positive.shape[0], positive.sum(axis=0)[varies]
    alpha, beta = concentration * means[varies], concentration * (1 - means[varies])
    if_present = np.log1p(present / alpha)
    if_absent = np.log1p((size - present) / beta)
    weights = np.zeros(len(means))
    weights[varies] = if_present - if_absent
    return float((if_absent - np.log1p(size / concentration)).sum()), weights
