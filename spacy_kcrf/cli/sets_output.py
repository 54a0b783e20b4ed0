"""The results of `expand-set`: a table, JSON Lines, CSV or ruler patterns."""

import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..files.atomic import text_output
from ..sets.results import Candidate
from .console import say

if TYPE_CHECKING:
    from ..sets.index import SetIndex

Found = Mapping[str, Sequence[Candidate]]
COLUMNS = ("text", "score", "count", "variants", "example", "contexts", "label")


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    PATTERNS = "patterns"


def write_results(
    index: "SetIndex",
    found: Found,
    seeds: Mapping[str, Sequence[str]],
    output: Path | None,
    format: Format,
) -> None:
    if format is Format.CSV:
        from ..files.spreadsheet import write_rows

        rows = ([_cell(record[name]) for name in COLUMNS] for record in _records(found))
        write_rows(output, COLUMNS, rows)
    else:
        records = (
            _patterns(index, found, seeds)
            if format is Format.PATTERNS
            else _records(found)
        )
        lines = _table(found) if format is Format.TABLE else map(_json, records)
        with text_output(output) as file:
            file.writelines(f"{line}\n" for line in lines)
    if output:
        say(f"Wrote {sum(map(len, found.values())):,} names to {output}.")


def printable(text: str) -> str:
    """One line, with no character that a terminal would obey."""
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))


def usual_format(output: Path | None) -> Format:
    if output is None:
        return Format.TABLE if sys.stdout.isatty() else Format.JSONL
    if output.suffix.lower() in (".xlsx", ".xls", ".tsv", ".parquet"):
        raise InputError(f"Cannot write {output.suffix}. Name a .csv or .jsonl file.")
    is_csv = output.name.lower().endswith((".csv", ".csv.gz"))
    return Format.CSV if is_csv else Format.JSONL


def _records(found: Found) -> Iterator[dict[str, Any]]:
    for label, candidates in found.items():
        for candidate in candidates:
            yield asdict(candidate) | {
                "score": float(f"{candidate.score:.6g}"),
                "label": label,
            }


def _json(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(record)


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = " | ".join(value)
    return printable(value) if isinstance(value, str) else value


def _patterns(
    index: "SetIndex", found: Found, seeds: Mapping[str, Sequence[str]]
) -> Iterator[dict[str, Any]]:
    import spacy

    from ..sets.matching import ruler_patterns
    from ..sets.members import make_members

    sets = {
        label: make_members(index, [*seeds[label], *(name.text for name in names)])
        for label, names in found.items()
    }
    yield from ruler_patterns(spacy.blank("en"), sets)


def _table(found: Found) -> Iterator[str]:
    columns = shutil.get_terminal_size((120, 24)).columns
    for label, candidates in found.items():
        header = printable(label)
        names = [printable(candidate.text) for candidate in candidates]
        width = max(map(len, [header, *names]))
        yield f"{header:{width}}   score  count  contexts, then an example"
        for name, candidate in zip(names, candidates, strict=True):
            figures = f"{name:{width}}  {candidate.score:6.2f}  {candidate.count:5}  "
            room = max(columns - len(figures), 20)
            yield figures + _clip("; ".join(candidate.contexts), room)
            yield " " * len(figures) + _clip(candidate.example, room, keep=name)


def _clip(text: str, room: int, keep: str = "") -> str:
    """Shorten a text to `room` characters, around the first `keep` in it."""
    text = printable(text)
    if len(text) > room and (start := text.find(keep) - (room - len(keep)) // 2) > 0:
        text = "…" + text[min(start, len(text) - room + 1) :]
    return text if len(text) <= room else text[: room - 1] + "…"
