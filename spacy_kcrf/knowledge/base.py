"""The knowledge base: key-value pairs, each speaking for a tag."""

import zlib
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.strings import get_string_id

from ..crf import arcs, lexicon
from ..crf.keys import KeyTable
from ..crf.sheet import COLUMNS, MAX_KNOWLEDGE_TYPES, Sheet
from ..crf.templates import Templates, keys_of
from ..errors import PipelineError

LEARNED, PINNED, REMOVED = "learned", "pinned", "removed"


class Pair(NamedTuple):
    """`key` is a knowledge type and its details, as in ("DEP", "nmod", "with", "VBZ").

    `strength` is how often the pair marks `tag`, and `prior` what it was after
    training. `round` is 0 for what training found. A user's pairs are `PINNED` or
    `REMOVED`, and expansion leaves those alone.
    """

    key: tuple[str, ...]
    value: str
    tag: str
    strength: float = 1.0
    round: int = 0
    count: int = 0  # type: ignore[assignment]
    example: str = ""
    prior: float | None = None
    status: str = LEARNED


class KnowledgeTypes:
    """Named templates. A template's last atom is the value, the others the key."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        self.names = tuple(templates)
        self.templates = Templates(list(templates.values()))
        readable = {*lexicon.SPELLINGS, *arcs.COLUMNS}
        if (
            len(self.templates.rows) != len(self.names)
            or len(self.names) > MAX_KNOWLEDGE_TYPES
            or not self.templates.columns <= readable
            or not all(name.isupper() for name in self.names)
        ):
            raise PipelineError(
                f"Cannot use the knowledge types {dict(templates)}. Give at most "
                f"{MAX_KNOWLEDGE_TYPES}, with upper-case names, no ranges, and only "
                f"the columns {', '.join(sorted(readable))}."
            )

    def ids(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Return the primitive feature that each pair was made from."""
        ids = np.zeros(len(pairs), np.uint64)
        for name, row in zip(self.names, self.templates.rows, strict=True):
            chosen = [i for i, pair in enumerate(pairs) if pair.key[0] == name]
            parts = [(*pairs[i].key[1:], pairs[i].value) for i in chosen]
            ids[chosen] = keys_of(row.template, _string_ids(parts, len(row.atoms)))
        return ids

    def key_id(self, key: Sequence[str]) -> int:
        return int(keys_of(key[0], _string_ids([key[1:]], len(key) - 1))[0])


class KnowledgeBase:
    """A set of pairs that never changes: `updated` returns another.

    A pair's feature names its key, its tag and its grade, which is its strength
    binned at the edges in `grades`.
    """

    def __init__(
        self,
        types: KnowledgeTypes,
        grades: Sequence[float] = (),
        pairs: Iterable[Pair] = (),
    ) -> None:
        self.types = types
        self.grades = list(grades)
        self._packed_pairs = b""
        self._pairs = {(pair.key, pair.value): pair for pair in pairs}

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._pairs.values())

    def __len__(self) -> int:
        return len(self._pairs)

    @cached_property
    def last_round(self) -> int:
        return max((pair.round for pair in self), default=0)

    def get(self, key: tuple[str, ...], value: str) -> Pair | None:
        return self._pairs.get((key, value))

    def updated(self, pairs: Iterable[Pair]) -> "KnowledgeBase":
        return KnowledgeBase(self.types, self.grades, [*self, *pairs])

    def grade(self, pair: Pair) -> int:
        return bisect(self.grades, pair.strength)

    def mark(self, sheet: Sheet) -> None:
        """Equation 5: fill a column per type with the features of the pairs found."""
        primitives = self.types.templates.apply(sheet).keys
        rows = slice(len(COLUMNS), len(COLUMNS) + len(primitives))
        sheet.columns[rows, : sheet.size] = self._features[primitives]

    @cached_property
    def by_id(self) -> dict[int, Pair]:
        pairs = list(self)
        return dict(zip(self.types.ids(pairs).tolist(), pairs, strict=True))

    @cached_property
    def _features(self) -> KeyTable:
        features = {
            pair_id: get_string_id(
                "\t".join([*pair.key, pair.tag, str(self.grade(pair))])
            )
            for pair_id, pair in self.by_id.items()
            if pair.status != REMOVED
        }
        return KeyTable(
            np.fromiter(features, np.uint64), np.fromiter(features.values(), np.uint64)
        )

    @cached_property
    def _pairs(self) -> dict[tuple[tuple[str, ...], str], Pair]:
        # Tagging needs only `_features`, so saved pairs are unpacked on first use.
        rows = srsly.msgpack_loads(zlib.decompress(self._packed_pairs), use_list=False)
        return {row[:2]: Pair(*row) for row in rows}

    def to_data(self) -> dict[str, Any]:
        return {
            "types": list(
                zip(self.types.names, self.types.templates.texts, strict=True)
            ),
            "grades": self.grades,
            "pairs": self._packed_pairs
            or zlib.compress(srsly.msgpack_dumps(list(map(tuple, self))), level=1),
            "ids": self._features.keys,
            "features": self._features.values,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "KnowledgeBase":
        self = cls(KnowledgeTypes(dict(data["types"])), data["grades"])
        del self._pairs
        self._packed_pairs = data["pairs"]
        self._features = KeyTable(data["ids"], data["features"])
        return self


def _string_ids(rows: Sequence[Sequence[str]], width: int) -> np.ndarray:
    ids = [get_string_id(text) for row in rows for text in row]
    return np.array(ids, np.uint64).reshape(len(rows), width)
