"""`expand-knowledge` and `knowledge`: grow, read and correct the knowledge base."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import InputError
from . import options
from .console import print_table, progress, say

if TYPE_CHECKING:
    from ..knowledge.base import KnowledgeBase, Pair
    from ..knowledge.method import Round
    from ..tagger import KcrfTagger

SHOWN = 12  # values of each type, after a round
PIPELINE_MARKER = "meta.json"


def expand_knowledge(
    reviews: options.Reviews,
    output: Annotated[Path, Option("--output", "-o", help="The pipeline to write.")],
    model: options.Model = None,
    max_length: options.MaxLength = None,
    text_column: options.TextColumn = None,
    workers: options.WorkerCount = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Learn one category's names and verbs from its unlabelled reviews."""
    from ..batching import Repeats
    from ..files.reviews import Columns, read_reviews
    from ..parallel import Workers
    from ..streaming import ReviewTagger, batches

    with _changed_copy(model, output, reviews) as tagger:
        reader = ReviewTagger.load(
            model,
            fast=not tagger.crf_model.expansion_needs_parse,
            max_length=max_length,
        )
        repeats = Repeats()
        stream = read_reviews(reviews, columns=Columns(text=text_column), notify=say)
        distinct = (r for r in progress(stream, "Reading") if repeats.is_new(r.text))
        parts = Workers(workers, scheduler).map(reader.read, batches(distinct))
        tagger.crf_model, rounds = tagger.crf_model.expanded(
            b for part in parts for b in part
        )
        for round_ in rounds:
            _report(round_, tagger.knowledge)
    say(
        f"Wrote {output}. To see what it learned: "
        f"spacy-kcrf knowledge --added --model {output}"
    )


def knowledge(
    model: options.Model = None,
    search: Annotated[str, Option(help="Only pairs that hold this text.")] = "",
    type_: Annotated[str, Option("--type", help="Only this type, such as WORD.")] = "",
    min_strength: Annotated[
        float, Option(min=0, max=1, help="Only pairs this strong.")
    ] = 0.0,
    added: Annotated[
        bool, Option("--added", help="Only what expansion or an edit added or changed.")
    ] = False,
    top: Annotated[int, Option(min=0, help="Pairs to list; 0 for all.")] = 40,
    export: Annotated[
        Path | None, Option(help="Write all the chosen pairs to a .csv file, to edit.")
    ] = None,
    load: Annotated[Path | None, Option(help="An edited export, to apply.")] = None,
    add_names: Annotated[
        Path | None,
        Option(help="Names to pin as entities, as `expand-set` writes them."),
    ] = None,
    label: Annotated[str | None, Option(help="The label for --add-names.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The pipeline that --load or --add-names writes."
        ),
    ] = None,
) -> None:
    """List the knowledge base, export it, or save a pipeline with your changes."""
    from ..knowledge.edits import Selection, export_pairs
    from ..loading import find_tagger, load_for_tagging

    selection = Selection(search, type_, min_strength, first_round=int(added))
    if load or add_names:
        if not output or export or selection != Selection():
            raise InputError(
                "--load and --add-names take -o DIR, and no filter or --export."
            )
        _apply(model, output, load, add_names, label)
        return
    if output:
        raise InputError(
            "-o is for --load and --add-names. To get a table, use --export FILE.csv."
        )
    base = find_tagger(load_for_tagging(model, fast=True)).knowledge
    if not export:
        _list(base, selection.of(base), top)
    elif export.suffix.lower() != ".csv":
        raise InputError(f"--export writes CSV, so {export} must end in .csv.")
    else:
        say(f"Wrote {export_pairs(base, selection, export):,} pairs to {export}.")


@contextmanager
def _changed_copy(
    model: str | None, output: Path, *inputs: Path | None
) -> Iterator["KcrfTagger"]:
    """Yield the tagger of `model`, and then save its whole pipeline as `output`."""
    from ..files.atomic import atomic_folder
    from ..loading import find_tagger, load_whole

    for path in filter(None, [model and Path(model), *inputs]):
        if Path(path).resolve().is_relative_to(output.resolve()):
            raise InputError(
                f"Writing {output} would replace {path}. Choose another folder."
            )
    with atomic_folder(output, marker=PIPELINE_MARKER) as draft:
        nlp = load_whole(model, say)
        yield find_tagger(nlp)
        nlp.to_disk(draft)


def _apply(
    model: str | None,
    output: Path,
    load: Path | None,
    names: Path | None,
    label: str | None,
) -> None:
    from ..files.reviews import read_reviews
    from ..knowledge.base import REMOVED
    from ..knowledge.edits import read_edits

    with _changed_copy(model, output, load, names) as tagger:
        pairs = read_edits(tagger.knowledge, tagger.labels, load) if load else []
        tagger.update_knowledge(pairs)
        if names:
            pairs += tagger.add_names((row.text for row in read_reviews(names)), label)
    removed = sum(pair.status == REMOVED for pair in pairs)
    say(f"Wrote {output}: {len(pairs) - removed:,} pairs set, {removed:,} removed.")


def _list(base: "KnowledgeBase", pairs: "list[Pair]", top: int) -> None:
    from ..knowledge.wording import meaning

    shown = pairs[: top or None]
    print_table(
        ("type", "meaning", "tag", "strength", "count", "round", "status", "example"),
        [
            (
                p.key[0],
                meaning(base.types, p),
                p.tag,
                p.strength,
                p.count,
                p.round,
                p.status,
                p.example,
            )
            for p in shown
        ],
    )
    say(f"Listed {len(shown):,} of {len(pairs):,} pairs. The base holds {len(base):,}.")


def _report(round_: "Round", base: "KnowledgeBase") -> None:
    from ..knowledge.edits import weight

    counts = f"added {len(round_.added):,} pairs"
    if round_.regraded:
        counts += f" and regraded {len(round_.regraded):,}"
    say(f"Round {round_.number}: {round_.note or counts}.")
    strong = [
        p for p in round_.added + round_.regraded if base.grade(p) == len(base.grades)
    ]
    for name in base.types.names:
        ranked = sorted(
            (p for p in strong if p.key[0] == name), key=weight, reverse=True
        )
        if values := list(dict.fromkeys(pair.value for pair in ranked))[:SHOWN]:
            say(f"  {name}: {', '.join(map(repr, values))}")
