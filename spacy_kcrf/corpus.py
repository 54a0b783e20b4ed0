"""Text that is read once and kept as arrays, with or without its labels."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .crf.lexicon import WORD, Lexicon
from .crf.sheet import Sheet
from .crf.tags import MISSING, TagScheme
from .crf.tokens import PackedTokens


class Labels(NamedTuple):
    """Rows of (start, end, label), a verdict for each, and the undecided tokens."""

    spans: np.ndarray
    verdicts: np.ndarray
    missing: np.ndarray

    def tags(self, scheme: TagScheme) -> np.ndarray:
        tags = scheme.encode(self.spans, len(self.missing))
        tags[self.missing] = MISSING
        return tags


class Batch(NamedTuple):
    tokens: PackedTokens
    category: str = ""
    labels: Labels | None = None


class Corpus(Sequence[Sheet]):
    """Batches, each made into a sheet when it is asked for."""

    def __init__(self, batches: Iterable[Batch], lexicon: Lexicon) -> None:
        self.batches = list(batches)
        self.lexicon = lexicon

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, index: int) -> Sheet:  # type: ignore[override]
        return Sheet.build(self.batches[index].tokens.unpack(), self.lexicon)

    @property
    def n_tokens(self) -> int:
        return sum(len(batch.tokens.codes) for batch in self.batches)

    def subset(self, indices: Iterable[int]) -> "Corpus":
        return Corpus((self.batches[i] for i in indices), self.lexicon)

    def words(self) -> Iterator[np.ndarray]:
        return (sheet.columns[WORD, : sheet.size] for sheet in self)

    def labelled(self) -> Iterator[tuple[int, Sheet, Labels]]:
        for i, batch in enumerate(self.batches):
            if batch.labels is not None:
                yield i, self[i], batch.labels
