"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
