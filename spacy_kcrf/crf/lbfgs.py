"""CRFsuite fits the weights, and they are read out into arrays."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from .training import Tagged


@dataclass(frozen=True)
class Lbfgs:
    """See docs/reference.md for the settings."""

    c1: float
    c2: float
    max_iterations: int
    min_count: int

    def fit(
        self, sequences: Sequence[Tagged], n_features: int, n_tags: int
    ) -> tuple[np.ndarray, np.ndarray]:
        import pycrfsuite

        trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
        trainer.set_params(
            {
                "c1": self.c1,
                "c2": self.c2,
                "max_iterations": self.max_iterations,
                "feature.possible_states": True,
                "feature.possible_transitions": True,
            }
        )
        # Numbers are safe names for CRFsuite, which trips on NUL and line breaks.
        names = np.array([b"%d" % number for number in range(n_features)], object)
        for features, offsets, tags in sequences:
            named = names[features].tolist()
            trainer.append(
                [named[start:end] for start, end in pairwise(offsets.tolist())],
                list(map(str, tags.tolist())),
            )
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
