"""Everything that a feature template can read about a batch of tokens."""

from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id

from . import arcs, lexicon, phrases
from .kernels import kernel
from .lexicon import Lexicon
from .tokens import ORTH, Tokens

MAX_KNOWLEDGE_TYPES = 6
COLUMNS = (*lexicon.COLUMNS, "negation", *arcs.COLUMNS)
ANCHORS = (*phrases.ANCHORS, *arcs.ANCHORS)
NEGATION = COLUMNS.index("negation")
EDGE_TEXT = "<edge>"
EDGE = np.uint64(get_string_id(EDGE_TEXT))


class Sheet(NamedTuple):
    """Columns of values and anchors that point at other tokens, each (rows, n + 2).

    Position `n` stands for what lies past the sentence's edge, and `n + 1` for a
    token that does not exist, such as a root's head. So no lookup needs a branch.
    The rows after `COLUMNS` are for the knowledge base to fill.
    """

    tokens: Tokens
    columns: np.ndarray
    anchors: np.ndarray

    @classmethod
    def build(cls, tokens: Tokens, words: Lexicon) -> "Sheet":
        n = len(tokens.table)
        columns = np.zeros((len(COLUMNS) + MAX_KNOWLEDGE_TYPES, n + 2), np.uint64)
        columns[:, n] = EDGE
        anchors = np.full((len(ANCHORS), n + 2), n + 1, np.int32)
        _copy_words(*words.look_up(tokens), columns)
        roles = columns[lexicon.ROLE, :n]
        phrases.find_phrases(roles, tokens.bounds, anchors, columns[NEGATION])
        if tokens.parsed:
            arcs.collapse_arcs(
                tokens.table, columns[NEGATION + 1 :], anchors[len(phrases.ANCHORS) :]
            )
        return cls(tokens, columns, anchors)

    @property
    def size(self) -> int:
        return len(self.tokens.table)

    def sentence_bounds(self) -> np.ndarray:
        """Return each sentence's first token, then the number of tokens."""
        starts = self.anchors[phrases.START, : self.size] == np.arange(self.size)
        return np.append(np.flatnonzero(starts), self.size)

    def spell(self, column: str, position: int) -> str:
        """Return a value of one of `COLUMNS` as text."""
        if position >= self.size:
            return EDGE_TEXT if position == self.size else ""
        if column in lexicon.SPELLINGS:
            text = self.tokens.strings[int(self.tokens.table[position, ORTH])]
            return lexicon.SPELLINGS[column](text, lexicon.normal_form(text))
        value = int(self.columns[COLUMNS.index(column), position])
        if column in arcs.COLUMNS:
            return "nmod" if value == arcs.NMOD else self.tokens.strings[value]
        return str(value)

    def snippet(self, position: int, reach: int = 12) -> str:
        """Return the part of a token's sentence that is within `reach` of it."""
        start = max(self.anchors[phrases.START, position], position - reach)
        end = min(self.anchors[phrases.END, position], position + reach) + 1
        return self.tokens.text(start, end)


@kernel
def _copy_words(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(rows)):
        for column in range(table.shape[1]):
            columns[column, i] = table[rows[i], column]
