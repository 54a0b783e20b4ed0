"""From features and tags to the numbered sequences that an optimizer fits."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import PipelineError
from .chain import Crf
from .keys import ABSENT, KeyNumbering, KeyTable
from .sheet import Sheet
from .tags import MISSING
from .templates import Templates

NEVER = -30.0  # the weight of a move to a tag that the examples lack


class Items(NamedTuple):
    """Things to tag. `keys[k]` is a feature of the item `owners[k]`."""

    keys: np.ndarray
    owners: np.ndarray
    tags: np.ndarray
    bounds: np.ndarray


class Tagged(NamedTuple):
    """A sequence. Item `i` has the features from `offsets[i]` to `offsets[i + 1]`."""

    features: np.ndarray
    offsets: np.ndarray
    tags: np.ndarray


class Optimizer(Protocol):
    @property
    def min_count(self) -> int:
        """How often a feature must occur."""

    def fit(
        self, sequences: Sequence[Tagged], n_features: int, n_tags: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return weights as (features, tags), and transitions as (tags, tags)."""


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
    for batch, _ in numbered:
        np.add.at(counts, batch.features, np.int32(1))
    frequent = counts >= optimizer.min_count
    renumbered = np.where(frequent, np.cumsum(frequent, dtype=np.int32) - 1, -1)
    sequences: list[Tagged] = []
    numbered.reverse()
    while numbered:  # so that the features are never held twice
        sequences += _sequences(*numbered.pop(), renumbered)

    tags_seen = {tag for sequence in sequences for tag in sequence.tags.tolist()}
    if len(tags_seen) < 2:  # CRFsuite would crash, or learn nothing
        raise PipelineError(
            "Cannot train: the examples need tokens inside and outside of entities."
        )
    weights, transitions = optimizer.fit(sequences, int(frequent.sum()), n_tags)
    transitions[:, sorted(set(range(n_tags)) - tags_seen)] = NEVER
    used = weights.any(axis=1)
    return KeyTable(numbering.keys[frequent][used], weights[used]), transitions


def _number_features(
    items: Items, numbering: KeyNumbering
) -> tuple[Tagged, np.ndarray]:
    """Keep the features of labelled items, as numbers, in the order of the items."""
    labelled = np.append(items.tags != MISSING, [False, False])
    kept = np.flatnonzero((items.keys != ABSENT) & labelled[items.owners])
    kept = kept[np.argsort(items.owners[kept], kind="stable")]
    offsets = np.searchsorted(items.owners[kept], np.arange(len(items.tags) + 1))
    return Tagged(numbering.add(items.keys[kept]), offsets, items.tags), items.bounds


def _sequences(
    batch: Tagged, bounds: np.ndarray, renumbered: np.ndarray
) -> Iterator[Tagged]:
    features = renumbered[batch.features]
    kept = np.flatnonzero(features >= 0)
    features, offsets = features[kept], np.searchsorted(kept, batch.offsets)
    # An optimizer cannot skip a missing tag, so a sequence is cut around it.
    gaps = np.flatnonzero(np.diff(batch.tags == MISSING)) + 1
    for start, end in pairwise(np.union1d(bounds, gaps).tolist()):
        if batch.tags[start] != MISSING:
            yield Tagged(
                features[offsets[start] : offsets[end]],
                offsets[start : end + 1] - offsets[start],
                batch.tags[start:end],
            )
