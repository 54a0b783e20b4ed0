"""The `spacy-kcrf` command. Commands import spaCy only once they run."""

import gc
import sys

import typer

from ..errors import KcrfError
from . import convert, evaluate, knowledge, report, sets, tag, teach
from .console import say

app = typer.Typer(
    help="Find what products are used with, and grow lists of names.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    report.report,
    tag.tag,
    knowledge.expand_knowledge,
    knowledge.knowledge,
    convert.convert,
    evaluate.evaluate,
    teach.teach,
    sets.index,
    sets.expand_set,
):
    app.command()(command)


def main() -> None:
    # Importing spaCy and Numba makes many objects that live to the end, and the
    # collector would scan them again and again.
    gc.set_threshold(100_000)
    try:
        app(prog_name="spacy-kcrf")
    except (KcrfError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()
