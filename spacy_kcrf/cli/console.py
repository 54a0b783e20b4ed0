"""Messages and progress bars. They go to standard error, beside the results."""

import sys
from collections.abc import Iterable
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
