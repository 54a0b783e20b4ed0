"""Outputs that appear whole or not at all."""

import gzip
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import InputError


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has succeeded."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():
        yield path  # a device or pipe, such as /dev/null, must not be replaced
        return
    path = path.resolve()
    with _scratch_beside(path) as scratch:
        draft = scratch / path.name
        yield draft
        _flush(draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


@contextmanager
def atomic_folder(path: Path, *, marker: str) -> Iterator[Path]:
    """Yield a scratch folder that replaces `path` once the block has succeeded.

    Only an empty folder, or an earlier output (it holds `marker`), is replaced.
    """
    if path.is_file() or (any(path.glob("*")) and not (path / marker).exists()):
        raise InputError(
            f"{path} exists and is not an earlier output (it has no {marker}). "
            "Choose another path, or remove it first."
        )
    path = path.resolve()
    with _scratch_beside(path) as scratch:
        draft = scratch / "new"
        draft.mkdir()
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        if path.exists():
            path.rename(scratch / "old")
        try:
            draft.rename(path)
        finally:
            if not path.exists() and (scratch / "old").exists():
                (scratch / "old").rename(path)


@contextmanager
def text_output(path: Path | None) -> Iterator[IO[str]]:
    """Open UTF-8 text for writing: standard output, or atomically, `.gz` gzipped."""
    if path is None:
        yield sys.stdout
        return
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with (
        atomic_file(path) as draft,
        opener(draft, "wt", encoding="utf-8", newline="") as file,
    ):
        yield file


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    # A rename is atomic only within one file system.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        yield Path(scratch)


def _flush(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())
