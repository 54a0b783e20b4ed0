"""The built-in ranking methods, by name."""

from .bayesian_sets import BayesianSets
from .distributional import DistributionalSimilarity
from .ensemble import rank_by_ensemble
from .query import Method
from .spy_em import SpyEM

METHODS: dict[str, Method] = {
    "ensemble": rank_by_ensemble,
    "s-em": SpyEM(),
    "bayesian-sets": BayesianSets(),
    "distr-sim": DistributionalSimilarity(),
    "distr-sim-freq": DistributionalSimilarity(frequency=True),
}
