"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError

Reviews = Annotated[
    Path, Argument(help="A file or folder of reviews, or - for standard input.")
]
Labelled = Annotated[Path, Argument(help="A file or folder of labelled reviews.")]
Model = Annotated[
    str | None, Option(help="A saved pipeline. Without it, the bundled model.")
]
Fast = Annotated[bool, Option("--fast", help="Use no parser.")]
TextColumn = Annotated[str | None, Option(help="The column that holds the text.")]
IdColumn = Annotated[str | None, Option(help="The column that holds the id.")]
ProductColumn = Annotated[str | None, Option(help="The column that names the product.")]
WorkerCount = Annotated[int, Option("--workers", min=1, help="Processes to use.")]
Scheduler = Annotated[
    str | None, Option(help="The address of a Dask scheduler to run on.")
]
Threshold = Annotated[
    float | None,
    Option(min=0, max=1, help="Lower finds more mentions, higher makes fewer errors."),
]
MaxLength = Annotated[
    int | None, Option(min=1, help="The most characters that one review may have.")
]


def check_json_lines_output(output: Path, source: Path) -> None:
    """Refuse a bad output path before the long work starts."""
    from ..files.reviews import refuse_overwriting
    from ..files.sources import format_suffix

    if output.is_dir():
        raise InputError(f"{output} is a folder. Give the name of a .jsonl file.")
    if format_suffix(output) in (
        ".csv",
        ".tsv",
        ".xlsx",
        ".parquet",
        ".html",
        ".spacy",
    ):
        raise InputError(f"This output is JSON Lines, so end {output} in .jsonl.")
    refuse_overwriting(output, source)
