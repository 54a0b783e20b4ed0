"""The set-expansion corpora, their parses, and the measures of a ranking."""

import gzip
import json
import re
import time
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin

from spacy_kcrf.sets.expansion import expand
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.parsing import batch_texts, load_indexing_pipeline
from spacy_kcrf.sets.query import Method
from spacy_kcrf.sets.results import Candidate

DEPTH = 50
RANKED = 70  # enough for DEPTH, after spellings that the gold lists merge
DEFAULT_CACHE = Path("results/sets")


def gold_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold().removeprefix("the "))


class Task(NamedTuple):
    """One query. Only a class's first query (`number` 0) may be tuned on."""

    label: str
    number: int
    seeds: list[str]
    members: set[str]

    def hits(self, ranked: Iterable[str]) -> list[bool]:
        seeds = set(map(gold_key, self.seeds))
        keys = dict.fromkeys(map(gold_key, ranked))
        return [key in self.members for key in keys if key not in seeds]


@dataclass
class Dataset:
    folder: Path
    cache: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def parses(self) -> Path:
        return self.cache / f"{self.name}.spacy"

    @cached_property
    def tasks(self) -> list[Task]:
        classes = json.loads((self.folder / "classes.json").read_text("utf-8"))
        return [
            Task(entry["name"], number, seeds, set(map(gold_key, entry["members"])))
            for entry in classes
            for number, seeds in enumerate(entry["queries"])
        ]

    def parse(self) -> tuple[list[Doc], float]:
        """The docs as `index` parses them, and the CPU seconds that it took. Cached."""
        saved = self.parses
        timing = saved.with_suffix(".seconds")
        if not timing.exists():
            with gzip.open(self.folder / "corpus.jsonl.gz") as lines:
                texts = [json.loads(line)["text"] for line in lines]
            nlp = load_indexing_pipeline(None, "names")
            start = time.process_time()
            docs = [doc for batch in batch_texts(texts) for doc in nlp.pipe(batch)]
            seconds = time.process_time() - start
            self.cache.mkdir(parents=True, exist_ok=True)
            DocBin(docs=docs).to_disk(saved)
            timing.write_text(str(seconds))
        docs = list(DocBin().from_disk(saved).get_docs(spacy.blank("en").vocab))
        return docs, float(timing.read_text())


def find_datasets(data: Path, cache: Path) -> list[Dataset]:
    found = [
        Dataset(path.parent, cache) for path in sorted(data.glob("*/classes.json"))
    ]
    if not found:
        raise SystemExit(f"{data} has no folder with a classes.json.")
    return found


def ranked(
    index: SetIndex, method: Method, task: Task, top: int | None = RANKED
) -> list[Candidate]:
    classes = {task.label: task.seeds}
    return expand(index, method, classes, top=top, notify=warnings.warn)[task.label]


def precision_at(hits: Sequence[bool], depth: int) -> float:
    return sum(hits[:depth]) / depth


def average_precision(hits: Sequence[bool]) -> float:
    ranks = np.flatnonzero(hits[:DEPTH]) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / DEPTH)
