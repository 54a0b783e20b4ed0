"""A trained linear-chain CRF, as plain arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .decoding import Lattice
from .kernels import kernel
from .keys import KeyTable
from .sheet import Sheet
from .templates import Templates


class Crf(NamedTuple):
    """`weights` maps a feature's key to its weight for each tag."""

    templates: Templates
    weights: KeyTable
    transitions: np.ndarray

    def scores(self, sheet: Sheet) -> np.ndarray:
        """Return each token's summed weights, as (tokens, tags)."""
        keys, places, owners = self.templates.apply(sheet)
        return _sum_weights(
            self.weights.padded, self.weights.find(keys), places, owners
        )

    def lattice(self, sheet: Sheet) -> Lattice:
        return Lattice(self.scores(sheet), self.transitions, sheet.tokens.bounds)

    def to_data(self) -> dict[str, Any]:
        return {
            "templates": self.templates.texts,
            "keys": self.weights.keys,
            "weights": self.weights.values,
            "transitions": self.transitions,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], knowledge_types: Sequence[str]) -> "Crf":
        return cls(
            Templates(data["templates"], knowledge_types),
            KeyTable(data["keys"], data["weights"]),
            np.array(data["transitions"]),
        )


@kernel
def _sum_weights(
    weights: np.ndarray, found: np.ndarray, places: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    n_rows, n = found.shape
    scores = np.zeros((n + 2, weights.shape[1]))
    for row in range(n_rows):
        tokens, features = places[owners[row]], found[row]
        for i in range(n):
            token, feature = tokens[i], features[i]
            for tag in range(weights.shape[1]):
                scores[token, tag] += weights[feature, tag]
    return scores[:n]
