"""The methods and candidate finders in spaCy's registry. Light to import."""

from collections.abc import Callable
from functools import partial

from spacy import registry

from . import candidates


@registry.misc("spacy_kcrf.ensemble.v1")
def make_ensemble() -> Callable:
    from .ensemble import rank_by_ensemble

    return rank_by_ensemble


@registry.misc("spacy_kcrf.s_em.v1")
def make_s_em(
    window: int = 3,
    all_candidates: bool = False,
    spy_share: float = 0.15,
    noise_level: float = 0.15,
    iterations: int = 2,
    seed: int = 0,
) -> Callable:
    from .spy_em import SpyEM

    return SpyEM(
        window=window,
        all_candidates=all_candidates,
        spy_share=spy_share,
        noise_level=noise_level,
        iterations=iterations,
        seed=seed,
    )


@registry.misc("spacy_kcrf.bayesian_sets.v1")
def make_bayesian_sets(
    window: int = 3,
    all_candidates: bool = False,
    concentration: float = 2.0,
    damped: bool = True,
) -> Callable:
    from .bayesian_sets import BayesianSets

    return BayesianSets(
        window=window,
        all_candidates=all_candidates,
        concentration=concentration,
        damped=damped,
    )


@registry.misc("spacy_kcrf.distr_sim.v1")
def make_distr_sim(
    window: int = 3,
    all_candidates: bool = False,
    weighting: str = "pmi",
    similarity: str = "cosine",
    frequency: bool = False,
) -> Callable:
    from .distributional import DistributionalSimilarity

    return DistributionalSimilarity(
        window=window,
        all_candidates=all_candidates,
        weighting=weighting,
        similarity=similarity,
        frequency=frequency,
    )


@registry.misc("spacy_kcrf.name_candidates.v1")
def make_name_candidates() -> Callable:
    return candidates.find_names


@registry.misc("spacy_kcrf.proper_noun_candidates.v1")
def make_proper_noun_candidates() -> Callable:
    return candidates.find_proper_nouns


@registry.misc("spacy_kcrf.entity_candidates.v1")
def make_entity_candidates() -> Callable:
    return candidates.find_entities


@registry.misc("spacy_kcrf.span_candidates.v1")
def make_span_candidates(spans_key: str = "kcrf") -> Callable:
    return partial(candidates.find_span_group, spans_key=spans_key)
