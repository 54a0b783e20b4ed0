"""Labelled sentences in CoNLL columns, or in spaCy's `word|tag` IOB lines."""

import re
from collections.abc import Iterator

from .json_records import Record
from .sources import Text

CONLL_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
TAG = re.compile(r"O|([BILUES])(?:[-_](\S+))?")
DEFAULT_LABEL = "COMPLEMENT"

Token = tuple[str, re.Match[str]]


def conll_records(text: Text) -> Iterator[tuple[int, Record]]:
    """Yield each sentence as a record in our own format, with its first line."""
    tokens: list[Token] = []
    start = 1
    for number, line in enumerate(text.lines(), 1):
        fields = line.split()
        if not fields or fields[0].startswith("-DOCSTART-"):
            if tokens:
                yield start, _record(tokens)
            tokens = []
        elif len(fields) > 1 and (tag := TAG.fullmatch(fields[-1])):
            start = start if tokens else number
            tokens.append((fields[0], tag))
        elif sentence := _piped_tokens(fields):
            yield number, _record(sentence)
        elif not line.startswith("#"):
            raise text.source.error(
                number,
                "expected JSON, or a word and then its tag (O, B-LABEL, I-LABEL), "
                f"but found {line.strip()[:60]!r}.",
            )
    if tokens:
        yield start, _record(tokens)


def _piped_tokens(fields: list[str]) -> list[Token]:
    tokens = []
    for field in fields:
        word, *rest = field.split("|")
        if not (word and rest and (tag := TAG.fullmatch(rest[-1]))):
            return []
        tokens.append((word, tag))
    return tokens


def _record(tokens: list[Token]) -> Record:
    """Join the words with spaces. The tags may be IOB1, IOB2, BILUO or BIOES."""
    spans: list[Record] = []
    offset, open_label = 0, None
    for word, tag in tokens:
        position, end = tag[1], offset + len(word)
        label = position and (tag[2] or DEFAULT_LABEL)
        if label and label == open_label and position in "ILE":
            spans[-1]["end"] = end
        elif label:
            spans.append({"start": offset, "end": end, "label": label})
        offset, open_label = end + 1, label if position in ("B", "I") else None
    return {"text": " ".join(word for word, _ in tokens), "spans": spans}
