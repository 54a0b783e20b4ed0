"""S-EM (Liu et al., 2002): learning from positive and unlabelled examples."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from ..errors import InputError
from .arrays import Bools, Floats, logistic
from .occurrences import Occurrences, Scores, WindowMethod, median_times_log_frequency


@dataclass(frozen=True, kw_only=True)
class SpyEM(WindowMethod):
    spy_share: float = 0.15
    noise_level: float = 0.15
    iterations: int = 2
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 < self.spy_share < 1 and 0 <= self.noise_level <= 1):
            raise InputError(
                "spy_share and noise_level must be between 0 and 1, but are "
                f"{self.spy_share} and {self.noise_level}."
            )

    def score(self, occurrences: Occurrences) -> Scores:
        positive, negative, unlabelled, owners = occurrences
        spies = choose_spies(positive.shape[0], self.spy_share, self.seed)
        reliable = reliable_negatives(positive, spies, unlabelled, self.noise_level)
        weights = expectation_maximisation(
            positive,
            vstack([negative, unlabelled[reliable]], format="csr"),
            unlabelled[~reliable],
            self.iterations,
        )
        posteriors = logistic(unlabelled @ weights)
        return Scores(median_times_log_frequency(posteriors, owners), weights)


def naive_bayes(positive_counts: Floats, negative_counts: Floats) -> Floats:
    """log p(word | +) - log p(word | -), with Laplace smoothing and equal priors.

    The smaller class's counts are scaled to the larger's total. Otherwise smoothing
    swamps what the few occurrences of a few seeds have to say.
    """
    counts = np.array([positive_counts, negative_counts], float)
    totals = counts.sum(axis=1, keepdims=True)
    smoothed = counts * totals.max() / np.maximum(totals, 1e-9) + 1
    smoothed /= smoothed[:, counts.any(axis=0)].sum(axis=1, keepdims=True)
    return np.log(smoothed[0] / smoothed[1])


def choose_spies(count: int, share: float, seed: int) -> Bools:
    """At least one positive example spies, unless it is the only one."""
    spies = min(max(round(share * count), 1), count - 1)
    return np.random.default_rng(seed).permutation(count) < spies


def reliable_negatives(
    positive: csr_array, spies: Bools, unlabelled: csr_array, noise_level: float
) -> Bools:
    """Figure 1: the unlabelled examples that look less positive than most spies."""
    weights = naive_bayes(
        positive[~spies].sum(axis=0),
        unlabelled.sum(axis=0) + positive[spies].sum(axis=0),
    )
    spy_odds = positive[spies] @ weights
    threshold = np.quantile(spy_odds, noise_level, method="lower") if spies.any() else 0
    return unlabelled @ weights < threshold


def expectation_maximisation(
    positive: csr_array, negative: csr_array, undecided: csr_array, iterations: int
) -> Floats:
    """Refit naive Bayes, with each undecided example split by its posterior."""
    sure_positive, sure_negative = positive.sum(axis=0), negative.sum(axis=0)
    weights = naive_bayes(sure_positive, sure_negative)
    for _ in range(iterations):
        posteriors = logistic(undecided @ weights)
        weights = naive_bayes(
            sure_positive + posteriors @ undecided,
            sure_negative + (1 - posteriors) @ undecided,
        )
    return weights
