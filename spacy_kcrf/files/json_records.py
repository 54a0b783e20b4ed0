"""Records from JSON Lines, or from a JSON array of any length, one at a time."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .columns import CATEGORY_NAMES, PRODUCT_NAMES, SURE_TEXT_NAMES, column_key
from .sources import MAX_RECORD_LENGTH, Text

MAX_NESTING = 100
PIECE_LENGTH = 1 << 16
LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (*LINES_SUFFIXES, ".json")
JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{"\]])')
ENVELOPES = ("reviews", "data", "items", "records", "results", "rows")
SHARED_NAMES = (*PRODUCT_NAMES, *CATEGORY_NAMES)
CONTENT = re.compile(r"\S")
DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string has one meaning

Record = dict[str, Any]


def is_json(text: Text) -> bool:
    if text.source.suffix in JSON_SUFFIXES:
        return True
    return bool(JSON_START.match("".join(islice(text.pieces(1000), 20))))


def json_records(text: Text) -> Iterator[tuple[int, Record]]:
    """Yield each record with the line where it starts. A bare string is a text."""
    for line, value in _Stream(text).values():
        for record in _unwrap(value):
            if isinstance(record, str):
                yield line, {"text": record}
            elif isinstance(record, dict):
                yield line, record
            else:
                raise text.source.error(
                    line,
                    'expected an object such as {"text": "..."}, but found '
                    f"{json.dumps(record)[:40]}.",
                )


def _unwrap(value: Any) -> list[Any]:
    """Open the envelope of an export such as {"product": "A", "reviews": [...]}."""
    if not isinstance(value, dict) or "text" in value:
        return [value]
    lists = [
        key
        for key in value
        if key.lower() in ENVELOPES and isinstance(value[key], list)
    ]
    if not lists or any(column_key(key) in SURE_TEXT_NAMES for key in value):
        return [value]
    shared = {key: value[key] for key in value if column_key(key) in SHARED_NAMES}
    records = ({"text": r} if isinstance(r, str) else r for r in value[lists[0]])
    return [shared | r if isinstance(r, dict) else r for r in records]


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


class _Stream:
    """Decodes values from a window onto the text, which grows to fit one record."""

    def __init__(self, text: Text) -> None:
        self.source = text.source
        self.pieces = text.pieces(PIECE_LENGTH)
        self.window = ""
        self.position = 0
        self.line = 1

    def values(self) -> Iterator[tuple[int, Any]]:
        while character := self._peek():
            if character == "[":
                yield from self._items()
            else:
                yield self.line, self._decode()

    def _items(self) -> Iterator[tuple[int, Any]]:
        self.position += 1
        while (character := self._peek()) != "]":
            if not character:
                raise self.source.error(
                    self.line, "the file ends inside an array. Export it again."
                )
            yield self.line, self._decode()
            if self._peek() == ",":
                self.position += 1
        self.position += 1

    def _peek(self) -> str:
        """Move to the next character that is not white space; "" at the end."""
        while not (match := CONTENT.search(self.window, self.position)):
            self._move(len(self.window))
            if not self._grow():
                return ""
        self._move(match.start())
        return match[0]

    def _decode(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self.window, self.position)
            except json.JSONDecodeError as error:
                at_edge = error.pos > len(self.window) - 16
                if (at_edge or error.msg.startswith("Unterminated")) and self._grow():
                    continue
                raise self._malformed(error) from None
            except RecursionError:
                raise self._too_deep() from None
            except ValueError as error:  # a number with thousands of digits
                raise self.source.error(self.line, str(error)) from None
            if isinstance(value, dict | list) and _is_too_deep(value):
                raise self._too_deep()
            self._move(end)
            return value

    def _move(self, position: int) -> None:
        self.line += self.window.count("\n", self.position, position)
        self.position = position

    def _grow(self) -> bool:
        """Double the window, so that a long record takes linear time."""
        parts = [self.window[self.position :]]
        if len(parts[0]) > MAX_RECORD_LENGTH:
            raise self.source.too_long(self.line)
        wanted = min(len(parts[0]), MAX_RECORD_LENGTH - len(parts[0]))
        for piece in self.pieces:
            parts.append(piece)
            wanted -= len(piece)
            if wanted < 0:
                break
        if len(parts) > 1:
            self.window, self.position = "".join(parts), 0
        return len(parts) > 1

    def _malformed(self, error: json.JSONDecodeError) -> Exception:
        line = self.line + self.window.count("\n", self.position, error.pos)
        noticed = f" on line {line}" if line != self.line else ""
        return self.source.error(
            self.line,
            f"this record is not valid JSON ({error.msg.removesuffix(' at')}"
            f"{noticed}). Correct or remove it.",
        )

    def _too_deep(self) -> Exception:
        return self.source.error(
            self.line,
            f"this record is nested deeper than the limit of {MAX_NESTING} levels.",
        )
