"""Set expansion: all five methods and two peers, the cut-off, speed and memory.

Run as `python -m benchmarks.sets DATA_DIR`. The peers need gensim, torch and
transformers. Parses and embeddings are kept in the cache folder.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from spacy_kcrf.sets.bayesian_sets import BayesianSets
from spacy_kcrf.sets.ensemble import rank_by_ensemble
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.methods import METHODS
from spacy_kcrf.sets.query import Method, Query, Ranking

from .sets_data import (
    DEFAULT_CACHE,
    DEPTH,
    Dataset,
    average_precision,
    find_datasets,
    precision_at,
    ranked,
)
from .sets_peers import minilm_vectors, nearest_names, word2vec_vectors
from .sets_speed import plain_recipe, scaling
from .sets_tune import fit_weights, make_lessons
from .tables import print_table

COMMON = 5  # mentions
SCALED_TOKENS = 500_000
DEPTHS = (15, 30, 45)
UNSEEN = "ensemble, fitted without the corpus"


class Indexed(NamedTuple):
    dataset: Dataset
    index: SetIndex
    parse_seconds: float
    index_seconds: float
    methods: dict[str, Method]

    def hits(self, method: Method, **options: None) -> list[list[bool]]:
        return [
            task.hits(name.text for name in ranked(self.index, method, task, **options))
            for task in self.dataset.tasks
        ]

    def is_tuned(self) -> np.ndarray:
        return np.array([task.number == 0 for task in self.dataset.tasks])


def prepare(dataset: Dataset, peers: bool) -> Indexed:
    docs, parse_seconds = dataset.parse()
    start = time.process_time()
    index = SetIndex.from_docs(docs)
    index_seconds = time.process_time() - start
    methods = {**METHODS, "plain SciPy recipe": plain_recipe}
    if peers:
        texts = [index.names.text(name) for name in range(len(index.names))]
        texts += [seed for task in dataset.tasks for seed in task.seeds]
        stem = dataset.cache / dataset.name
        for peer, vectors in {
            "word2vec": word2vec_vectors(texts, docs, stem.with_suffix(".word2vec")),
            "MiniLM": minilm_vectors(texts, stem.with_suffix(".minilm.npz")),
        }.items():
            methods[peer] = nearest_names(texts, vectors, proper_only=False)
            methods[f"{peer}, proper nouns"] = nearest_names(
                texts, vectors, proper_only=True
            )
            methods[f"{peer}, seen {COMMON}+ times"] = partial(
                only_common, methods[peer]
            )
    return Indexed(dataset, index, parse_seconds, index_seconds, methods)


def add_held_out_ensembles(corpora: list[Indexed]) -> None:
    lessons = [made for c in corpora for made in make_lessons(c.dataset, c.index)]
    for corpus in corpora:
        weights = fit_weights([a for a in lessons if a.corpus != corpus.dataset.name])
        corpus.methods[UNSEEN] = partial(rank_by_ensemble, weights=weights)


def print_accuracy(corpora: list[Indexed]) -> None:
    every, untuned = [], []
    for name in corpora[0].methods:
        rows = []
        for corpus in corpora:
            hits, tuned = corpus.hits(corpus.methods[name]), corpus.is_tuned()
            scores = np.array([average_precision(found) for found in hits])
            precisions = [[precision_at(found, n) for found in hits] for n in DEPTHS]
            rows.append(
                [*map(np.mean, [scores, *precisions, scores[~tuned], scores[tuned]])]
            )
        table, means = np.array(rows), np.mean(rows, axis=0)
        every.append([name, *table[:, 0], *means[:-2]])
        untuned.append([name, *table[:, -2], *means[-2:]])
    header = ["method", *(corpus.dataset.name for corpus in corpora), "mean"]
    print_table("MAP@50", [*header, *(f"P@{n}" for n in DEPTHS)], every)
    print_table("MAP@50, other queries", [*header, "first queries"], untuned)


def cutoff_rows(corpora: list[Indexed]) -> Iterator[list]:
    rows, weights = [], []
    for corpus in corpora:
        later = ~corpus.is_tuned()
        precisions, sizes = _cut_off(corpus, rank_by_ensemble)
        method = corpus.methods.get(UNSEEN)
        unseen = _cut_off(corpus, method) if method else (np.nan, np.nan)
        columns = precisions, sizes, sizes >= 20, precisions[later], sizes[later]
        rows.append([*map(np.mean, [*columns, *unseen])])
        weights.append(len(sizes))
        yield [corpus.dataset.name, *rows[-1]]
    yield ["mean of corpora", *np.mean(rows, axis=0)]
    yield ["mean of queries", *np.average(rows, axis=0, weights=weights)]


def _cut_off(corpus: Indexed, method: Method) -> tuple[np.ndarray, np.ndarray]:
    hits = corpus.hits(method, top=None)
    sizes = np.array([len(found) for found in hits])
    return np.array([*map(sum, hits)]) / np.maximum(sizes, 1), sizes


def only_common(method: Method, index: SetIndex, query: Query) -> Ranking:
    scores = method(index, query).scores
    return Ranking(np.where(index.names.counts >= COMMON, scores, -np.inf))


def rare_name_rows(corpora: list[Indexed]) -> Iterator[list]:
    """How far each of the paper's methods is misled by names that are seen once."""
    methods = {name: method for name, method in METHODS.items() if name != "ensemble"}
    methods["bayesian-sets, undamped"] = BayesianSets(damped=False)
    methods["bayesian-sets, concentration 200"] = BayesianSets(concentration=200)
    for name, method in methods.items():
        rows = []
        for corpus in corpora:
            tasks = corpus.dataset.tasks
            found = [ranked(corpus.index, method, task) for task in tasks]
            hits = [
                t.hits(c.text for c in f) for t, f in zip(tasks, found, strict=True)
            ]
            common = corpus.hits(partial(only_common, method))
            rows.append(
                [
                    np.mean([average_precision(one) for one in hits]),
                    np.mean([c.count == 1 for names in found for c in names[:DEPTH]]),
                    np.mean([average_precision(one) for one in common]),
                ]
            )
        yield [name, *np.mean(rows, axis=0)]


