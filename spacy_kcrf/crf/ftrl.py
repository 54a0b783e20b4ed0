"""Online training by FTRL-Proximal: AdaGrad, with an L1 penalty that keeps zeros.

It reads a corpus a few times where L-BFGS needs eighty, and it allows dropout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import PipelineError
from .decoding import Lattice
from .kernels import kernel
from .training import Tagged

WEIGHT, PULL, ROOT = range(3)  # per feature and tag: w, z and sqrt(1 + sum of g^2)
NEGLIGIBLE = 1e-3  # most tokens are plainly outside, and get no update
MIN_STEPS = 3000
MAX_EXTRA_EPOCHS = 100
TRANSITION_RATE = 0.3


@dataclass(frozen=True)
class Ftrl:
    """See docs/reference.md for the settings."""

    epochs: int
    learn_rate: float
    dropout: float
    c1: float
    min_count: int
    min_weight: float

    def __post_init__(self) -> None:
        if not (
            self.epochs >= 1
            and self.learn_rate > 0
            and 0 <= self.dropout < 1
            and self.c1 >= 0
        ):
            raise PipelineError(
                "The optimizer needs epochs >= 1, learn_rate > 0, 0 <= dropout < 1 "
                f"and c1 >= 0, but got {self}."
            )

    def fit(
        self, sequences: Sequence[Tagged], n_features: int, n_tags: int
    ) -> tuple[np.ndarray, np.ndarray]:
        state = np.zeros((n_features, 3, n_tags), np.float32)
        state[:, ROOT] = 1
        transitions, squares = np.zeros((n_tags, n_tags)), np.ones((n_tags, n_tags))
        rng = np.random.default_rng(0)
        # Each step takes its dropout from another place in one long mask.
        longest = max(len(sequence.features) for sequence in sequences)
        mask = rng.random(2 * longest + 1000) >= self.dropout
        scale = 1 / (1 - self.dropout)
        needed = min(math.ceil(MIN_STEPS / len(sequences)), MAX_EXTRA_EPOCHS)
        for _ in range(max(self.epochs, needed)):
            order = rng.permutation(len(sequences)).tolist()
            shifts = rng.integers(len(mask) - longest, size=len(order)).tolist()
            for number, shift in zip(order, shifts, strict=True):
                features, offsets, tags = sequences[number]
                active = (features, offsets, mask[shift:], state)
                lattice = Lattice(
                    _scores(*active, scale), transitions, np.array([0, len(tags)])
                )
                by_tag, by_move = lattice.gradients(tags)
                _update(*active, by_tag * scale, self.learn_rate, self.c1)
                squares += by_move**2
                transitions -= TRANSITION_RATE * by_move / np.sqrt(squares)
        weights = state[:, WEIGHT].copy()
        weights[np.ptp(weights, axis=1) < self.min_weight] = 0
        return weights, transitions


@kernel
def _scores(
    features: np.ndarray,
    offsets: np.ndarray,
    mask: np.ndarray,
    state: np.ndarray,
    scale: float,
) -> np.ndarray:
    scores = np.zeros((len(offsets) - 1, state.shape[2]))
    for i in range(len(scores)):
        for k in range(offsets[i], offsets[i + 1]):
            value = scale * mask[k]
            for tag in range(state.shape[2]):
                scores[i, tag] += value * state[features[k], WEIGHT, tag]
    return scores


@kernel
def _update(
    features: np.ndarray,
    offsets: np.ndarray,
    mask: np.ndarray,
    state: np.ndarray,
    gradients: np.ndarray,
    learn_rate: float,
    c1: float,
) -> None:
    for i in range(len(gradients)):
        for tag in range(state.shape[2]):
            gradient = gradients[i, tag]
            if abs(gradient) < NEGLIGIBLE:
                continue
            for k in range(offsets[i], offsets[i + 1]):
                if mask[k]:
                    feature = features[k]
                    before = state[feature, ROOT, tag]
                    root = math.sqrt(before**2 + gradient**2)
                    anchor = (root - before) / learn_rate * state[feature, WEIGHT, tag]
                    pull = state[feature, PULL, tag] + anchor - gradient
                    excess = math.copysign(max(0.0, abs(pull) - c1), pull)
                    state[feature, WEIGHT, tag] = learn_rate * excess / root
                    state[feature, PULL, tag], state[feature, ROOT, tag] = pull, root
