"""Query time beside a plain SciPy recipe, and how indexing grows with the corpus."""

import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from spacy.tokens import DocBin
from spacy.util import minibatch

from spacy_kcrf.sets.arrays import Floats
from spacy_kcrf.sets.candidates import find_names
from spacy_kcrf.sets.corpus import Corpus
from spacy_kcrf.sets.ensemble import rank_by_ensemble
from spacy_kcrf.sets.index import DOCS_AT_ONCE, SetIndex
from spacy_kcrf.sets.parsing import load_indexing_pipeline
from spacy_kcrf.sets.query import Query, Ranking, name_numbers

from .sets_data import Dataset, ranked

PLAIN_VIEWS = (
    "near_words",
    "wide_words",
    "patterns",
    "arcs",
    "lists",
    "own_words",
    "shape",
)


def plain_recipe(index: SetIndex, query: Query) -> Ranking:
    """Seven views, z-scored and summed, over all names in each of four rounds."""
    seeds = name_numbers(query.seeds)

    def score(group: np.ndarray, weights: Floats) -> Floats:
        total = np.log(index.names.counts)
        for view in PLAIN_VIEWS:
            matrix = index.profiles[view].by_name
            rows = matrix[group]
            centroid = (weights @ rows) * np.sqrt(weights @ rows.sign())
            similarity = np.sqrt(matrix @ centroid)
            z = (similarity - similarity.mean()) / (similarity.std() + 1e-9)
            total += np.minimum(z, 6)
        total[seeds] = -np.inf
        return total

    scores = first = score(seeds, np.ones(len(seeds), np.float32))
    for count in (8, 16, 24):
        group = np.append(seeds, np.argpartition(-scores, count)[:count])
        weights = np.repeat(np.float32([1, 0.4]), [len(seeds), count])
        scores = 0.3 * first + 0.7 * score(group, weights)
    return Ranking(scores)


def scaling(dataset: Dataset, copies: int) -> list[float]:
    """CPU seconds and peak gigabytes: to index and save, then to load and query."""
    with TemporaryDirectory(dir=dataset.cache) as folder:
        return [
            *_in_new_process(_index_copies, dataset, copies, folder),
            *_in_new_process(_load_and_query, dataset, folder),
        ]


def _in_new_process(work: Callable, *arguments: object) -> tuple[float, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def _index_copies(dataset: Dataset, copies: int, folder: str) -> tuple[float, float]:
    """Each copy respells its words, so that all its names and contexts are new."""
    nlp = load_indexing_pipeline(None, "names")
    parses = DocBin().from_disk(dataset.parses)
    reading = 0.0

    def parts() -> Iterator[Corpus]:
        nonlocal reading
        for copy in range(copies):
            start = time.process_time()
            for docs in minibatch(parses.get_docs(nlp.vocab), DOCS_AT_ONCE):
                reading += time.process_time() - start
                yield _respell(Corpus.from_docs(docs, find_names), "q" * copy)
                start = time.process_time()

    start = time.process_time()
    SetIndex.from_parts(parts()).to_disk(folder)
    return time.process_time() - start - reading, _peak_gigabytes()


def _respell(part: Corpus, ending: str) -> Corpus:
    kept = {*part.stop_words, *(part.strings[dep] for dep in np.unique(part.deps))}
    strings = [
        text + ending if text.isalnum() and text not in kept else text
        for text in part.strings
    ]
    return replace(part, strings=strings)


def _load_and_query(dataset: Dataset, folder: str) -> tuple[float, float]:
    start = time.process_time()
    ranked(SetIndex.from_disk(folder), rank_by_ensemble, dataset.tasks[0])
    return time.process_time() - start, _peak_gigabytes()


def _peak_gigabytes() -> float:
    # Unlike getrusage, this starts afresh in a new process. Linux only.
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e9