def speed_rows(corpora: list[Indexed]) -> Iterator[list]:
    for corpus in corpora:
        index, tasks = corpus.index, corpus.dataset.tasks
        ours, plain = (
            np.median(
                [_milliseconds(partial(ranked, index, m, t, DEPTH)) for t in tasks]
            )
            for m in (rank_by_ensemble, plain_recipe)
        )
        share = corpus.index_seconds / corpus.parse_seconds
        sizes = f"{len(index.corpus):,}", f"{len(index.names):,}"
        seconds = corpus.parse_seconds, corpus.index_seconds, f"{share:.1%}"
        yield [
            corpus.dataset.name,
            *sizes,
            *seconds,
            ours,
            plain,
            f"{plain / ours:.1f}x",
        ]


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def main(
    data: Path, cache: Path = DEFAULT_CACHE, peers: bool = True, scale: bool = True
) -> None:
    corpora = [prepare(dataset, peers) for dataset in find_datasets(data, cache)]
    if len(corpora) > 1:
        add_held_out_ensembles(corpora)
    print_accuracy(corpora)
    header = ["corpus", "precision", "names", "share with 20 or more"]
    for setting in ("other queries", "fitted without the corpus"):
        header += [f"precision, {setting}", f"names, {setting}"]
    print_table("The cut-off", header, cutoff_rows(corpora))
    header = ["method", "MAP@50", "top 50 seen once", f"MAP@50, seen {COMMON}+ times"]
    print_table("Rare names", header, rare_name_rows(corpora))
    header = ["corpus", "tokens", "names", "parse s", "index s", "added"]
    header += ["query ms", "plain ms", "gain"]
    print_table("Speed", header, speed_rows(corpora))
    if scale:
        corpus = min(corpora, key=lambda c: abs(len(c.index.corpus) - SCALED_TOKENS))
        rows = (
            [f"{copies * len(corpus.index.corpus):,}", *scaling(corpus.dataset, copies)]
            for copies in (1, 10)
        )
        header = ["tokens", "index s", "peak GB", "load and query s", "peak GB"]
        print_table(f"Growth, on {corpus.dataset.name}", header, rows)


if __name__ == "__main__":
    typer.run(main)
