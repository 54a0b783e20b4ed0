"""The views of a mention that the ensemble compares, each a bag of 64-bit features."""

import re
import zlib
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Ints, Spans, ranges
from .names import Names
from .tokens import Tokens

NEAR, WIDE = 3, 15  # words
LIST_REACH, CHILD_REACH = 40, 6  # tokens
SLOT_BITS = 28
NOTHING = (1 << SLOT_BITS) - 1  # in a slot: past the edge of the sentence
AFTER_HEAD = {"of", "for", "in", "on", "at", "to", "de"}  # "University | of Oslo"


class Kind(IntEnum):
    """A feature is a kind and two slots. Saved indexes hold these numbers."""

    WORD = 0
    BEFORE = 1
    AFTER = 2
    BETWEEN = 3
    TWO_BEFORE = 4
    TWO_AFTER = 5
    GOVERNOR = 6
    PREPOSITION = 7
    DEPENDENT = 8
    LISTED = 9
    OWN_WORD = 10
    HASH = 11


WORDING = {
    Kind.WORD: "near {0}",
    Kind.BEFORE: "{0} _",
    Kind.AFTER: "_ {0}",
    Kind.BETWEEN: "{0} _ {1}",
    Kind.TWO_BEFORE: "{0} {1} _",
    Kind.TWO_AFTER: "_ {0} {1}",
    Kind.GOVERNOR: "{0} of {1}",
    Kind.PREPOSITION: "{0} {1} _",
    Kind.DEPENDENT: "modified by {1}",
    Kind.OWN_WORD: "name has {0}",
}
ROLES = {"dobj": "object", "nsubj": "subject", "nsubjpass": "subject"}
UNTELLING_DEPENDENTS = {"cc", "det", "preconj"}


class Features(NamedTuple):
    owners: Ints  # the number of the span that has the feature
    keys: Ints


