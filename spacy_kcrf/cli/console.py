"""Messages and progress bars. They go to standard error, beside the results."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def say(message: str) -> None:
    from tqdm import tqdm

    tqdm.write(message, file=sys.stderr)


def progress(
    items: Iterable[Item], doing: str, unit: str = "reviews"
) -> Iterable[Item]:
    """Show a bar while `items` are consumed, if standard error is a terminal."""
    from tqdm import tqdm

    return tqdm(items, desc=doing, unit=f" {unit}", disable=None, leave=False)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. A review's control characters become spaces."""
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    return "".join(character if character.isprintable() else " " for character in text)
