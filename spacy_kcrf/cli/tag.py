"""`tag`: a line of JSON for each review, with its mentions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from ..records import Review
from . import options
from .console import progress, say


def tag(
    reviews: options.Reviews,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .jsonl file. Without it, standard output."),
    ] = None,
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
    """Find the mentions in each review. Over a folder, a stopped run resumes."""
    from ..files.atomic import text_output
    from ..files.resumable import write_folder_output
    from ..files.reviews import Columns, read_reviews, review_files
    from ..parallel import Workers
    from ..streaming import LinesJob, ReviewTagger, batches

    if output:
        options.check_json_lines_output(output, reviews)
    files = review_files(reviews, notify=say)
    columns = Columns(text_column, id_column, product_column)
    tagger = ReviewTagger.load(
        model, fast=fast, threshold=threshold, max_length=max_length, notify=say
    )

    def read(file: Path) -> Iterator[list[Review] | None]:
        stream = read_reviews(file, columns=columns, notify=say, within=reviews)
        yield from batches(progress(stream, f"Tagging {file.name}"))
        yield None

    def tag_files(chosen: list[Path]) -> Iterator[tuple[Path, str | None]]:
        work = ((file, batch) for file in chosen for batch in read(file))
        return Workers(workers, scheduler).map(LinesJob(tagger), work)

    if output and reviews.is_dir():
        settings = repr((tagger.fingerprint(), columns, reviews.resolve()))
        write_folder_output(files, output, settings, tag_files, say)
    else:
        with text_output(output) as stream:
            stream.writelines(lines for _, lines in tag_files(files) if lines)
    if output:
        say(f"Wrote {output}.")
