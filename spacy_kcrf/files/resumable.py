"""One output from many input files, written so that a stopped run can go on."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from .atomic import text_output
from .sources import Notify

PART = ".part"


def write_folder_output(
    files: list[Path],
    output: Path,
    settings: str,
    process: Callable[[list[Path]], Iterator[tuple[Path, str | None]]],
    notify: Notify,
) -> None:
    """Keep each file's result in `OUTPUT.unfinished`, and join them at the end.

    `process` yields (file, some of its text), in order, and (file, None) once a
    file is done. A kept result counts only while its file and the `settings` are
    unchanged.
    """
    folder = output.with_name(f"{output.name}.unfinished")
    parts = {file: folder / _part_name(file, settings) for file in files}
    remaining = [file for file in files if not parts[file].exists()]
    if done := len(files) - len(remaining):
        notify(f"Resuming: {done:,} of {len(files):,} files are done.")
    with ExitStack() as writing:
        part = None
        for file, text in process(remaining):
            part = part or writing.enter_context(text_output(parts[file]))
            if text is None:
                writing.close()
                part = None
            else:
                part.write(text)
    with text_output(output) as joined:
        for path in parts.values():
            with path.open(encoding="utf-8", newline="") as kept:
                shutil.copyfileobj(kept, joined)
    for path in folder.glob(f"*{PART}"):
        path.unlink()
    for path in folder.glob(".partial-*"):
        shutil.rmtree(path)
    with suppress(OSError):  # it holds something that is not ours
        folder.rmdir()


def _part_name(file: Path, settings: str) -> str:
    stat = file.stat()
    identity = ascii(
        (settings, file.resolve(), file.name, stat.st_size, stat.st_mtime_ns)
    )
    return hashlib.sha256(identity.encode()).hexdigest()[:32] + PART
