"""Rows of delimited text and of Excel workbooks, keyed by their header."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from importlib import import_module
from itertools import chain, islice, repeat
from types import ModuleType
from typing import Any

from ..errors import InputError
from .columns import header_evidence
from .sources import MAX_RECORD_LENGTH, Notify, Source, Text

DELIMITED_SUFFIXES = (".csv", ".tsv")
DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # rows
QUOTED_SAMPLE = 200  # lines
QUOTED_CELL = re.compile(
    r'(?<![^\t\r\n])"(?:[^"]|"")*+(?:"(?![^\t\r\n])|(?<=[\r\n])\Z)'
)
ZIP_SIGNATURE = b"PK\x03\x04"
OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"

Row = tuple[int, list[str]]
Rows = Iterator[tuple[int, dict[str, str]]]


def import_extra(module: str, source: Source) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {source.name} needs {module.partition('.')[0]}. Install "
            "spacy-kcrf with its `tables` extra, or save the file as CSV."
        ) from None


def is_workbook(source: Source) -> bool:
    if source.starts_with(OLD_EXCEL_SIGNATURE):
        raise InputError(
            f"{source.name} is an old or password-protected Office file. "
            "Save it as plain .xlsx or as CSV."
        )
    return source.suffix == ".xlsx" or source.starts_with(ZIP_SIGNATURE)


def is_delimited(text: Text, keys: Collection[str]) -> bool:
    """Whether the file is a table by its name, or by a header with one of `keys`."""
    if text.source.suffix in DELIMITED_SUFFIXES:
        return True
    rows = _roughly_split(islice(text.lines(), HEADER_WITHIN))
    header = _find_header(rows, keys)
    if header is None:
        return False
    # In prose, "review" may stand between commas; the lines below do not match it.
    names = rows[header][1]
    below = [cells for _, cells in rows[header + 1 :] if any(cells)][:1]
    if len(names) == 1:
        return not any(any(cells) for _, cells in rows[:header])
    return all(len(name.split()) < 5 for name in names) and all(
        len(cells) > 1 for cells in below
    )


def delimited_rows(
    text: Text, keys: Collection[str], *, short_rows: bool = False
) -> Rows:
    """Yield (line, row) below the header, which is the row with one of `keys`."""
    from clevercsv import Detector

    head = list(islice(text.lines(), HEADER_WITHIN))
    rough = _roughly_split(head)
    skipped = _find_header(rough, keys)
    if skipped is None:
        skipped = _widest(rough)
    header = "".join(head[skipped : skipped + 1]).strip("\r\n")
    dialect = Detector().detect(header, delimiters=DELIMITERS) if header else None
    # With a single column, no character separates anything.
    delimiter = (dialect and dialect.delimiter) or "\x1f"
    quoted = delimiter != "\t" or _quotes_cells(islice(text.lines(), skipped, None))
    rows = _split(text, skipped, delimiter, quoted)
    return _keyed(rows, text.source, "line", short_rows)


def _quotes_cells(lines: Iterable[str]) -> bool:
    """Excel quotes cells in TSV, and doubles quotation marks. Other programs do not."""
    sample = "".join(islice((line for line in lines if '"' in line), QUOTED_SAMPLE))
    return '"' not in QUOTED_CELL.sub("", sample)


def _split(text: Text, skipped: int, delimiter: str, quoted: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))
    reader = csv.reader(
        islice(text.lines(), skipped, None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise text.source.error(
            line,
            f"this row is malformed ({error}). Close each quoted cell, and double "
            "the quotation marks inside it.",
        ) from None


def workbook_rows(source: Source, keys: Collection[str], notify: Notify) -> Rows:
    """Yield (row number, row) from the sheets whose header fits `keys` best."""
    openpyxl = import_extra("openpyxl", source)
    try:
        book = openpyxl.load_workbook(source.file, read_only=True, data_only=True)
        sheets = [
            _Sheet(sheet, keys)
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        ]
        sheets = [sheet for sheet in sheets if any(map(_width, sheet.head))]
        best = max((sheet.evidence for sheet in sheets), default=0)
        chosen = [sheet for sheet in sheets if sheet.evidence == best][
            : None if best else 1
        ]
        if len(sheets) > 1:
            titles = ", ".join(f'"{sheet.title}"' for sheet in chosen)
            notify(f"{source.name}: of its {len(sheets)} sheets, read {titles}.")
        for sheet in chosen:
            yield from _keyed(sheet.rows, source, "row")
    except InputError:
        raise
    except Exception as error:  # zip, XML and openpyxl share no base class
        raise InputError(
            f"{source.name} is not a readable .xlsx workbook ({error}). "
            "Save it again, or unpack it if it is a zip archive."
        ) from None


class _Sheet:
    def __init__(self, sheet: Any, keys: Collection[str]) -> None:
        sheet.reset_dimensions()  # some programs state a wrong size
        rows = enumerate(map(_as_text, sheet.iter_rows(values_only=True)), 1)
        self.title: str = sheet.title
        self.head = list(islice(rows, HEADER_WITHIN))
        header = _find_header(self.head, keys)
        self.evidence = (
            0 if header is None else header_evidence(self.head[header][1], keys)
        )
        self.rows = chain(
            self.head[_widest(self.head) if header is None else header :], rows
        )


def _as_text(values: Sequence[object]) -> list[str]:
    from openpyxl.utils.escape import unescape

    return ["" if value is None else unescape(str(value)) for value in values]


def _roughly_split(lines: Iterable[str]) -> list[Row]:
    return [
        (number, re.split(f"[{DELIMITERS}]", line.strip()[:100_000]))
        for number, line in enumerate(lines, 1)
    ]


def _find_header(rows: Sequence[Row], keys: Collection[str]) -> int | None:
    """The index of the row that is most surely the header, if any names a key.

    A weak name such as "review" may also be a title, or a value under a header.
    """
    best, header = (0, True), None
    for index, row in enumerate(rows):
        evidence = header_evidence(row[1], keys)
        is_wide = _width(row) > 1
        continues_table = index and is_wide and _width(rows[index - 1]) >= _width(row)
        if (evidence, is_wide) > best and not (evidence == 1 and continues_table):
            best, header = (evidence, is_wide), index
    return header


def _widest(rows: Sequence[Row]) -> int:
    """The likeliest header when no name is known: the first row of several cells."""
    widths = [min(_width(row), 2) for row in rows]
    return widths.index(max(widths)) if widths else 0


def _width(row: Row) -> int:
    return sum(bool(cell.strip(' "')) for cell in row[1])


def _keyed(
    rows: Iterator[Row], source: Source, unit: str, short_rows: bool = True
) -> Rows:
    _, header = next(rows, (0, []))
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column {position}"
        while name in names:
            name += "_"  # still the same column name, so that the doubt is raised
        names.append(name)
    for number, cells in rows:
        if cells == header or not any(map(str.strip, cells)):
            continue
        spills = any(map(str.strip, cells[len(names) :]))
        cut = len(cells) < len(names) and not short_rows
        if unit == "line" and (spills or cut):
            raise source.error(
                number,
                f"this row has {len(cells)} cell(s), and the header has {len(names)}. "
                "Put quotation marks around a cell that holds the separator or a "
                "line break.",
            )
        yield number, dict(zip(names, chain(cells, repeat("")), strict=False))
