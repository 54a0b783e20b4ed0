"""How labelled spans are written as one tag per token."""

from collections.abc import Sequence

import numpy as np

from ..errors import PipelineError

OUTSIDE = "O"
MISSING = -1
UNIT, BEGIN, INSIDE, LAST = range(4)
# A label's tag for a span of one token, and for a span's first, inner and last.
SCHEMES = {"io": (0, 0, 0, 0), "bio": (0, 0, 1, 1), "biluo": (0, 1, 2, 3)}


class TagScheme:
    """Tag 0 is outside every span. Each label has a few tags after it."""

    def __init__(self, name: str, labels: Sequence[str]) -> None:
        if name not in SCHEMES:
            raise PipelineError(
                f"Unknown tag_scheme {name!r}. Use one of {', '.join(SCHEMES)}."
            )
        self.name = name
        self.labels = tuple(labels)
        width = max(SCHEMES[name]) + 1
        self.size = 1 + width * len(labels)
        self.parts = 1 + width * np.arange(len(labels))[:, None] + SCHEMES[name]
        # The label of each tag, counting from 1, with 0 for outside.
        self.tag_labels = (np.arange(self.size) + width - 1) // width
        # Whether the second tag carries on the span of the first.
        self.joins = np.zeros((self.size, self.size), bool)
        for part in self.parts:
            self.joins[np.ix_(part[[BEGIN, INSIDE]], part[[INSIDE, LAST]])] = True

    def encode(self, spans: np.ndarray, length: int) -> np.ndarray:
        """Turn rows of (start, end, label) into tags."""
        tags = np.zeros(length, np.int32)
        for start, end, label in spans.tolist():
            part = self.parts[label]
            tags[start:end] = part[INSIDE]
            tags[end - 1] = part[LAST]
            tags[start] = part[UNIT if end - start == 1 else BEGIN]
        return tags

    def pool(self, by_tag: np.ndarray) -> np.ndarray:
        """Sum (n, tags) to (n, 1 + labels): outside first, then each label."""
        pooled: np.ndarray = by_tag @ np.eye(1 + len(self.labels))[self.tag_labels]
        return pooled
