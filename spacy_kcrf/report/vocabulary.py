"""The words that grouping knows, and how a name is cut into them."""

import configparser
import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

PIECE = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
RUN_ON = re.compile(r"^(?:my|the|in|a)")  # "myKindle"
NUMERALS = {"ii": "2", "iii": "3", "iv": "4", "two": "2", "three": "3", "four": "4"}
ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
NAMING_ROLES = ("brand", "series", "line")
LONGEST_PHRASE = 4  # pieces
SHORTEST_MISSPELT = 6  # letters; shorter words are a slip away from other words


class Word(NamedTuple):
    """A word's one spelling and its role, which is a list in vocabulary.txt.

    `owner` is the brand of a series or line, the family of a kind, or the only kind
    that a brand makes.
    """

    text: str
    role: str = "other"
    owner: str | None = None


def pieces(name: str) -> list[str]:
    """Cut a name into runs of letters and of digits: "S III+" gives s, 3, plus."""
    name = unicodedata.normalize("NFKC", html.unescape(name)).casefold()
    name = re.sub(r"['’]s\b", "", name).replace("+", " plus ")
    name = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\d)\.0\b(?!\.)", "", name)
    name = re.sub(r"\b(s?g?s|mk|mark|note|tab)(ii|iii|iv)\b", r"\1 \2", name)
    found = PIECE.findall(name)
    return [NUMERALS.get(piece) or ORDINALS.get(piece) or piece for piece in found]


def glue(parts: list[str]) -> str:
    """Join pieces so that spacing is lost, except between numbers: "tab2 7"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(parts))


def singular(word: str) -> str:
    return re.sub(r"(?<=[xh])es$|(?<=ss)es$|(?<=[a-z]{2}[^su])s$", "", word)


class Vocabulary:
    def __init__(self, source: str) -> None:
        sections = configparser.ConfigParser(interpolation=None)
        sections.read_string(source)
        self.phrases: dict[str, list[Word]] = {}
        for role, names in sections["words"].items():
            for name in _listed(names):
                kind = sections["only kind"].get(name)
                self._add(name, Word(_key(name), role, kind and _key(kind)))
        for section, role in (("series", "series"), ("lines", "line")):
            for brand, names in sections[section].items():
                for name in _listed(names):
                    self._add(name, Word(_key(name), role, _key(brand)))
        for family in sections:
            if family.startswith("kinds of"):
                for kind, names in sections[family].items():
                    for name in (kind, *_listed(names)):
                        self._add(name, Word(_key(kind), "kind", family))
        self.shared = {_key(name) for name in _listed(sections["words"]["line"])}
        self.slips = {
            slip: words
            for phrase, words in self.phrases.items()
            if words[0].role in NAMING_ROLES and len(phrase) >= SHORTEST_MISSPELT
            for slip in _slips(phrase)
        }
        for meaning, names in sections["same"].items():
            words = self.words(meaning)
            for name in _listed(names):
                self.phrases[_key(name)] = words

    def words(self, name: str) -> list[Word]:
        """Read a name from the left, taking the longest known phrase each time."""
        rest, words = pieces(name), []
        while rest:
            for size in range(min(LONGEST_PHRASE, len(rest)), 0, -1):
                if found := self._phrase(rest[:size], rest[size:]):
                    break
            words += found or self._unknown(rest[0])
            rest = rest[size:]
        return words

    def _add(self, name: str, word: Word) -> None:
        self.phrases[_key(name)] = [word]

    def _phrase(self, parts: list[str], following: list[str]) -> list[Word] | None:
        found = self.phrases.get(glue(parts))
        numbered = bool(following) and following[0][0].isdigit()
        if found or numbered:  # "GalaxyS4" is no plural
            return found
        phrase = glue(parts)
        if len(parts[-1]) < 3:
            return None
        return self.phrases.get(singular(phrase)) or self.phrases.get(
            phrase.removesuffix("s")
        )

    def _unknown(self, piece: str) -> list[Word]:
        """A run-together pair ("OnkyoReceiver"), a misspelling, or a new word."""
        for cut in range(4, min(len(piece), 20)):
            first, rest = self.phrases.get(piece[:cut]), piece[cut:]
            if first and first[0].role in NAMING_ROLES:
                if rest in self.phrases:
                    return first + self.phrases[rest]
                if rest == "s":
                    return [*first, Word(rest)]
        unprefixed = self.phrases.get(RUN_ON.sub("", piece))
        if unprefixed and unprefixed[0].role in NAMING_ROLES and len(piece) > 5:
            return unprefixed
        if SHORTEST_MISSPELT - 1 <= len(piece) < 20:
            for slip in _slips(piece):
                if slip in self.slips and self.slips[slip][0].text[0] == piece[0]:
                    return self.slips[slip]
        return [Word(singular(piece))]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary((files(__package__) / "vocabulary.txt").read_text("utf-8"))


def _key(name: str) -> str:
    return glue(pieces(name))


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _slips(word: str) -> Iterator[str]:
    """Two words share one of these if they are about one keystroke apart."""
    yield word
    for position in range(len(word)):
        yield word[:position] + word[position + 1 :]
