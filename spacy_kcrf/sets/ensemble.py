"""The default method: two rounds of weighted clues, then a score from 0 to 1."""

import csv
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np

from .arrays import Floats, Ints, best, logistic
from .evidence import Clues, Evidence, centroid
from .index import SetIndex
from .query import CONTEXTS_SHOWN, Query, Ranking, strongest

WEIGHTS_FILE = Path(__file__).with_name("weights.csv")
EXPLAINING_VIEWS = ("patterns", "arcs", "lists", "near_words", "own_words")
CUTOFF_RANK, CUTOFF_SHARE = 5, 0.9  # a member scores 90% of what the fifth name does

Weights = dict[str, dict[str, float]]  # stage -> clue -> weight


def rank_by_ensemble(
    index: SetIndex, query: Query, weights: Weights | None = None
) -> Ranking:
    weights = weights or bundled_weights()
    evidence = Evidence(index, query)
    scores = np.full(len(index.names), -np.inf)
    if not len(evidence.pool):
        return Ranking(scores)
    first = weigh(evidence.first_round(), weights["first"])
    second = weigh(evidence.second_round(first), weights["second"])
    chances = logistic(weigh(confidence_clues(second), weights["confidence"]))
    scores[evidence.pool] = chances
    cutoff = CUTOFF_SHARE * chances[best(chances, CUTOFF_RANK)[-1]]
    return Ranking(scores, partial(_explain, evidence), cutoff)


def weigh(clues: Clues, weights: dict[str, float]) -> Floats:
    return np.array([weights[name] for name in clues]) @ np.array([*clues.values()])


def confidence_clues(scores: Floats) -> Clues:
    """Rounds are fitted to order names. A slope and a bias turn that into odds."""
    return {"score": scores, "bias": np.ones(len(scores))}


@cache
def bundled_weights() -> Weights:
    weights: Weights = defaultdict(dict)
    for row in csv.DictReader(WEIGHTS_FILE.read_text("utf-8").splitlines()):
        weights[row["stage"]][row["clue"]] = float(row["weight"])
    return dict(weights)


def _explain(evidence: Evidence, names: Ints) -> list[list[str]]:
    """The features that add most to each name's cosines with the seeds."""
    index, weights = evidence.index, np.ones(len(evidence.query.seeds))
    found = []
    for view in EXPLAINING_VIEWS:
        profiles = index.profiles[view]
        rows, columns, values = profiles.of_names(names)
        seeds = centroid(profiles, evidence.seed_vectors[view], weights)
        found.append((rows, profiles.features[columns], values * seeds[columns]))
    rows, keys, strengths = map(np.concatenate, zip(*found, strict=True))
    describe = cache(index.views.describe)
    contexts = []
    leading = strongest(rows, strengths, len(names), 2 * CONTEXTS_SHOWN)
    for name, places in zip(names.tolist(), leading, strict=True):
        empty = ("", f"listed with {index.names.text(name)}")
        distinct = dict.fromkeys(map(describe, keys[places].tolist()))
        contexts.append(
            [text for text in distinct if text not in empty][:CONTEXTS_SHOWN]
        )
    return contexts
