"""64-bit keys, and two hash tables over them: one fixed, one that grows."""

import numpy as np

from .kernels import kernel, subroutine

ABSENT = np.uint64(0)  # no value, no feature
VACANT = np.uint64(2**64 - 1)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
FOLD = np.uint64(29)


@subroutine
def mix(key: np.uint64, value: np.uint64) -> np.uint64:
    """Hash `value` into `key`. Saved models depend on this never changing."""
    product = (key ^ value) * GOLDEN_RATIO
    return product ^ (product >> FOLD)


class KeyTable:
    """A fixed map from well-mixed keys to rows of values. Unknown keys give zeros.

    Keys lie in order, each at or after the slot that its top bits name. So the
    table is built with no loop, and a search stops at the first larger key.
    """

    def __init__(self, keys: np.ndarray, values: np.ndarray) -> None:
        order = np.argsort(keys, kind="stable")
        self.keys, self.values = keys[order], values[order]
        bits = (4 * len(keys)).bit_length() + 1
        self.shift = np.uint64(64 - bits)
        ranks = np.arange(len(keys))
        homes = (self.keys >> self.shift).astype(np.int64)
        slots = ranks + np.maximum.accumulate(homes - ranks)
        size = max(2**bits, slots.max(initial=0) + 1) + 1
        self.slots = np.full(size, VACANT)
        self.slots[slots] = self.keys
        self.rows = np.zeros(size, np.uint32)
        self.rows[slots] = ranks + 1
        self.padded = np.concatenate(
            [np.zeros((1, *values.shape[1:]), values.dtype), self.values]
        )

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Return each key's row in `padded`, whose row 0 is for unknown keys."""
        return _find(self.slots, self.rows, self.shift, keys.ravel()).reshape(
            keys.shape
        )

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        values: np.ndarray = self.padded.take(self.find(keys), axis=0)
        return values


@kernel
def _find(
    slots: np.ndarray, rows: np.ndarray, shift: np.uint64, keys: np.ndarray
) -> np.ndarray:
    found = np.empty(len(keys), np.uint32)
    for i in range(len(keys)):
        key = keys[i]
        slot = key >> shift
        slot += np.uint64(slots[slot] < key)  # the usual step, with no branch
        while slots[slot] < key:
            slot += np.uint64(1)
        found[i] = rows[slot] * np.uint32(slots[slot] == key)
    return found


class KeyNumbering:
    """Numbers keys 0, 1, 2... in the order in which they are first seen."""

    def __init__(self) -> None:
        self._size = 0
        self._keys = np.empty(0, np.uint64)
        self._slots = np.empty(0, np.int32)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> np.ndarray:
        return self._keys[: self._size]

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Return the number of each key in a flat array."""
        if self._size + len(keys) >= len(self._keys):
            known = self.keys
            capacity = 1 << (self._size + len(keys)).bit_length()
            self._keys = np.empty(capacity, np.uint64)
            self._slots = np.full(2 * capacity, -1, np.int32)
            _number(self._slots, self._keys, 0, known)
        numbers, self._size = _number(self._slots, self._keys, self._size, keys)
        return numbers


@kernel
def _number(
    slots: np.ndarray, known: np.ndarray, size: int, keys: np.ndarray
) -> tuple[np.ndarray, int]:
    numbers = np.empty(len(keys), np.int32)
    mask = np.uint64(len(slots) - 1)
    for i in range(len(keys)):
        slot = mix(keys[i], ABSENT) & mask
        while slots[slot] >= 0 and known[slots[slot]] != keys[i]:
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] < 0:
            slots[slot] = size
            known[size] = keys[i]
            size += 1
        numbers[i] = slots[slot]
    return numbers, size
