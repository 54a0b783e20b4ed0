"""Parsed texts as arrays. Parts made apart merge into what one pass would give."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..errors import InputError, PipelineError
from .arrays import Bools, Ints, Spans, ranges
from .candidates import PROPER_NOUNS, CandidateFinder

if TYPE_CHECKING:
    from spacy.tokens import Doc

MAX_TOKENS = 2**31 - 1
MAX_NAME_TOKENS = 12
SPANS_AT_ONCE = 50_000
STRING_COLUMNS = ("words", "deps")


@dataclass(frozen=True, eq=False)
class Corpus:
    """A row per token, and the spans that a candidate finder proposed."""

    strings: list[str]  # sorted, so that numbers do not depend on the batches
    stop_words: list[str]
    words: Ints  # places in `strings`
    deps: Ints  # places in `strings`
    heads: Ints  # counted from the token itself
    spaces: Bools
    opens_sentence: Bools
    opens_text: Bools
    starts: Ints  # of the candidates
    ends: Ints
    is_proper: Bools  # whether a candidate is one of the paper's

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def from_docs(cls, docs: Sequence["Doc"], find: CandidateFinder) -> Self:
        tables: list[Any] = [np.empty((0, 5), np.uint64)]
        spans: list[tuple[int, int, bool]] = []
        firsts, size = [], 0
        for doc in filter(len, docs):
            _require_parse(doc)
            tables.append(doc.to_array(["ORTH", "DEP", "HEAD", "SPACY", "SENT_START"]))
            found = {
                (size + span.start, size + span.end): span.label_ == PROPER_NOUNS
                for span in find(doc)
                if 0 < len(span) <= MAX_NAME_TOKENS
            }
            spans += sorted((*edges, proper) for edges, proper in found.items())
            firsts.append(size)
            size += len(doc)
        table = np.concatenate(tables)
        hashes, seen_at, places = np.unique(
            table[:, :2].ravel(), return_index=True, return_inverse=True
        )
        # Docs may come from several pipelines, each with a vocabulary of its own.
        vocabs = [doc.vocab for doc in docs if len(doc)]
        owners = np.searchsorted(firsts, seen_at // 2, side="right") - 1
        lexemes = [
            vocabs[owner][key]
            for owner, key in zip(owners.tolist(), hashes.tolist(), strict=True)
        ]
        strings = sorted(lexeme.text for lexeme in lexemes)
        renumbered = _places([lexeme.text for lexeme in lexemes], strings)[places]
        opens_text = np.zeros(size, bool)
        opens_text[firsts] = True
        starts, ends, proper = np.array(spans, np.int32).reshape(-1, 3).T
        return cls(
            strings=strings,
            stop_words=sorted(lexeme.text for lexeme in lexemes if lexeme.is_stop),
            words=renumbered[0::2].copy(),
            deps=renumbered[1::2].copy(),
            heads=table[:, 2].astype(np.int32),
            spaces=table[:, 3] == 1,
            opens_sentence=(table[:, 4] == 1) | opens_text,
            opens_text=opens_text,
            starts=starts.copy(),
            ends=ends.copy(),
            is_proper=proper == 1,
        )

    @classmethod
    def merge(cls, parts: Iterable[Self]) -> Self:
        """Join parts in order. Only their arrays are held, not each one's strings."""
        numbers: dict[str, int] = {}
        stop_words: set[str] = set()
        columns: dict[str, list[Any]] = {field.name: [] for field in fields(cls)[2:]}
        size = 0
        for part in parts:
            if size + len(part) > MAX_TOKENS:
                raise InputError(f"An index holds at most {MAX_TOKENS:,} tokens.")
            own = [numbers.setdefault(text, len(numbers)) for text in part.strings]
            stop_words.update(part.stop_words)
            for name, column in columns.items():
                values = getattr(part, name)
                if name in STRING_COLUMNS:
                    values = np.array(own, np.int32)[values]
                elif name in ("starts", "ends"):
                    values = values + size
                column.append(values)
            size += len(part)
        if not size:
            raise InputError("The corpus is empty: there is no text to index.")
        strings = sorted(numbers)
        renumbered = _places(numbers, strings)
        arrays = {name: np.concatenate(column) for name, column in columns.items()}
        for name in STRING_COLUMNS:
            arrays[name] = renumbered[arrays[name]]
        return cls(strings, sorted(stop_words), **arrays)

    def texts(self, spans: Spans) -> Iterator[str]:
        for first in range(0, len(spans.starts), SPANS_AT_ONCE):
            starts, ends = spans.take(slice(first, first + SPANS_AT_ONCE))
            _, places = ranges(starts, ends)
            words, spaces = self.words[places].tolist(), self.spaces[places].tolist()
            pieces = [
                self.strings[word] + " " if space else self.strings[word]
                for word, space in zip(words, spaces, strict=True)
            ]
            for start, end in pairwise([0, *(ends - starts).cumsum().tolist()]):
                yield "".join(pieces[start:end]).strip()


def _places(texts: Iterable[str], strings: list[str]) -> Ints:
    numbers = {text: number for number, text in enumerate(strings)}
    return np.array([numbers[text] for text in texts], np.int32)


def _require_parse(doc: "Doc") -> None:
    if isinstance(doc, str) or not (
        doc.has_annotation("DEP") and doc.has_annotation("POS")
    ):
        raise PipelineError(
            f"The text that starts {str(doc)[:40]!r} is not parsed. Index the docs of "
            "a pipeline that sets part-of-speech tags and dependencies, as in "
            "fit(nlp.pipe(texts)) with en_core_web_sm."
        )
