"""`report`: from an export of reviews to what each product works and fails with."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import InputError
from . import options
from .console import progress, say

if TYPE_CHECKING:
    from ..report import Report

SHOWN = 5  # likely incompatibilities


def report(
    reviews: options.Reviews,
    outputs: Annotated[
        list[Path],
        Option("--output", "-o", help="An .html, .csv or .json file. May be repeated."),
    ],
    aliases: Annotated[
        Path | None, Option(help="A table of `name` and `device`, to group names by.")
    ] = None,
    title: Annotated[str, Option(help="The page's heading.")] = "Compatibility report",
    tagged: Annotated[
        bool,
        Option("--tagged", help="Use the input's own spans, as `tag` writes them."),
    ] = False,
    model: options.Model = None,
    fast: options.Fast = False,
    threshold: options.Threshold = None,
    max_length: options.MaxLength = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    product_column: options.ProductColumn = None,
    workers: options.WorkerCount = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Report what each product works with, and what it fails with."""
    from ..files.labelled import read_labelled
    from ..files.reviews import Columns, read_reviews, refuse_overwriting
    from ..parallel import Workers
    from ..report import Report, Tally, read_aliases
    from ..report.table import report_format
    from ..report.tally import TallyJob

    for output in outputs:
        report_format(output)
        for source in filter(None, (reviews, aliases)):
            refuse_overwriting(output, source)
    chosen = read_aliases(aliases) if aliases else None
    columns = Columns(text_column, id_column, product_column)
    if tagged:
        if model or fast or threshold is not None:
            raise InputError("--tagged runs no model. Drop it, or the model's options.")
        labelled = read_labelled(reviews, columns=columns, notify=say)
        tally = Tally.of(progress(labelled, "Counting"))
    else:
        from ..streaming import ReviewTagger, batches

        tagger = ReviewTagger.load(
            model, fast=fast, threshold=threshold, max_length=max_length, notify=say
        )
        stream = progress(read_reviews(reviews, columns=columns, notify=say), "Tagging")
        tally = Tally()
        for part in Workers(workers, scheduler).map(TallyJob(tagger), batches(stream)):
            tally.merge(part)
    if not tally.total:
        raise InputError("There is no review to report on, so nothing was written.")
    if tally.without_product:
        say(
            f"{tally.without_product:,} of {tally.total:,} reviews name no product. "
            "If a column does, choose it with --product-column."
        )
    result = Report.from_tally(tally, chosen)
    for output in outputs:
        result.write(output, title=title)
    _summarise(result)
    say(f"Wrote {', '.join(map(str, outputs))}.")


def _summarise(result: "Report") -> None:
    worst = [row for row in result.rows if row.likely_incompatible and not row.generic]
    say(
        f"Reviews: {sum(result.reviews.values()):,}. "
        f"Products: {len(result.reviews):,}. "
        f"Likely incompatibilities with named devices: {len(worst):,}."
    )
    for row in worst[:SHOWN]:
        # `repr` keeps a review's control characters away from the terminal.
        say(
            f"  {row.product[:60]!r} with {row.device!r}: "
            f"{row.fails:,} of {row.fails + row.works:,} fail"
        )
