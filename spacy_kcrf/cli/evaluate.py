"""`evaluate`: scores on labelled reviews, and a file of the errors."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ..errors import InputError
from ..records import Mention, Review
from . import options
from .console import print_table, progress, say

if TYPE_CHECKING:
    from ..scoring import Scores

CONTEXT = 80  # characters to each side of an error
HEADER = (
    "category",
    "mentions",
    "exact P",
    "exact R",
    "exact F1",
    "paper P",
    "paper R",
    "paper F1",
)


def evaluate(
    labelled: options.Labelled,
    model: options.Model = None,
    errors: Annotated[
        Path, Option(help="The .jsonl file that lists each error.")
    ] = Path("kcrf-errors.jsonl"),
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .json file for the scores.")
    ] = None,
    fast: options.Fast = False,
    threshold: options.Threshold = None,
    max_length: options.MaxLength = None,
) -> None:
    """Score a model on labelled reviews, as `tag` would run it."""
    from ..files.atomic import text_output
    from ..files.labelled import read_labelled
    from ..files.reviews import refuse_overwriting
    from ..scoring import by_category, mean_row
    from ..streaming import ReviewTagger, batches

    options.check_json_lines_output(errors, labelled)
    if output:
        refuse_overwriting(output, labelled)
        if output.resolve() == errors.resolve():
            raise InputError("--output and --errors are the same file. Give two names.")
    gold = list(read_labelled(labelled, notify=say))
    tagger = ReviewTagger.load(
        model, fast=fast, threshold=threshold, max_length=max_length, notify=say
    )
    _check_labels(gold, tagger.model.scheme.labels, labelled)
    tagged = [r for batch in batches(progress(gold, "Tagging")) for r in tagger(batch)]
    categories, pooled = by_category(zip(gold, tagged, strict=True))
    mean = mean_row(categories.values())
    _print_scores(categories, pooled, mean)

    records = list(_error_records(gold, tagged))
    with text_output(errors) as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    say(f"Wrote {len(records):,} errors to {errors}.")
    if output:
        summary = {
            **mean,
            "verdict_f": pooled.verdict_f1(),
            "categories": {name: scores.row() for name, scores in categories.items()},
        }
        with text_output(output) as file:
            file.write(json.dumps(summary, indent=2) + "\n")


def _check_labels(gold: list[Review], known: tuple[str, ...], path: Path) -> None:
    labels = {mention.label for review in gold for mention in review.mentions}
    if not labels:
        raise InputError(
            f"{path} has no labelled entity, so there is nothing to score."
        )
    if labels.isdisjoint(known):
        raise InputError(
            f"{path} has the labels {', '.join(sorted(labels))}, but the model tags "
            f"{', '.join(known)}. Rename them, or give another --model."
        )


def _print_scores(
    categories: dict[str, "Scores"], pooled: "Scores", mean: dict[str, float]
) -> None:
    rows = [
        (name, s.exact.tp + s.exact.fn, *s.row().values())
        for name, s in categories.items()
    ]
    if len(rows) > 1:
        rows.append(("mean", pooled.exact.tp + pooled.exact.fn, *mean.values()))
    print_table(HEADER, rows)
    if verdicts := pooled.verdict_f1():
        scores = ", ".join(f"{name} {f1:.3f}" for name, f1 in verdicts.items())
        print(f"\nVerdict F1 on the exact matches: {scores}")


def _error_records(
    gold: list[Review], tagged: list[Review]
) -> Iterator[dict[str, Any]]:
    from ..scoring import mistakes

    for review, result in zip(gold, tagged, strict=True):
        for kind, true, found in mistakes(review, result.mentions):
            place = true or found
            assert place is not None
            yield {
                "id": review.id,
                "error": kind,
                "gold": _span(review, true),
                "predicted": _span(review, found),
                "context": review.text[
                    max(0, place.start - CONTEXT) : place.end + CONTEXT
                ],
            }


def _span(review: Review, mention: Mention | None) -> dict[str, Any] | None:
    if mention is None:
        return None
    return {"text": review.text[mention.start : mention.end], **mention._asdict()}
