"""The names that a user accepted or rejected, and the CSV file that keeps them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from ..errors import InputError
from ..files.spreadsheet import read_rows, write_rows
from .spelling import check_label, check_names, contradiction, name_key

HEADER = ("name", "member", "label")
MEANINGS = {
    "yes": True,
    "y": True,
    "true": True,
    "no": False,
    "n": False,
    "false": False,
}


class Answer(NamedTuple):
    name: str
    label: str | None  # None: a member of no class


class Answers(dict[str, Answer]):
    """By name key, in the order given."""

    @classmethod
    def from_names(
        cls, seeds: Iterable[tuple[str, str]], rejected: Iterable[str]
    ) -> Self:
        answers = cls()
        for label, name in [*seeds, *((None, name) for name in rejected)]:
            answers.add(name, label)
        return answers

    @classmethod
    def read(cls, path: Path, default_label: str) -> Self:
        answers = cls()
        for line, row in read_rows(path, HEADER[:2]):
            is_member = MEANINGS.get(row["member"].strip().lower())
            label = row.get("label", "").strip() or default_label
            try:
                if is_member is None:
                    raise InputError(
                        f"member must be yes or no, not {row['member']!r}."
                    )
                answers.add(row["name"], label if is_member else None)
            except InputError as error:
                raise InputError(f"{path}, line {line}: {error}") from None
        return answers

    def write(self, path: Path) -> None:
        rows = [
            (a.name, "yes" if a.label else "no", a.label or "") for a in self.values()
        ]
        write_rows(path, HEADER, rows)

    def add(self, name: str, label: str | None) -> None:
        (name,) = check_names([name])
        if label is not None:
            check_label(label)
        if self.setdefault(name_key(name), Answer(name, label)).label != label:
            raise contradiction(name)

    @property
    def classes(self) -> dict[str, list[str]]:
        """Labels that are spelled alike, as "TABLET" and "Tablet", are one class."""
        labels: dict[str, str] = {}
        classes: dict[str, list[str]] = {}
        for name, label in self.values():
            if label:
                label = labels.setdefault(name_key(label) or label, label)
                classes.setdefault(label, []).append(name)
        return classes

    @property
    def rejected(self) -> list[str]:
        return [name for name, label in self.values() if not label]
