"""Feature templates: the one definition of features, for training and tagging.

`word[-1] tag[0]` joins the previous word to this token's tag. Between the brackets
stands a path of anchors and an offset (`word[chunk.gov]`, `word[first-1]`) or a
range of offsets (`word[-5..-1]`, a bag of words). `gov: word[0]` gives the feature
to the token's governor. A template whose last value is absent does not fire.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id

from ..errors import PipelineError
from . import arcs
from .kernels import kernel
from .keys import ABSENT, mix
from .phrases import END, START
from .sheet import ANCHORS, COLUMNS, Sheet

_ATOM = re.compile(
    r"(\w+)\[((?:[a-z]+\.)*[a-z]+)?([+-]?\d{1,2})?(?:\.\.([+-]?\d{1,2}))?\]"
)
SHIFT = -1  # a step that moves by an offset, not along an anchor


class Atom(NamedTuple):
    column: str
    place: int
    text: str


class Row(NamedTuple):
    """One feature per token. A template with a range makes several rows."""

    template: str
    owner: int
    atoms: tuple[Atom, ...]


class Features(NamedTuple):
    """`keys[row, i]` is a feature of the token `places[owners[row], i]`."""

    keys: np.ndarray
    places: np.ndarray
    owners: np.ndarray

    def tokens(self) -> np.ndarray:
        """Return the token that each key belongs to."""
        tokens: np.ndarray = self.places[self.owners]
        return tokens


class Templates:
    """Templates, compiled into the tables that drive `_feature_keys`."""

    def __init__(
        self, texts: Sequence[str], knowledge_types: Sequence[str] = ()
    ) -> None:
        self.texts = [" ".join(text.split()) for text in texts]
        self._columns = (*COLUMNS, *knowledge_types)
        self._steps = [(0, SHIFT, 0)]  # (from place, anchor, offset); 0 is the token
        self.rows = [row for text in self.texts for row in self._parse(text)]
        atoms = [atom for row in self.rows for atom in row.atoms]
        self.columns = {atom.column for atom in atoms}
        self.needs_arcs = bool(self.columns & {"dep", "relation"}) or any(
            anchor >= ANCHORS.index(arcs.ANCHORS[0]) for _, anchor, _ in self._steps
        )
        self.needs_tags = "tag" in self.columns
        self._owners = np.array([row.owner for row in self.rows], np.int64)
        self._tables = (
            np.array(self._steps),
            np.array([get_string_id(row.template) for row in self.rows], np.uint64),
            np.cumsum([0, *(len(row.atoms) for row in self.rows)]),
            np.array(
                [(self._columns.index(atom.column), atom.place) for atom in atoms],
                np.int64,
            ).reshape(-1, 2),
        )

    @property
    def needs_parse(self) -> bool:
        return self.needs_arcs or self.needs_tags

    def apply(self, sheet: Sheet) -> Features:
        keys, places = _feature_keys(sheet.columns, sheet.anchors, *self._tables)
        return Features(keys, places, self._owners)

    def values(self, sheet: Sheet, features: Features, row: int) -> np.ndarray:
        """Return what one row's atoms read, as (tokens, atoms)."""
        _, _, row_bounds, atoms = self._tables
        columns, places = atoms[row_bounds[row] : row_bounds[row + 1]].T
        values: np.ndarray = sheet.columns[columns[:, None], features.places[places]]
        return values.T

    def _parse(self, text: str) -> Iterator[Row]:
        owner, _, body = text.rpartition(":")
        choices = [self._parse_atom(atom, text) for atom in body.split()]
        if not choices:
            raise PipelineError(
                f"The template {text!r} is empty. Write e.g. 'word[0]'."
            )
        for atoms in product(*choices):
            yield Row(text, self._place(owner, 0, text), atoms)

    def _parse_atom(self, atom: str, text: str) -> list[Atom]:
        match = _ATOM.fullmatch(atom)
        if not match or match[1] not in self._columns:
            raise PipelineError(
                f"Cannot read {atom!r} in the template {text!r}. Expected "
                f"COLUMN[PLACE], as in 'word[-1]', with one of the columns "
                f"{', '.join(self._columns)}."
            )
        column, path, start, end = match.groups()
        low, high = sorted((int(start or 0), int(end or start or 0)))
        return [
            Atom(column, self._place(path, offset, text), atom)
            for offset in range(low, high + 1)
        ]

    def _place(self, path: str | None, offset: int, text: str) -> int:
        place = 0
        for anchor in path.split(".") if path else ():
            if anchor not in ANCHORS:
                raise PipelineError(
                    f"Unknown anchor {anchor!r} in the template {text!r}. "
                    f"The anchors are {', '.join(ANCHORS)}."
                )
            place = self._step(place, ANCHORS.index(anchor), 0)
        return self._step(place, SHIFT, offset) if offset else place

    def _step(self, *step: int) -> int:
        if step not in self._steps:
            self._steps.append(step)  # type: ignore[arg-type]
        return self._steps.index(step)  # type: ignore[arg-type]


def keys_of(template: str, values: np.ndarray) -> np.ndarray:
    """Return the key that `template` gives to each row of values."""
    keys = np.full(len(values), get_string_id(template), np.uint64)
    for column in values.T:
        keys = mix(keys, column)  # type: ignore[arg-type,assignment]
    return keys


@kernel
def _feature_keys(
    columns: np.ndarray,
    anchors: np.ndarray,
    steps: np.ndarray,
    salts: np.ndarray,
    row_bounds: np.ndarray,
    atoms: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    n = columns.shape[1] - 2
    places = np.empty((len(steps), n), np.uint32)
    for i in range(n):
        places[0, i] = i
    starts, ends = anchors[START], anchors[END]
    for place in range(1, len(steps)):
        source, target = places[steps[place, 0]], places[place]
        anchor, offset = steps[place, 1], steps[place, 2]
        if anchor == SHIFT:
            for i in range(n):
                origin = source[i]
                moved = np.int64(origin) + offset
                within = (starts[origin] <= moved) & (moved <= ends[origin])
                target[i] = moved if within else max(n, np.int64(origin))
        else:
            pointers = anchors[anchor]
            for i in range(n):
                target[i] = pointers[source[i]]

    keys = np.empty((len(salts), n), np.uint64)
    for row in range(len(salts)):
        key = keys[row]
        for i in range(n):
            key[i] = salts[row]
        for atom in range(row_bounds[row], row_bounds[row + 1]):
            values, positions = columns[atoms[atom, 0]], places[atoms[atom, 1]]
            optional = atom + 1 < row_bounds[row + 1]
            for i in range(n):
                value = values[positions[i]]
                fires = optional | (value != ABSENT)
                key[i] = mix(key[i], value) if fires else ABSENT
    return keys, places
