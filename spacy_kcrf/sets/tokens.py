"""What can be read off a corpus about its tokens. Each table is made on first use."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Bools, Ints, Spans, lookup, ranges
from .candidates import GLUE
from .corpus import Corpus
from .spelling import name_key, squeeze

COORDINATION = ("conj", "appos")


class Tokens:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    def map(self, describe: Callable[[str], Any], places: Ints) -> NDArray[Any]:
        """`describe` the text of the tokens at `places`, once per distinct text."""
        words, inverse = np.unique(self.corpus.words[places], return_inverse=True)
        strings = self.corpus.strings
        return np.array([describe(strings[word]) for word in words.tolist()])[inverse]

    @cached_property
    def lower(self) -> Ints:
        """Words as places in `corpus.strings`, with one place for all letter cases."""
        firsts: dict[str, int] = {}
        strings = enumerate(self.corpus.strings)
        places = [firsts.setdefault(text.lower(), place) for place, text in strings]
        return np.array(places, np.int32)[self.corpus.words]

    @cached_property
    def has_capital(self) -> Bools:
        return self._test(lambda text: text != text.lower())

    @cached_property
    def is_word(self) -> Bools:
        """Neither punctuation, white space nor markup."""
        return (np.diff(self._offsets) > 0) & self._test(lambda t: t[:1] not in "<&")

    @cached_property
    def is_stop(self) -> Bools:
        return self._test(set(self.corpus.stop_words).__contains__)

    @cached_property
    def is_content(self) -> Bools:
        return self.is_word & ~self.is_stop

    @cached_property
    def capital_rate(self) -> NDArray[np.float32]:
        """How often a token's word has a capital, other than first in a sentence."""
        inner = ~self.corpus.opens_sentence
        capitals = np.bincount(self.lower, self.has_capital & inner)
        rates = (capitals + 0.5) / (np.bincount(self.lower, inner) + 1)
        return rates.astype(np.float32)[self.lower]

    @cached_property
    def heads(self) -> Ints:
        return np.arange(len(self.corpus), dtype=np.int32) + self.corpus.heads

    @cached_property
    def is_conjunct(self) -> Bools:
        return self.has_dep(self.corpus.deps, *COORDINATION)

    @cached_property
    def first_conjunct(self) -> Ints:
        """The first item of the list that a token is an item of, or the token."""
        firsts = np.where(self.is_conjunct, self.heads, self.heads - self.corpus.heads)
        for _ in range(8):  # each step doubles the length of list that is covered
            firsts = firsts[firsts]
        return firsts

    @cached_property
    def in_candidate(self) -> Bools:
        inside = np.zeros(len(self.corpus), bool)
        inside[ranges(self.corpus.starts, self.corpus.ends)[1]] = True
        return inside

    def has_dep(self, deps: Ints, *labels: str) -> Bools:
        return np.isin(deps, [self._dep_places.get(label, -1) for label in labels])

    def sentences(self, spans: Spans) -> Spans:
        return _enclosing(self._sentence_edges, spans)

    def texts(self, spans: Spans) -> Spans:
        return _enclosing(self._text_edges, spans)

    def roots(self, spans: Spans) -> tuple[Ints, Ints]:
        """Each span's last token whose head is outside it, and how many there are."""
        owners, places = ranges(*spans)
        heads = self.heads[places]
        free = (heads < spans.starts[owners]) | (heads >= spans.ends[owners])
        free |= heads == places
        roots = spans.starts.copy()
        np.maximum.at(roots, owners[free], places[free])
        return roots, np.bincount(owners[free], minlength=len(roots))

    def last_words(self, spans: Spans) -> Ints:
        """Numbers are passed over: "Hero 3" and "Note 3" are not of one kind."""
        owners, places = ranges(*spans)
        kept = self.map(lambda text: any(map(str.isalpha, text)), places)
        lasts = spans.starts.copy()
        np.maximum.at(lasts, owners[kept], places[kept])
        return lasts

    def window(self, spans: Spans, size: int, within: Spans) -> tuple[Ints, Ints]:
        """Pairs of a span's number and a word within `size` words. No stop words."""
        starts, ends, firsts, lasts = (
            np.searchsorted(self._word_places, edge) for edge in (*spans, *within)
        )
        owners, words = ranges(
            np.concatenate([np.maximum(starts - size, firsts), ends]),
            np.concatenate([starts, np.minimum(ends + size, lasts)]),
        )
        places = self._word_places[words]
        kept = ~self.is_stop[places]
        return owners[kept] % max(len(starts), 1), self.lower[places[kept]]

    def keys(self, spans: Spans) -> list[str]:
        letters = self._letters
        starts, ends = (self._offsets[edge].tolist() for edge in spans)
        return [letters[start:end] for start, end in zip(starts, ends, strict=True)]

    def find(self, name: str) -> Spans:
        """Where `name` occurs in any spelling, whether or not as a candidate."""
        key = name_key(name)
        hits = re.finditer(f"(?={re.escape(key)})", self._letters) if key else ()
        offsets = np.array([hit.start() for hit in hits], self._offsets.dtype)
        ends, ends_token = lookup(self._offsets, offsets + len(key))
        starts = np.searchsorted(self._offsets, offsets, side="right") - 1
        spans = Spans(starts, ends).take(
            ends_token & (self._offsets[starts] == offsets)
        )
        # "iPad, 2 cases" does not mention the iPad 2.
        owners, places = ranges(*spans)
        marks = ~self.is_word[places]
        foreign = self.map(lambda text: text not in {*GLUE, *name}, places[marks])
        broken = np.bincount(owners[marks], foreign, len(spans.starts)) > 0
        return spans.take(~broken & (spans.ends <= self.texts(spans).ends))

    def _test(self, test: Callable[[str], bool]) -> Bools:
        return np.array([test(text) for text in self.corpus.strings])[self.corpus.words]

    @cached_property
    def _dep_places(self) -> dict[str, int]:
        places = np.flatnonzero(np.bincount(self.corpus.deps)).tolist()
        return {self.corpus.strings[place]: place for place in places}

    @cached_property
    def _word_places(self) -> Ints:
        return np.flatnonzero(self.is_word)

    @cached_property
    def _sentence_edges(self) -> Ints:
        return np.flatnonzero(np.append(self.corpus.opens_sentence, True))

    @cached_property
    def _text_edges(self) -> Ints:
        return np.flatnonzero(np.append(self.corpus.opens_text, True))

    @cached_property
    def _squeezed(self) -> list[str]:
        return [squeeze(text) for text in self.corpus.strings]

    @cached_property
    def _letters(self) -> str:
        """The whole corpus, squeezed: a slice of it is a name's key."""
        return "".join(np.array(self._squeezed, object)[self.corpus.words])

    @cached_property
    def _offsets(self) -> Ints:
        lengths = np.array([len(text) for text in self._squeezed])
        return np.append(0, lengths[self.corpus.words].cumsum())


def _enclosing(edges: Ints, spans: Spans) -> Spans:
    following = np.searchsorted(edges, spans.starts, side="right")
    return Spans(edges[following - 1], edges[following])
