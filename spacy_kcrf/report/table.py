"""The report's table: a row for each product and device, worst first."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.atomic import text_output
from ..files.spreadsheet import write_rows
from ..records import VERDICTS, Review
from .grouping import Device, group_names
from .tally import MAX_SENTENCES, Sentence, Tally

COLUMNS = ("product", "device", "generic", *VERDICTS, "risk", "likely_incompatible")
FORMATS = (".html", ".htm", ".csv", ".json")
PRECEDENCE = ("fails", "works", "unknown")  # within one review, for one device
IGNORED = "(ignore)"  # the alias of a name that is no device
Z = 1.96
BENEFIT_OF_DOUBT = 2  # reviews, assumed to say "works"
LIKELY_RISK = 0.1


def failure_risk(works: int, fails: int) -> float:
    """The lower end of the 95% Wilson interval for the share of failures.

    Most things work, so the share is f / (f + w + 2). 1 failure in 1 gives 0.06,
    2 in 2 give 0.15, and 30 in 40 give 0.56.
    """
    if not fails:
        return 0.0
    total = works + fails + BENEFIT_OF_DOUBT
    spread = Z * sqrt(fails * (total - fails) / total + Z**2 / 4)
    return (fails + Z**2 / 2 - spread) / (total + Z**2)


@dataclass(frozen=True)
class Row:
    """How many reviews of a product give each verdict on a device, and in what words.

    `names` are the spellings that were grouped, the most frequent first.
    """

    product: str
    device: str
    generic: bool
    works: int
    fails: int
    unknown: int
    names: list[str]
    sentences: dict[str, list[Sentence]]

    @property
    def risk(self) -> float:
        return round(failure_risk(self.works, self.fails), 4)

    @property
    def likely_incompatible(self) -> bool:
        """Failures are a third of the stated outcomes, and too many to be chance."""
        return 2 * self.fails >= self.works and self.risk >= LIKELY_RISK


@dataclass(frozen=True)
class Report:
    """The `rows`, likeliest incompatibility first, and each product's `reviews`."""

    rows: list[Row]
    reviews: dict[str, int]

    @classmethod
    def from_tally(
        cls, tally: Tally, aliases: Mapping[str, str] | None = None
    ) -> "Report":
        rows = _rows(tally, aliases)
        rows.sort(
            key=lambda row: (
                not row.likely_incompatible,
                -row.risk,
                -(row.works + row.fails + row.unknown),
                row.product,
                row.device,
            )
        )
        return cls(rows, dict(tally.reviews))

    def write(self, path: Path | str, *, title: str = "Compatibility report") -> None:
        """Write the page, or the table as CSV or JSON, as the suffix says."""
        path = Path(path)
        suffix = report_format(path)
        if suffix == ".csv":
            cells = ([getattr(row, name) for name in COLUMNS] for row in self.rows)
            write_rows(path, COLUMNS, cells)
            return
        with text_output(path) as file:
            if suffix == ".json":
                file.write(json.dumps(self.to_dict(), ensure_ascii=False) + "\n")
            else:
                from .page import render_page

                file.writelines(render_page(self, title))

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {
                **{name: getattr(row, name) for name in (*COLUMNS, "names")},
                "sentences": {
                    verdict: [sentence._asdict() for sentence in sentences]
                    for verdict, sentences in row.sentences.items()
                },
            }
            for row in self.rows
        ]
        return {"reviews": self.reviews, "rows": rows}


def build_report(
    reviews: Iterable[Review], *, aliases: Mapping[str, str] | None = None
) -> Report:
    """Count the mentions of tagged reviews. `aliases` maps names to devices."""
    return Report.from_tally(Tally.of(reviews), aliases)


def report_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path} must end in .html, .csv or .json.")
    return path.suffix.lower()


class _Counts:
    """A row while it is being counted."""

    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.names: Counter[str] = Counter()
        self.sentences: list[tuple[int, str, Sentence]] = []

    def row(self, product: str, device: Device) -> Row:
        sentences: dict[str, list[Sentence]] = {verdict: [] for verdict in VERDICTS}
        for _, verdict, sentence in sorted(self.sentences):
            if len(sentences[verdict]) < MAX_SENTENCES:
                sentences[verdict].append(sentence)
        works, fails, unknown = (self.verdicts[verdict] for verdict in VERDICTS)
        names = [name for name, _ in self.names.most_common()]
        return Row(product, *device, works, fails, unknown, names, sentences)


def _rows(tally: Tally, aliases: Mapping[str, str] | None) -> list[Row]:
    mentions: Counter[str] = Counter()
    for claims, count in tally.claims.items():
        for name, _ in claims.verdicts:
            mentions[name] += count
    devices = group_names(mentions, aliases)

    table: dict[tuple[str, Device], _Counts] = defaultdict(_Counts)
    for claims, count in tally.claims.items():
        decided = set()
        for index, (name, verdict) in sorted(
            enumerate(claims.verdicts), key=lambda claim: PRECEDENCE.index(claim[1][1])
        ):
            counts = table[claims.product, devices[name]]
            counts.names[name] += count
            if devices[name] not in decided:
                decided.add(devices[name])
                counts.verdicts[verdict] += count
                counts.sentences += [
                    (position, verdict, sentences[index])
                    for position, sentences in tally.examples[claims]
                ]
    return [
        counts.row(product, device)
        for (product, device), counts in table.items()
        if device.name.casefold() != IGNORED
    ]
