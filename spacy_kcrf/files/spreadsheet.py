"""Small tables that people open, edit and save in a spreadsheet."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from . import tables
from .atomic import text_output
from .columns import column_key
from .sources import ignore, open_source

# A leading apostrophe is guarded too, so that reading can always take one off.
GUARDED = r"(?=[\s']*[=+\-@＝＋－＠]|'*[\t\r\n])"
NEEDS_GUARD = re.compile(f"^{GUARDED}")
HAS_GUARD = re.compile(f"^'{GUARDED}")


def write_rows(
    path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Write CSV atomically, or to standard output. No cell becomes a formula."""
    with text_output(path) as file:
        if path is not None:
            file.write("\ufeff")  # without it, Excel reads UTF-8 as Windows-1252
        # Quoted, a semicolon cannot start a cell where it is the list separator.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        csv.writer(file).writerow(header)
        for row in rows:
            writer.writerow(
                NEEDS_GUARD.sub("'", cell) if isinstance(cell, str) else cell
                for cell in row
            )


def read_rows(
    path: Path, required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line, row) from CSV, TSV or xlsx, with the headers in lower case.

    The header is the row that names the `required` columns. Cells are as they were
    given to `write_rows`; those that a short row leaves out are empty.
    """
    spellings = {column_key(name): name for name in required}
    with open_source(path) as source:
        if tables.is_workbook(source):
            rows = tables.workbook_rows(source, spellings, ignore)
        else:
            rows = tables.delimited_rows(
                source.text(ignore), spellings, short_rows=True
            )
        for line, cells in rows:
            row = {
                spellings.get(column_key(name), name.lower()): HAS_GUARD.sub("", cell)
                for name, cell in cells.items()
            }
            if missing := [name for name in required if name not in row]:
                raise InputError(
                    f"{source.name} has no column named {', '.join(missing)}. "
                    f"Its header must name: {', '.join(required)}."
                )
            yield line, row
