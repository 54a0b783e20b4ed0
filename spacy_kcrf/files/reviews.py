"""The one reader of reviews, whatever their format."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..records import Review
from . import tables
from .columns import Columns, Layout, find_layout, require_columns
from .json_records import JSON_SUFFIXES, Record, is_json, json_records
from .sources import (
    STANDARD_INPUT,
    SURROGATE,
    Notify,
    Source,
    file_stem,
    format_suffix,
    ignore,
    input_files,
    open_source,
)

__all__ = ["Columns", "check_length", "read_reviews", "review_files"]

REVIEW_SUFFIXES = (
    *tables.DELIMITED_SUFFIXES,
    *JSON_SUFFIXES,
    ".xlsx",
    ".parquet",
    ".txt",
)
COLUMNS_WITHIN = 100  # records, since JSON leaves out empty fields
USUAL_COLUMNS = Columns()

Records = Iterator[tuple[int | str, Record]]


def review_files(folder: Path, *, notify: Notify = ignore) -> list[Path]:
    """The files of reviews in a folder and its subfolders, sorted."""
    return input_files(folder, REVIEW_SUFFIXES, notify)


def read_reviews(
    path: Path | str,
    *,
    columns: Columns = USUAL_COLUMNS,
    notify: Notify = ignore,
    within: Path | None = None,
) -> Iterator[Review]:
    """Yield a review for each row of a file, a folder, or "-" for standard input.

    A row with no text gives a review with an empty text. A missing id becomes
    "FILE:N". To read a folder file by file, pass it as `within`: FILE is then the
    path below it, so equal names in two subfolders stay apart.
    """
    path = Path(path)
    for file in review_files(path, notify=notify):
        with open_source(file) as source:
            builder = ReviewBuilder(source, file, within or path, columns)
            for place, record in builder.checked(_records(source, columns, notify)):
                yield builder.build(place, record)
            builder.summarise(notify)


def check_length(review: Review, max_length: int) -> None:
    if len(review.text) > max_length:
        raise InputError(
            f"Review {review.id} has {len(review.text):,} characters, and the limit "
            f"is {max_length:,}. Raise --max-length (or nlp.max_length in Python)."
        )


class ReviewBuilder:
    """Turns one file's records into reviews, and counts what it had to mend."""

    def __init__(self, source: Source, file: Path, root: Path, columns: Columns):
        self.source = source
        self.columns = columns
        self.category = file_stem(file)
        below = file.relative_to(root) if root in file.parents else Path(file.name)
        self.id_prefix = "stdin" if file == STANDARD_INPUT else below.as_posix()
        self.count = self.empty = self.mended = 0
        self.layout = lru_cache(maxsize=1024)(self._find_layout)

    def checked(self, records: Records) -> Records:
        """Pass the records on, once the first ones have shown the needed columns."""
        head, names = [], {}
        for place, record in islice(records, COLUMNS_WITHIN):
            head.append((place, record))
            names.update(dict.fromkeys(_flatten(record)))
            layout = self.layout(tuple(names))
            if layout.text and all(map(_is_found, self.columns, layout)):
                break
        if head:
            require_columns(names, self.columns, self.source.name)
        return chain(head, records)

    def build(self, place: int | str, record: Record) -> Review:
        record = _flatten(record)
        text, id_, product, category = (
            None if name is None else record[name]
            for name in self.layout(tuple(record))
        )
        if isinstance(text, dict | list):
            raise self.source.error(
                place, "the text is not a string. Choose a column with --text-column."
            )
        self.count += 1
        text = self._string(text)
        self.empty += not text.strip()
        if type(id_) is not int:
            id_ = self._string(id_).strip() or f"{self.id_prefix}:{self.count}"
        return Review(
            id_,
            text,
            product=self._string(product).strip() or None,
            category=self._string(category).strip() or self.category,
        )

    def summarise(self, notify: Notify) -> None:
        name = self.source.name
        if not self.count:
            notify(f"{name} holds no reviews.")
        if self.empty:
            notify(f"{name}: {self.empty:,} of {self.count:,} rows have no text.")
        if self.mended:
            notify(
                f"{name}: {self.mended:,} broken character(s), such as half an "
                "emoji, were replaced by U+FFFD."
            )

    def _find_layout(self, names: tuple[str, ...]) -> Layout:
        return find_layout(names, self.columns, self.source.name)

    def _string(self, value: Any) -> str:
        if value is None or value != value:  # pandas writes NaN for an empty cell
            return ""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        text = value.decode() if isinstance(value, bytes) else str(value)
        if not text.isascii():
            text, count = SURROGATE.subn("\ufffd", text)
            self.mended += count
        return text


def _is_found(given: str | None, found: str | None) -> bool:
    return found is not None or given is None


def _flatten(record: Record) -> Record:
    """Name the fields of a nested object as columns: "review.text"."""
    if dict not in map(type, record.values()):
        return record
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{key}": v for key, v in _flatten(value).items()})
        else:
            flat[name] = value
    return flat


def _records(source: Source, columns: Columns, notify: Notify) -> Records:
    keys = columns.text_keys()
    if source.suffix == ".parquet" or source.starts_with(b"PAR1"):
        return _parquet_records(source)
    if tables.is_workbook(source):
        return tables.workbook_rows(source, keys, notify)
    text = source.text(notify)
    if is_json(text):
        return json_records(text)
    if tables.is_delimited(text, keys):
        return tables.delimited_rows(text, keys)
    if source.suffix != ".txt":
        notify(f"{source.name} was read as plain text, with a review on each line.")
    return (
        (number, {"text": line.rstrip("\r\n")})
        for number, line in enumerate(text.lines(), 1)
        if line.strip()
    )


def _parquet_records(source: Source) -> Records:
    arrow = tables.import_extra("pyarrow", source)
    parquet = tables.import_extra("pyarrow.parquet", source)
    try:
        file = parquet.ParquetFile(source.file, buffer_size=1 << 20)
        batches = file.iter_batches(batch_size=1000, use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield f"row {number}", record
    except (arrow.ArrowException, OSError) as error:
        raise InputError(
            f"{source.name} is not a readable Parquet file ({error}). Export it again."
        ) from None


def refuse_overwriting(output: Path, source: Path) -> None:
    """Refuse an output that is the input, or that a folder of inputs would read."""
    if source == STANDARD_INPUT or not source.exists():
        return
    if output.exists() and output.samefile(source):
        raise InputError(f"{output} is also an input. Choose another output path.")
    inside = source.resolve() in output.resolve().parents
    if inside and format_suffix(output) in REVIEW_SUFFIXES:
        raise InputError(
            f"{output} is inside the input folder {source}, where it would be read "
            "as reviews. Choose a path outside it."
        )
