"""What a word's spelling alone says about it, worked out once per word."""

import html
import re
import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.strings import get_string_id

from .keys import KeyNumbering
from .tokens import ORTH, Tokens
from .word_classes import MAX_CLASS_LEVELS, WordClasses

MAX_CACHED_WORDS = 500_000

# The part that a word plays in a phrase. Only stop words differ by language.
(
    CONTENT,
    FUNCTION,
    PUNCTUATION,
    SENTENCE_END,
    JOINER,
    ARTICLE,
    NEGATION,
    CONTRAST,
    HYPHEN,
) = range(1, 10)
ROLES = {
    word: role
    for role, words in {
        JOINER: ", and or & / + nor plus",
        ARTICLE: "a an the my our his her your their both",
        NEGATION: "not n't no never nt cannot without dont doesnt didnt wont "
        "cant isnt wasnt couldnt wouldnt neither",
        CONTRAST: "but however although though yet except until whereas "
        "unfortunately ;",
        HYPHEN: "-",
    }.items()
    for word in words.split()
}
_LINE_BREAK = re.compile(r"<br\s*/?>|</?p>|\s*\n\s*")
_SENTENCE_END = re.compile(r"[.!?\n…。！？]+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_DIGIT = re.compile(r"\d")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|s|e)$")


def normal_form(text: str) -> str:
    """Lower case, with markup and the kinds of apostrophe read as what they mean."""
    word = text.lower()
    if word.isalnum():
        return word
    if _LINE_BREAK.fullmatch(word):
        return "\n"
    if word.startswith("&"):
        word = html.unescape(word) or word
    return word.replace("’", "'").replace("''", "'")


# Each column is a function of the word as written and of its normal form.
SPELLINGS: dict[str, Callable[[str, str], str]] = {
    "word": lambda text, word: word,
    "stem": lambda text, word: _ENDING.sub("", word),
    "shape": lambda text, word: word_shape(text),
    "prefix": lambda text, word: word[:3],
    "suffix": lambda text, word: word[-3:],
    "digits": lambda text, word: str(len(_DIGIT.findall(word))),
    "slash_dash": lambda text, word: str("/" in word or "-" in word),
}
CLASS_COLUMNS = tuple(f"class{level + 1}" for level in range(MAX_CLASS_LEVELS))
COLUMNS = (*SPELLINGS, "role", *CLASS_COLUMNS)
WORD, ROLE = COLUMNS.index("word"), COLUMNS.index("role")


class Lexicon:
    """A model's stop words and word classes, and a cache of each word's columns."""

    def __init__(
        self, stop_words: Iterable[str], classes: WordClasses | None = None
    ) -> None:
        self.stop_words = frozenset(stop_words)
        self.classes = classes
        self._lock = threading.Lock()
        self._table: np.ndarray
        self._described: int
        self._forget()

    def look_up(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Return a table of words by `COLUMNS`, and each token's row in it."""
        with self._lock:
            # The counts differ if an error interrupted the last call.
            if (
                self._described != len(self._orths)
                or self._described > MAX_CACHED_WORDS
            ):
                self._forget()
            rows = self._orths.add(tokens.table[:, ORTH].copy())
            if len(self._orths) > self._described:
                new = self._orths.keys[self._described :].tolist()
                self._describe([tokens.strings[orth] for orth in new])
            return self._table, rows

    def _describe(self, texts: list[str]) -> None:
        start, end = self._described, self._described + len(texts)
        if end > len(self._table):
            self._table = np.resize(self._table, (2 * end, len(COLUMNS)))
        new = self._table[start:end]
        words = list(map(normal_form, texts))
        for column, spelling in enumerate(SPELLINGS.values()):
            new[:, column] = list(map(get_string_id, map(spelling, texts, words)))
        new[:, ROLE] = list(map(self.role, words))
        # Class 1 is for words that have none.
        new[:, ROLE + 1 :] = 1 + (self.classes.of(new[:, WORD]) if self.classes else 0)
        self._described = end

    def role(self, word: str) -> int:
        if word in ROLES:
            return ROLES[word]
        if word in self.stop_words:
            return FUNCTION
        if _LETTER_OR_DIGIT.search(word):
            return CONTENT
        return SENTENCE_END if _SENTENCE_END.fullmatch(word) else PUNCTUATION

    def _forget(self) -> None:
        self._orths = KeyNumbering()
        self._table = np.empty((0, len(COLUMNS)), np.uint64)
        self._described = 0

    def to_data(self) -> dict[str, Any]:
        classes = self.classes and self.classes.to_data()
        return {"stop_words": sorted(self.stop_words), "classes": classes}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Lexicon":
        return cls(
            data["stop_words"], data["classes"] and WordClasses(**data["classes"])
        )
