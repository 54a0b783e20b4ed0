"""CRFsuite fits the weights, and they are read out into arrays."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite

from ..errors import PipelineError
from .chain import Crf
from .keys import ABSENT, KeyNumbering, KeyTable
from .sheet import Sheet
from .tags import MISSING
from .templates import Templates


@dataclass(frozen=True)
class Optimizer:
    """The settings of CRFsuite's L-BFGS, and how often a feature must occur."""

    c1: float
    c2: float
    max_iterations: int
    min_count: int = 1


class Items(NamedTuple):
    """Things to tag. `keys[k]` is a feature of the item `owners[k]`."""

    keys: np.ndarray
    owners: np.ndarray
    tags: np.ndarray
    bounds: np.ndarray


def train_crf(
    templates: Templates,
    batches: Iterable[tuple[Sheet, np.ndarray]],
    n_tags: int,
    optimizer: Optimizer,
) -> Crf:
    """Train on sheets and their tokens' tags, of which some may be `MISSING`."""

    def items(sheet: Sheet, tags: np.ndarray) -> Items:
        features = templates.apply(sheet)
        keys, tokens = features.keys.T.ravel(), features.tokens().T.ravel()
        return Items(keys, tokens, tags, sheet.tokens.bounds)

    return Crf(templates, *fit((items(*batch) for batch in batches), n_tags, optimizer))


def fit(
    batches: Iterable[Items], n_tags: int, optimizer: Optimizer
) -> tuple[KeyTable, np.ndarray]:
    """Return the weights of the features, and those of the transitions."""
    numbering = KeyNumbering()
    numbered = [_number_features(items, numbering) for items in batches]
    counts = np.zeros(len(numbering), np.int32)
    for items in numbered:
        np.add.at(counts, items.keys, np.int32(1))
    # Numbers are safe names for CRFsuite, which trips on NUL and line breaks.
    names = np.full(len(counts), None)
    frequent = np.flatnonzero(counts >= optimizer.min_count)
    names[frequent] = [b"%d" % number for number in frequent.tolist()]

    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    trainer.set_params(
        {
            "c1": optimizer.c1,
            "c2": optimizer.c2,
            "max_iterations": optimizer.max_iterations,
            "feature.possible_states": True,
            "feature.possible_transitions": True,
        }
    )
    tags_seen: set[int] = set()
    for items in numbered:
        kept = counts[items.keys] >= optimizer.min_count
        _append(trainer, names[items.keys[kept]].tolist(), items.owners[kept], items)
        tags_seen.update(np.unique(items.tags).tolist())
    if len(tags_seen - {MISSING}) < 2:  # CRFsuite would crash, or learn nothing
        raise PipelineError(
            "Cannot train: the examples need tokens inside and outside of entities."
        )
    weights, transitions = _train_and_read(trainer, len(counts), n_tags)
    transitions[:, sorted(set(range(n_tags)) - tags_seen)] = NEVER
    used = weights.any(axis=1)
    return KeyTable(numbering.keys[used], weights[used]), transitions


NEVER = -30.0  # for a tag that the examples lack, and so CRFsuite does not know


def _number_features(items: Items, numbering: KeyNumbering) -> Items:
    """Keep the features of labelled items, as numbers, in the order of the items."""
    labelled = np.append(items.tags != MISSING, [False, False])
    kept = np.flatnonzero((items.keys != ABSENT) & labelled[items.owners])
    kept = kept[np.argsort(items.owners[kept], kind="stable")]
    return items._replace(
        keys=numbering.add(items.keys[kept]), owners=items.owners[kept]
    )


def _append(
    trainer: pycrfsuite.Trainer, names: list[bytes], owners: np.ndarray, items: Items
) -> None:
    offsets = np.searchsorted(owners, np.arange(len(items.tags) + 1)).tolist()
    # CRFsuite cannot skip a missing tag, so a sequence is cut around it.
    gaps = np.flatnonzero(np.diff(items.tags == MISSING)) + 1
    for start, end in pairwise(np.union1d(items.bounds, gaps).tolist()):
        if items.tags[start] != MISSING:
            trainer.append(
                [names[a:b] for a, b in pairwise(offsets[start : end + 1])],
                list(map(str, items.tags[start:end].tolist())),
            )


def _train_and_read(
    trainer: pycrfsuite.Trainer, n_features: int, n_tags: int
) -> tuple[np.ndarray, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "model.crfsuite")
        trainer.train(path)
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            learned = tagger.info()
    weights = np.zeros((n_features, n_tags), np.float32)
    for (feature, tag), weight in learned.state_features.items():
        weights[int(feature), int(tag)] = weight
    transitions = np.zeros((n_tags, n_tags))
    for (before, after), weight in learned.transitions.items():
        transitions[int(before), int(after)] = weight
    return weights, transitions
