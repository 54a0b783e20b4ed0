"""Pairs in words: a phrase for people to read, and a name that can be read back."""

import json
import re

from ..errors import InputError
from .base import KnowledgeTypes, Pair

# By template. The numbers stand for its atoms.
MEANINGS = {
    "word[0]": "the word {0}",
    "word[cue]": "what comes after {0}",
    "relation[0] word[marker] tag[gov] word[gov]": "a dependent of {3}, by {0} {1}",
    "gov: relation[0] word[marker] tag[0] word[0]": "the governor of {3}, by {0} {1}",
}
_PLAIN = re.compile(r'[^\s"]+')
_PART = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')


def meaning(types: KnowledgeTypes, pair: Pair) -> str:
    row = types.templates.rows[types.names.index(pair.key[0])]
    # `repr` keeps a review's control characters away from the terminal.
    parts = [repr(part) if part else "" for part in (*pair.key[1:], pair.value)]
    if row.template in MEANINGS:
        return MEANINGS[row.template].format(*parts).strip()
    return ", ".join(
        f"{atom.text} = {part or 'none'}"
        for atom, part in zip(row.atoms, parts, strict=True)
    )


def pair_name(pair: Pair) -> str:
    """As in `WORD 10.10`: a spreadsheet takes that for text, and leaves it alone."""
    return " ".join(
        part if _PLAIN.fullmatch(part) and part.isprintable() else json.dumps(part)
        for part in (*pair.key, pair.value)
    )


def read_pair_name(name: str) -> tuple[tuple[str, ...], str]:
    """Return the key and the value."""
    try:
        parts = [
            json.loads(part) if part.startswith('"') else part
            for part in _PART.findall(name)
        ]
    except ValueError:
        parts = []
    if len(parts) < 2:
        raise InputError(f"cannot read the pair {name!r:.60}. Write e.g. WORD ipad.")
    return (parts[0].upper(), *parts[1:-1]), parts[-1]
