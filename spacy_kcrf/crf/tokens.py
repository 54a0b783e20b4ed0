"""A batch of Docs as one integer array: all that the model reads of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.strings import StringStore
from spacy.tokens import Doc

ORTH, SPACE, TAG, POS, DEP, HEAD = range(6)
ATTRIBUTES = [attrs.ORTH, attrs.SPACY, attrs.TAG, attrs.POS, attrs.DEP, attrs.HEAD]
TOKENS_PER_BATCH = 4096  # small enough for a batch's features to stay in the cache


class Tokens(NamedTuple):
    """`table` has a row per token. Doc `d` is rows `bounds[d]` to `bounds[d + 1]`."""

    table: np.ndarray
    bounds: np.ndarray
    strings: StringStore | Mapping[int, str]

    @classmethod
    def from_docs(cls, docs: Sequence[Doc], *, parsed: bool) -> "Tokens":
        wanted = ATTRIBUTES if parsed else ATTRIBUTES[:TAG]
        tables = [doc.to_array(wanted) for doc in docs]
        bounds = np.array([0, *accumulate(map(len, tables))])
        return cls(np.concatenate(tables), bounds, docs[0].vocab.strings)

    @property
    def parsed(self) -> bool:
        return bool(self.table.shape[1] > TAG)

    def text(self, start: int, end: int) -> str:
        rows = self.table[start:end, :TAG].tolist()
        return "".join(self.strings[orth] + " " * space for orth, space in rows).strip()

    def stripped(self, start: int, end: int) -> tuple[int, int]:
        """Leave out white space at the edges: spaCy makes a no-break space a token."""
        while start < end and self.strings[self.table.item(start, ORTH)].isspace():
            start += 1
        while start < end and self.strings[self.table.item(end - 1, ORTH)].isspace():
            end -= 1
        return start, end

    def pack(self) -> "PackedTokens":
        values, codes = np.unique(self.table, return_inverse=True)
        codes = codes.reshape(self.table.shape).astype(np.min_scalar_type(len(values)))
        named = np.unique(self.table[:, :HEAD]).tolist()
        strings = "".join(self.strings[key] for key in named)
        lengths = np.array([len(self.strings[key]) for key in named], np.int32)
        return PackedTokens(
            values, codes, self.bounds, np.array(named, np.uint64), strings, lengths
        )


class PackedTokens(NamedTuple):
    """Tokens in a quarter of the memory, with their strings, to keep or to send."""

    values: np.ndarray
    codes: np.ndarray
    bounds: np.ndarray
    string_keys: np.ndarray
    characters: str
    string_lengths: np.ndarray

    def unpack(self) -> Tokens:
        ends = np.cumsum(self.string_lengths).tolist()
        strings = {
            key: self.characters[start:end]
            for key, start, end in zip(
                self.string_keys.tolist(), [0, *ends], ends, strict=False
            )
        }
        return Tokens(self.values[self.codes], self.bounds, strings)


def doc_batches(
    docs: Iterable[Doc], size: int = TOKENS_PER_BATCH
) -> Iterator[list[Doc]]:
    """Group Docs into batches of about `size` tokens."""
    batch: list[Doc] = []
    filled = 0
    for doc in docs:
        batch.append(doc)
        filled += len(doc) + 1
        if filled >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
