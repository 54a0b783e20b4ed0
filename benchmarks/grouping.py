"""How well the report groups the most frequent names in the memory card reviews.

    python -m benchmarks.grouping DATA_DIR

grouping.tsv holds the 200 names, how often each was mentioned, and its device. The
devices are model-labelled. A pair is two of the names; it is positive if both are one
device. The names are grouped on their own, and then among all that the bundled model
finds in these reviews, as in a report.
"""

import csv
from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import typer

from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.report import group_names
from spacy_kcrf.streaming import tag_reviews

LABELS = Path(__file__).with_suffix(".tsv")


def pairs(groups: Mapping[str, object]) -> set[tuple[str, str]]:
    return {
        (a, b) for a, b in combinations(sorted(groups), 2) if groups[a] == groups[b]
    }


def print_scores(
    method: str, gold: Mapping[str, str], groups: Mapping[str, object]
) -> None:
    expected, found = pairs(gold), pairs({name: groups[name] for name in gold})
    right = len(expected & found)
    print(f"| {method} | {right / len(found):.3f} | {right / len(expected):.3f} |")


def main(data_dir: Path) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    gold = {row["name"]: row["device"] for row in rows}
    counts = Counter({row["name"]: int(row["count"]) for row in rows})
    reviews = read_reviews(data_dir / "cer" / "reviews" / "memory_card.jsonl.gz")
    found = Counter(
        " ".join(review.text[mention.start : mention.end].split())
        for review in tag_reviews(reviews, fast=True)
        for mention in review.mentions
    )
    print(f"{len(gold)} names of {len(set(gold.values()))} devices")
    print("| grouping | precision | recall |\n| --- | --- | --- |")
    print_scores("by lower case alone", gold, {name: name.lower() for name in gold})
    print_scores("ours, on these names", gold, group_names(counts))
    print_scores(
        f"ours, among {len(found | counts):,}", gold, group_names(found | counts)
    )


if __name__ == "__main__":
    typer.run(main)
