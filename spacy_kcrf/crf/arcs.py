"""spaCy's dependency trees, turned into the collapsed arcs that the paper uses."""

import numpy as np
from spacy.strings import get_string_id

from .kernels import kernel
from .tokens import DEP, HEAD, POS, TAG

COLUMNS = ("tag", "dep", "relation")
TAGS, DEPS, RELATIONS = range(len(COLUMNS))
ANCHORS = ("head", "gov", "marker", "chunk", "subject", "object", "determiner")
HEADS, GOVERNOR, MARKER, CHUNK, SUBJECT, OBJECT, DETERMINER = range(len(ANCHORS))


def _ids(labels: str) -> tuple[np.uint64, ...]:
    return tuple(np.uint64(get_string_id(label)) for label in labels.split())


# The labels of spaCy's English pipelines, and of Universal Dependencies.
(NMOD,) = _ids("nmod")
(PREPOSITION_OBJECT,) = _ids("pobj")
(CASE,) = _ids("case")
(CONJUNCT,) = _ids("conj")
MODIFIERS = _ids("compound nummod amod nmod flat flat:name")
SUBJECTS = _ids("nsubj nsubjpass nsubj:pass")
OBJECTS = _ids("dobj obj attr")
DETERMINERS = _ids("det poss nmod:poss det:poss")
MAX_CLIMB = 32  # longer than any real list or name, and safe from a cycle


@kernel
def collapse_arcs(table: np.ndarray, columns: np.ndarray, anchors: np.ndarray) -> None:
    """Fill in the `COLUMNS` and `ANCHORS` rows, which start out absent.

    `works -prep-> with -pobj-> phone` becomes `works -nmod-> phone` with the
    marker "with", and each conjunct takes the arc of the first.
    """
    n = len(table)
    absent = n + 1
    heads, deps = anchors[HEADS], columns[DEPS]
    offsets = table.view(np.int64)
    for i in range(n):
        dep = deps[i] = table[i, DEP]
        columns[TAGS, i] = table[i, TAG] if table[i, TAG] else table[i, POS]
        head = i + offsets[i, HEAD]
        if head == i:
            continue
        heads[i] = head
        if dep == CASE and i < head:
            anchors[MARKER, head] = i
        elif dep in SUBJECTS:
            anchors[SUBJECT, head] = i
        elif dep in OBJECTS:
            anchors[OBJECT, head] = i
        elif dep in DETERMINERS:
            anchors[DETERMINER, head] = i

    for i in range(n):
        first = i
        for _ in range(MAX_CLIMB):
            if deps[first] != CONJUNCT or heads[first] == absent:
                break
            first = heads[first]
        governor, relation = heads[first], deps[first]
        if relation == PREPOSITION_OBJECT and governor != absent:
            anchors[MARKER, i] = governor
            governor, relation = heads[governor], NMOD
        elif anchors[MARKER, i] == absent:
            anchors[MARKER, i] = anchors[MARKER, first]
        anchors[GOVERNOR, i] = governor
        columns[RELATIONS, i] = relation

    for i in range(n):
        chunk = i
        for _ in range(MAX_CLIMB):
            if (
                deps[chunk] not in MODIFIERS
                or heads[chunk] == absent
                or anchors[MARKER, chunk] != absent
            ):
                break
            chunk = heads[chunk]
        anchors[CHUNK, i] = chunk
