"""Fit the ensemble's weights on each class's first query.

Run as `python -m benchmarks.sets_tune DATA_DIR`; it rewrites the bundled weights.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from scipy.optimize import minimize

from spacy_kcrf.sets.arrays import Bools, Floats, best, logistic
from spacy_kcrf.sets.ensemble import WEIGHTS_FILE, Weights, confidence_clues, weigh
from spacy_kcrf.sets.evidence import Clues, Evidence
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.query import Query, find_seeds

from .sets_data import DEFAULT_CACHE, Dataset, find_datasets, gold_key

HARDEST = 300  # the names of a query that are fitted: those that score highest
CALIBRATED = 100
RIDGE = 0.004
FAVOURS = ("seeds.", "group.")  # a likeness may only help
COUNTS_AGAINST = ("differs.", "overlaps_", "like_")
# First queries have no negatives, and too few lists among their best names, to fit on.
CHOSEN_WEIGHTS = {"like_a_negative": -0.4, "is_a_list": -3.0}


class Lesson(NamedTuple):
    corpus: str
    evidence: Evidence
    is_member: Bools  # for each name of the pool


def make_lessons(dataset: Dataset, index: SetIndex) -> list[Lesson]:
    lessons = []
    for task in dataset.tasks:
        if task.number == 0:
            evidence = Evidence(index, Query(find_seeds(index, task.seeds)[0]))
            keys = (gold_key(index.names.text(name)) for name in evidence.pool)
            is_member = np.array([key in task.members for key in keys])
            lessons.append(Lesson(dataset.name, evidence, is_member))
    return lessons


def fit_weights(lessons: Sequence[Lesson]) -> Weights:
    clues = [lesson.evidence.first_round() for lesson in lessons]
    first = _fit_round(lessons, clues)
    clues = [
        lesson.evidence.second_round(weigh(found, first))
        for lesson, found in zip(lessons, clues, strict=True)
    ]
    second = _fit_round(lessons, clues)
    clues = [confidence_clues(weigh(found, second)) for found in clues]
    chosen = [best(found["score"], CALIBRATED) for found in clues]
    confidence = _regress(lessons, clues, chosen, bias_per_query=False)
    return {"first": first, "second": second, "confidence": confidence}


def _fit_round(lessons: Sequence[Lesson], clues: list[Clues]) -> dict[str, float]:
    """Fit on the likeliest names, then again with those that the fit put first."""
    weights = {name: float(name.startswith(FAVOURS)) for name in clues[0]}
    chosen = [np.empty(0, int)] * len(lessons)
    for _ in range(2):
        chosen = [
            np.union1d(earlier, best(weigh(found, weights), HARDEST))
            for earlier, found in zip(chosen, clues, strict=True)
        ]
        weights = _regress(lessons, clues, chosen, bias_per_query=True)
    return weights | CHOSEN_WEIGHTS


def _regress(
    lessons: Sequence[Lesson], clues: list[Clues], chosen: list, *, bias_per_query: bool
) -> dict[str, float]:
    """Logistic regression. A corpus counts as the root of its number of queries."""
    names = list(clues[0])
    tables = [
        np.array([*found.values()], float).T[rows]
        for found, rows in zip(clues, chosen, strict=True)
    ]
    if bias_per_query:
        tables = [table - table.mean(axis=0) for table in tables]
    x = np.concatenate(tables)
    y = np.concatenate([a.is_member[b] for a, b in zip(lessons, chosen, strict=True)])
    sizes = [len(rows) for rows in chosen]
    query = np.repeat(np.arange(len(lessons)), sizes)
    per_corpus = Counter(lesson.corpus for lesson in lessons)
    share = (np.array([per_corpus[a.corpus] for a in lessons]) ** -0.5 / sizes)[query]
    share /= share.sum()
    spread = np.maximum(x.std(axis=0), 0.3)
    x /= spread
    ridge = RIDGE * bias_per_query

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, biases = np.split(parameters, [len(names)])
        odds = x @ weights + biases[query]
        errors = share * (logistic(odds) - y)
        value = (
            share @ (np.logaddexp(0, odds) - y * odds) + ridge / 2 * weights @ weights
        )
        return value, np.append(
            x.T @ errors + ridge * weights, np.bincount(query, errors)
        )

    bounds = [
        (
            0 if n.startswith(FAVOURS) else None,
            0 if n.startswith(COUNTS_AGAINST) else None,
        )
        for n in names
    ] + [(None, None) if bias_per_query else (0, 0)] * len(lessons)
    fitted = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return dict(
        zip(names, (fitted[: len(names)] / spread).round(3).tolist(), strict=True)
    )


def main(data: Path, cache: Path = DEFAULT_CACHE) -> None:
    lessons = []
    for dataset in find_datasets(data, cache):
        lessons += make_lessons(dataset, SetIndex.from_docs(dataset.parse()[0]))
    rows = [
        f"{stage},{clue},{weight}\n"
        for stage, weights in fit_weights(lessons).items()
        for clue, weight in weights.items()
    ]
    WEIGHTS_FILE.write_text("stage,clue,weight\n" + "".join(rows), "utf-8")


if __name__ == "__main__":
    typer.run(main)
