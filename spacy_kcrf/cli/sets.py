"""`index` and `expand-set`: grow lists of names from a few seeds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import InputError
from .console import progress, say
from .options import MaxLength, Reviews, Scheduler, TextColumn, WorkerCount
from .sets_output import Format, usual_format, write_results

if TYPE_CHECKING:
    from ..sets.index import SetIndex
    from ..sets.query import Method

Candidates = Annotated[
    str | None,
    Option(
        help="names (the default), proper-nouns, entities, kcrf, or a registered "
        "function."
    ),
]
Parser = Annotated[
    str | None,
    Option("--model", help="The pipeline that parses. Without it, en_core_web_sm."),
]
Code = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="A Python file that registers functions."),
]


def index(
    corpus: Reviews,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    candidates: Candidates = None,
    model: Parser = None,
    code: Code = None,
    text_column: TextColumn = None,
    max_length: MaxLength = None,
    workers: WorkerCount = 1,
    scheduler: Scheduler = None,
) -> None:
    """Index a corpus once, for `expand-set` to query many times."""
    from ..files.atomic import atomic_folder
    from ..sets.index import MARKER

    if code and scheduler:
        raise InputError(
            "A cluster's workers cannot import --code. Register the function in a "
            "package that is installed on each of them."
        )
    _import_code(code)
    # Entered first, so that an unusable path is refused before the long parse.
    with atomic_folder(output, marker=MARKER) as draft:
        built = _build(
            corpus, candidates, model, text_column, max_length, workers, scheduler
        )
        built.to_disk(draft)
    say(f"Indexed {len(built.names):,} names in {len(built.corpus):,} tokens: {output}")


def expand_set(
    source: Annotated[
        Path, Argument(help="An index, or a file or folder of texts to index first.")
    ],
    seed: Annotated[
        list[str] | None, Option(help="A known member. Repeat it for each.")
    ] = None,
    negatives: Annotated[
        list[str] | None, Option("--not", help="A name that is no member. Repeatable.")
    ] = None,
    label: Annotated[str, Option(help="The label of the --seed class.")] = "TERM",
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="LABEL=NAME", help="A seed of a class. Repeatable."),
    ] = None,
    method: Annotated[
        str,
        Option(
            help="ensemble, s-em, bayesian-sets, distr-sim, distr-sim-freq, or a "
            "registered function."
        ),
    ] = "ensemble",
    window: Annotated[
        int | None, Option(help="Words of context a side, for the paper's methods.")
    ] = None,
    top: Annotated[
        int | None, Option(min=1, help="Names a class. Without it, the likely members.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write.")
    ] = None,
    format: Annotated[
        Format | None,
        Option(
            help="Without it: csv for a .csv file, table in a terminal, else jsonl."
        ),
    ] = None,
    interactive: Annotated[
        bool, Option("--interactive", help="Accept or reject names one by one.")
    ] = False,
    answers: Annotated[
        Path | None, Option(help="A CSV file of accepted and rejected names.")
    ] = None,
    candidates: Candidates = None,
    model: Parser = None,
    code: Code = None,
    text_column: TextColumn = None,
    max_length: MaxLength = None,
) -> None:
    """Rank the names that belong with a few seeds."""
    from ..files.reviews import refuse_overwriting
    from ..sets.answers import Answers
    from ..sets.expansion import expand
    from ..sets.index import SetIndex, is_index
    from .sets_review import default_answers_file, review

    _import_code(code)
    rank = _choose_method(method, window)
    format = format or usual_format(output)
    given = Answers.from_names(_seeds(seed, label, classes), negatives or [])
    if interactive and not answers:
        answers = default_answers_file(given, output)
    known = Answers(given)
    if answers and (answers.exists() or not interactive):
        known = Answers(Answers.read(answers, label) | given)
    if not known.classes:
        raise InputError("Give some seeds, as in --seed iPad --seed 'Nexus 7'.")
    if output and answers and output.resolve() == answers.resolve():
        raise InputError("--output and --answers are the same file. Give two names.")
    for path in filter(None, [output, answers if interactive else None]):
        refuse_overwriting(path, source)

    if not is_index(source):
        built = _build(source, candidates, model, text_column, max_length)
    elif candidates or model:
        raise InputError(
            f"{source} is an index, so its candidates are chosen already. Give "
            "--candidates and --model to `spacy-kcrf index`."
        )
    else:
        built = SetIndex.from_disk(source)

    if interactive and answers:
        found = review(built, rank, known, given, answers)
    else:
        found = expand(
            built, rank, known.classes, negatives=known.rejected, top=top, notify=say
        )
    write_results(built, found, known.classes, output, format)


def _seeds(
    seeds: list[str] | None, label: str, classes: list[str] | None
) -> list[tuple[str, str]]:
    pairs = [(label, seed) for seed in seeds or []]
    for pair in classes or []:
        own_label, separator, seed = pair.partition("=")
        if not separator:
            raise InputError(f"--class takes LABEL=NAME, but got {pair!r}.")
        pairs.append((own_label.strip(), seed))
    return pairs


def _import_code(code: Path | None) -> None:
    if code:
        from spacy.util import import_file

        import_file("python_code", code)


def _choose_method(name: str, window: int | None) -> "Method":
    from dataclasses import replace

    from ..sets.choices import resolve
    from ..sets.methods import METHODS
    from ..sets.occurrences import WindowMethod

    method = resolve(name, METHODS)
    if window is None:
        return method
    if not isinstance(method, WindowMethod):
        raise InputError(
            f"--window is for the paper's methods. {name} has none to set."
        )
    return replace(method, window=window)


def _build(
    corpus: Path,
    candidates: str | None,
    model: str | None,
    text_column: str | None,
    max_length: int | None,
    workers: int = 1,
    scheduler: str | None = None,
) -> "SetIndex":
    from ..files.reviews import Columns, read_reviews
    from ..parallel import Workers
    from ..sets.parsing import index_reviews

    reviews = read_reviews(corpus, columns=Columns(text=text_column), notify=say)
    return index_reviews(
        progress(reviews, "Indexing"),
        candidates=candidates or "names",
        model=model,
        max_length=max_length,
        workers=Workers(workers, scheduler),
    )
