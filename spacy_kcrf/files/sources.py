"""Opening what a user points at: a file, gzipped or not, a pipe, or a folder."""

import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from ..errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

Notify = Callable[[str], None]

STANDARD_INPUT = Path("-")
MAX_RECORD_LENGTH = 32_000_000  # characters
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]  # strictest first
MAX_MESS = 0.2  # charset-normalizer's own limit
SAMPLE_BYTES = 1 << 16
SURROGATE = re.compile("[\ud800-\udfff]")


def ignore(message: str) -> None:
    """The default `notify`: only the command line prints."""


@dataclass(frozen=True)
class Source:
    """An open, seekable and uncompressed input."""

    name: str
    suffix: str
    file: IO[bytes]

    def error(self, place: int | str, problem: str) -> InputError:
        """An error at a line number, or at a place such as "row 3"."""
        where = f"line {place}" if isinstance(place, int) else place
        return InputError(f"{self.name}, {where}: {problem}")

    def too_long(self, line: int) -> InputError:
        return self.error(
            line,
            f"this record is longer than the limit of {MAX_RECORD_LENGTH:,} "
            "characters. Give each review a record of its own.",
        )

    def starts_with(self, signature: bytes) -> bool:
        self.file.seek(0)
        return self.file.read(len(signature)) == signature

    def text(self, notify: Notify) -> "Text":
        from charset_normalizer import from_bytes

        # The library's own ranking takes some valid UTF-8 for Windows-1252.
        matches = from_bytes(
            self._sample(),
            threshold=inf,
            cp_isolation=ENCODINGS,
            preemptive_behaviour=False,
        )
        match = min(matches, key=lambda m: ENCODINGS.index(m.encoding), default=None)
        if match is None or _is_garbled(match):
            raise InputError(
                f"{self.name} is not text in UTF-8, Windows-1252, or UTF-16 with a "
                "byte-order mark. Save it as UTF-8 CSV or JSON Lines."
            )
        if match.encoding == "cp1252":
            notify(f"{self.name} is not UTF-8, and was read as Windows-1252.")
        return Text(self, match.encoding)

    def _sample(self) -> bytes:
        """The first block that tells encodings apart, ending on a whole character."""
        self.file.seek(0)
        first = block = self.file.read(SAMPLE_BYTES)
        while block and block.isascii():
            block = self.file.read(SAMPLE_BYTES)
        sample = bytearray(block or first)
        while not sample[-2:].isascii() and (more := self.file.read(2)):
            sample += more
        return bytes(sample)


@dataclass(frozen=True)
class Text:
    """A source whose encoding is known. Each reading starts from the top."""

    source: Source
    encoding: str

    def lines(self) -> Iterator[str]:
        """Yield each line with its ending."""
        for number, line in enumerate(self.pieces(MAX_RECORD_LENGTH + 1), 1):
            if len(line) > MAX_RECORD_LENGTH:
                raise self.source.too_long(number)
            yield line

    def pieces(self, size: int) -> Iterator[str]:
        """Yield each line, in pieces if it has more than `size` characters."""
        self.source.file.seek(0)
        reader = io.TextIOWrapper(
            _Borrowed(self.source.file), self.encoding, "surrogateescape", newline=""
        )
        line, at_start = 1, True
        while piece := reader.readline(size):
            if not piece.isascii():
                if at_start:  # joined files have several marks
                    piece = piece.removeprefix("\ufeff")
                if SURROGATE.search(piece):
                    raise self.source.error(
                        line,
                        f"these bytes are not {self.encoding}, as the lines before "
                        "are. Save the whole file as UTF-8.",
                    )
            yield piece
            at_start = piece.endswith(("\n", "\r"))
            line += at_start


def _is_garbled(match: "CharsetMatch") -> bool:
    """Windows-1252 decodes almost any bytes; UTF-8 decodes UTF-16 with no BOM."""
    text = str(match)
    messy = match.encoding == "cp1252" and match.chaos > MAX_MESS
    return messy or text.count("\0") > 2 + len(text) / 3


class _Borrowed(io.BytesIO):
    """Lends a file to a text wrapper, which would close it when collected."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def read1(self, size: int | None = -1) -> bytes:
        return self.file.read(SAMPLE_BYTES)


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    name = "Standard input" if path == STANDARD_INPUT else str(path)
    with ExitStack() as stack:
        file: IO[bytes]
        if path == STANDARD_INPUT:
            file = sys.stdin.buffer
        elif path.exists():
            file = stack.enter_context(path.open("rb"))
        else:
            raise InputError(f"{path} does not exist.")
        if path == STANDARD_INPUT or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        source = Source(name, format_suffix(path), file)
        if source.starts_with(b"\x1f\x8b"):
            file.seek(0)
            unzipped = stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb"))
            source = Source(name, source.suffix, cast(IO[bytes], unzipped))
        try:
            yield source
        except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
            raise InputError(
                f"{name} is cut short or damaged ({error}). Export it again."
            ) from None


def format_suffix(path: Path) -> str:
    """Give ".csv" for "Cards.CSV.gz"."""
    return _without_gz(path).suffix.lower()


def file_stem(path: Path) -> str | None:
    """Give "Cards" for "Cards.CSV.gz"."""
    return None if path == STANDARD_INPUT else _without_gz(path).stem


def _without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def input_files(path: Path, suffixes: Collection[str], notify: Notify) -> list[Path]:
    """The path itself or, for a folder, the files under it with these suffixes."""
    if path == STANDARD_INPUT or not path.is_dir():
        return [path]
    # Spark's markers start with "_", and Excel's lock files with "~$".
    visible = sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and not file.name.startswith(("_SUCCESS", "~$"))
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    files = [file for file in visible if format_suffix(file) in suffixes]
    if not files:
        raise InputError(f"{path} holds no file ending in {', '.join(suffixes)}.")
    if others := [file for file in visible if format_suffix(file) not in suffixes]:
        notify(f"Left out {len(others):,} file(s) of other types, such as {others[0]}.")
    return files
