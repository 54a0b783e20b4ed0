"""The functions that a config of `kcrf_tagger` can name. They import on use."""

from collections.abc import Callable
from typing import Any

from spacy import registry


@registry.scorers("spacy_kcrf.tagger_scorer.v1")
def make_tagger_scorer() -> Callable:
    from .scoring import score_examples

    return score_examples


@registry.misc("spacy_kcrf.Lbfgs.v1")
def make_lbfgs(c1: float, c2: float, max_iterations: int, min_count: int) -> Any:
    from .crf.lbfgs import Lbfgs

    return Lbfgs(c1, c2, max_iterations, min_count)


@registry.misc("spacy_kcrf.Ftrl.v1")
def make_ftrl(
    epochs: int,
    learn_rate: float,
    dropout: float,
    c1: float,
    min_count: int,
    min_weight: float,
) -> Any:
    from .crf.ftrl import Ftrl

    return Ftrl(epochs, learn_rate, dropout, c1, min_count, min_weight)


@registry.misc("spacy_kcrf.ReliableKnowledge.v1")
def make_reliable_knowledge(
    types: dict[str, str],
    delta: float,
    reliability: float,
    purity: float | None,
    min_count: int,
    expand_outside: bool,
    max_growth: float | None,
    max_rounds: int,
) -> Any:
    from .knowledge.reliable import ReliableKnowledge

    return ReliableKnowledge(
        types,
        delta,
        reliability,
        purity,
        min_count,
        expand_outside,
        max_growth,
        max_rounds,
    )


@registry.misc("spacy_kcrf.GradedKnowledge.v1")
def make_graded_knowledge(
    types: dict[str, str],
    scout_features: list[str],
    grades: list[float],
    min_count: int,
    prior_weight: float,
    min_mention_rate: float,
) -> Any:
    from .knowledge.graded import GradedKnowledge

    return GradedKnowledge(
        types, scout_features, grades, min_count, prior_weight, min_mention_rate
    )