class Views:
    """Reads features off any spans of a corpus: its candidates, or a seed's."""

    def __init__(self, tokens: Tokens, names: Names) -> None:
        self.tokens = tokens
        self.names = names

    def read(self, view: str, spans: Spans) -> Features:
        owners, keys = zip(*VIEWS[view](self, spans), strict=True)
        return Features(np.concatenate(owners), np.concatenate(keys))

    def describe(self, key: int) -> str:
        """A feature in words, with "_" for the name. Empty if it would tell nothing."""
        kind = Kind(key >> 2 * SLOT_BITS)
        slots = key >> SLOT_BITS & NOTHING, key & NOTHING
        if kind is Kind.LISTED:
            name = self.names.text(slots[0])
            return "" if " and " in name else f"listed with {name}"
        strings = self.tokens.corpus.strings
        first, second = ("" if s == NOTHING else strings[s].lower() for s in slots)
        if kind is Kind.GOVERNOR:
            first = ROLES.get(first, first)
        elif kind is Kind.DEPENDENT and first in UNTELLING_DEPENDENTS:
            return ""
        text = " ".join(WORDING[kind].format(first, second).split())
        return text if any(map(str.isalnum, text)) else ""

    def near_words(self, spans: Spans) -> Iterator[Features]:
        owners, words = self.tokens.window(spans, NEAR, self.tokens.sentences(spans))
        yield Features(owners, _keys(Kind.WORD, words))

    def wide_words(self, spans: Spans) -> Iterator[Features]:
        owners, words = self.tokens.window(spans, WIDE, self.tokens.texts(spans))
        yield Features(owners, _keys(Kind.WORD, words))

    def patterns(self, spans: Spans) -> Iterator[Features]:
        far_left, left, right, far_right = self.neighbours(spans)
        yield _each(Kind.BEFORE, left)
        yield _each(Kind.AFTER, right)
        yield _each(Kind.BETWEEN, left, right)
        yield _each(Kind.TWO_BEFORE, far_left, left)
        yield _each(Kind.TWO_AFTER, right, far_right)

    def arcs(self, spans: Spans) -> Iterator[Features]:
        """Prepositions are collapsed, and a conjunct has the governor of the first."""
        tokens, deps, lower = self.tokens, self.tokens.corpus.deps, self.tokens.lower
        roots, _ = tokens.roots(spans)
        firsts = tokens.first_conjunct[roots]
        heads = tokens.heads[firsts]
        keys = np.where(
            tokens.has_dep(deps[firsts], "pobj"),
            _keys(Kind.PREPOSITION, lower[tokens.heads[heads]], lower[heads]),
            _keys(Kind.GOVERNOR, deps[firsts], lower[heads]),
        )
        yield Features(np.arange(len(keys)), keys)
        owners, places = ranges(
            np.maximum(spans.starts - CHILD_REACH, 0),
            np.minimum(spans.ends + CHILD_REACH, len(deps)),
        )
        is_child = tokens.heads[places] == roots[owners]
        owners, places = owners[is_child], places[is_child]
        kept = (places < spans.starts[owners]) | (places >= spans.ends[owners])
        kept &= tokens.is_word[places] & ~tokens.is_conjunct[places]
        places = places[kept]
        yield Features(owners[kept], _keys(Kind.DEPENDENT, deps[places], lower[places]))

    def lists(self, spans: Spans) -> Iterator[Features]:
        """The names in the same list, so that two items of one list are alike."""
        items, names = self._list_items
        places = self._list_places(spans)
        owners, found = ranges(
            np.searchsorted(items, places - LIST_REACH),
            np.searchsorted(items, places + LIST_REACH),
        )
        yield Features(owners, _keys(Kind.LISTED, names[found]))

    def own_words(self, spans: Spans) -> Iterator[Features]:
        owners, places = ranges(*spans)
        kept = self.tokens.is_word[places]
        keys = _keys(Kind.OWN_WORD, self.tokens.lower[places[kept]])
        yield Features(owners[kept], keys)

    def first_word(self, spans: Spans) -> Iterator[Features]:
        yield _each(Kind.OWN_WORD, self.tokens.lower[spans.starts])

    def head_word(self, spans: Spans) -> Iterator[Features]:
        owners, places = ranges(spans.starts + 1, spans.ends)
        cuts = self.tokens.map(AFTER_HEAD.__contains__, places).astype(bool)
        ends = spans.ends.copy()
        np.minimum.at(ends, owners[cuts], places[cuts])
        heads = self.tokens.last_words(Spans(spans.starts, ends))
        yield _each(Kind.OWN_WORD, self.tokens.lower[heads])

    def endings(self, spans: Spans) -> Iterator[Features]:
        for hashes in self.tokens.map(_ending_hashes, self.tokens.last_words(spans)).T:
            yield _each(Kind.HASH, hashes)

    def shape(self, spans: Spans) -> Iterator[Features]:
        owners, places = ranges(*spans)
        hashes = self.tokens.map(_shape_hash, places)
        totals = np.bincount(owners, hashes * (places - spans.starts[owners] + 1))
        yield _each(Kind.HASH, totals.astype(np.int64) & NOTHING)

    def grammar(self, spans: Spans) -> Iterator[Features]:
        """The role in the sentence, and the function words on either side."""
        tokens = self.tokens
        roots, _ = tokens.roots(spans)
        yield _each(Kind.GOVERNOR, tokens.corpus.deps[tokens.first_conjunct[roots]])
        _, left, right, _ = self.neighbours(spans)
        sides = (Kind.BEFORE, left, spans.starts - 1), (Kind.AFTER, right, spans.ends)
        for kind, words, places in sides:
            is_content = tokens.is_content.take(places, mode="clip")
            yield _each(kind, np.where(is_content, NOTHING, words))

    def neighbours(self, spans: Spans) -> Ints:
        """The two words before and the two after each span. Shape (4, spans)."""
        starts, ends = spans
        places = np.stack([starts - 2, starts - 1, ends, ends + 1])
        sentences = self.tokens.sentences(spans)
        inside = (places >= sentences.starts) & (places < sentences.ends)
        return np.where(inside, self.tokens.lower.take(places, mode="clip"), NOTHING)

    def _list_places(self, spans: Spans) -> Ints:
        """Numbers that are close only for spans that are close in one list."""
        roots, _ = self.tokens.roots(spans)
        return (self.tokens.first_conjunct[roots].astype(np.int64) << 32) + roots

    @cached_property
    def _list_items(self) -> tuple[Ints, Ints]:
        tokens = self.tokens
        places = self._list_places(self.names.mentions)
        listed = np.isin(places >> 32, tokens.first_conjunct[tokens.is_conjunct])
        order = np.argsort(places[listed], kind="stable")
        return places[listed][order], self.names.owners[listed][order]


VIEWS: dict[str, Callable[[Views, Spans], Iterator[Features]]] = {
    "near_words": Views.near_words,
    "wide_words": Views.wide_words,
    "patterns": Views.patterns,
    "arcs": Views.arcs,
    "lists": Views.lists,
    "own_words": Views.own_words,
    "first_word": Views.first_word,
    "head_word": Views.head_word,
    "endings": Views.endings,
    "shape": Views.shape,
    "grammar": Views.grammar,
}


def _keys(kind: Kind, first: Ints, second: Ints | int = NOTHING) -> Ints:
    return int(kind) << 2 * SLOT_BITS | first.astype(np.int64) << SLOT_BITS | second


def _each(kind: Kind, first: Ints, second: Ints | int = NOTHING) -> Features:
    return Features(np.arange(len(first)), _keys(kind, first, second))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode()) & NOTHING


def _ending_hashes(word: str) -> list[int]:
    return [_hash(word[-length:].lower()) for length in (2, 3, 4)]


def _shape_hash(word: str) -> int:
    classes = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c
        for c in word
    )
    return _hash(re.sub(r"(.)\1+", r"\1", "".join(classes)))
