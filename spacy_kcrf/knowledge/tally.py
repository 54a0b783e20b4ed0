"""Counting where each pair occurs in a corpus, and what was predicted there."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..crf.kernels import kernel
from ..crf.keys import ABSENT, KeyNumbering
from ..crf.sheet import Sheet
from ..crf.templates import keys_of
from .base import KnowledgeTypes, Pair

BATCH, TYPE, POSITION = range(3)


class Tally:
    """Arrays with a row per pair. Only the pairs that are kept get their strings.

    `votes` sums what the pair's tokens voted for: outside first, then each label.
    """

    def __init__(self, types: KnowledgeTypes, n_labels: int) -> None:
        self._types = types
        self._numbering = KeyNumbering()
        self._votes: np.ndarray = np.zeros((0, 1 + n_labels))
        self._key_ids: np.ndarray = np.zeros(0, np.uint64)
        self._best: np.ndarray = np.zeros(0)
        self._best_at: np.ndarray = np.zeros((0, 3), np.int32)

    @property
    def ids(self) -> np.ndarray:
        return self._numbering.keys

    @property
    def votes(self) -> np.ndarray:
        return self._votes[: len(self._numbering)]

    @property
    def key_ids(self) -> np.ndarray:
        return self._key_ids[: len(self._numbering)]

    def add(self, batch: int, sheet: Sheet, votes: np.ndarray) -> None:
        """Count one batch, given each token's votes as (tokens, 1 + labels)."""
        templates = self._types.templates
        features = templates.apply(sheet)
        for row, owners in enumerate(features.tokens()):
            positions = np.flatnonzero(
                (features.keys[row] != ABSENT) & (owners < sheet.size)
            )
            numbers = self._numbering.add(features.keys[row, positions])
            self._make_room()
            details = templates.values(sheet, features, row)[positions, :-1]
            self._key_ids[numbers] = keys_of(self._types.names[row], details)
            _count(
                numbers,
                positions,
                owners,
                votes,
                batch,
                row,
                self._votes,
                self._best,
                self._best_at,
            )

    def spell(
        self, chosen: np.ndarray, sheets: Sequence[Sheet], *, examples: bool
    ) -> Iterator[tuple[int, Pair]]:
        """Yield each chosen row with its pair, whose tag is still to be set."""
        templates = self._types.templates
        sightings = sorted(
            zip(self._best_at[chosen].tolist(), chosen.tolist(), strict=True)
        )
        for batch, group in groupby(sightings, key=lambda sighting: sighting[0][BATCH]):
            sheet = sheets[batch]
            places = templates.apply(sheet).places
            for (_, row, position), number in group:
                *details, value = (
                    sheet.spell(atom.column, int(places[atom.place, position]))
                    for atom in templates.rows[row].atoms
                )
                example = sheet.snippet(position) if examples else ""
                key = (self._types.names[row], *details)
                yield number, Pair(key, value, "", example=example)

    def _make_room(self) -> None:
        if len(self._numbering) > len(self._best):
            extra = len(self._numbering)
            self._votes, self._key_ids, self._best, self._best_at = (
                np.concatenate(
                    [array, np.zeros((extra, *array.shape[1:]), array.dtype)]
                )
                for array in (self._votes, self._key_ids, self._best, self._best_at)
            )


@kernel
def _count(
    numbers: np.ndarray,
    positions: np.ndarray,
    owners: np.ndarray,
    votes: np.ndarray,
    batch: int,
    row: int,
    totals: np.ndarray,
    best: np.ndarray,
    best_at: np.ndarray,
) -> None:
    """A pair's best sighting is the one that is most surely inside an entity."""
    for k in range(len(numbers)):
        pair, token = numbers[k], owners[positions[k]]
        rank = 1.0
        for tag in range(votes.shape[1]):
            totals[pair, tag] += votes[token, tag]
            rank += votes[token, tag] * (2 if tag else 1)
        if rank > best[pair]:
            best[pair] = rank
            best_at[pair, BATCH], best_at[pair, TYPE] = batch, row
            best_at[pair, POSITION] = positions[k]
