"""`teach`: a fine-tuned transformer labels more reviews for the CRF to learn from."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import InputError
from ..records import Review
from . import options
from .console import progress, say

if TYPE_CHECKING:
    from ..distill.teacher import Teacher


def teach(
    labelled: options.Labelled,
    reviews: options.Reviews,
    output: Annotated[
        Path, Option("--output", "-o", help="A .jsonl file of your labels and its own.")
    ],
    encoder: Annotated[
        str, Option(help="A Hugging Face encoder, by name or folder.")
    ] = "FacebookAI/roberta-base",
    epochs: Annotated[int, Option(min=1, help="Passes over the labelled reviews.")] = 5,
    learn_rate: Annotated[float, Option(min=0, help="AdamW's peak rate.")] = 5e-5,
    seed: Annotated[int, Option(help="Seeds the fine-tuning.")] = 0,
    exclude: Annotated[
        list[Path] | None,
        Option(help="Reviews to keep out, such as a test set. Repeatable."),
    ] = None,
    save_teacher: Annotated[
        Path | None, Option(help="A folder to keep the fine-tuned encoder in.")
    ] = None,
    teacher: Annotated[
        Path | None,
        Option(
            exists=True,
            file_okay=False,
            help="A saved teacher, in place of fine-tuning.",
        ),
    ] = None,
    text_column: options.TextColumn = None,
) -> None:
    """Fine-tune a transformer on your labels, and let it label more reviews."""
    from ..batching import Repeats
    from ..files.atomic import text_output
    from ..files.labelled import read_labelled, review_line
    from ..files.reviews import Columns, read_reviews

    for source in (labelled, reviews, *(exclude or ())):
        options.check_json_lines_output(output, source)
    gold = list(read_labelled(labelled, notify=say))
    if not any(review.mentions for review in gold):
        raise InputError(f"{labelled} has no labelled entity to fine-tune on.")
    kept_out = (
        read_labelled(p) if p.suffix == ".spacy" else read_reviews(p)
        for p in exclude or ()
    )
    repeats = Repeats(review.text for review in chain(gold, *kept_out))
    stream = read_reviews(reviews, columns=Columns(text=text_column), notify=say)
    pool = [r for r in stream if r.text.strip() and repeats.is_new(r.text)]
    if not pool:
        raise InputError(f"{reviews} holds no review that is not labelled or excluded.")

    try:
        from ..distill.teacher import Teacher
    except ImportError:
        raise InputError(
            "teach needs torch and transformers. Install spacy-kcrf with its "
            "`distill` extra."
        ) from None
    with text_output(output) as file:
        model = (
            Teacher.from_disk(teacher)
            if teacher
            else _fine_tune(encoder, gold, epochs, learn_rate, seed, save_teacher)
        )
        for review in chain(gold, model.label(progress(pool, "Labelling"))):
            file.write(review_line(review, with_category=True) + "\n")
    say(f"Wrote {len(gold):,} labelled and {len(pool):,} taught reviews to {output}.")


def _fine_tune(
    encoder: str,
    gold: list[Review],
    epochs: int,
    learn_rate: float,
    seed: int,
    folder: Path | None,
) -> "Teacher":
    from contextlib import nullcontext

    from ..distill.teacher import MARKER, Teacher
    from ..files.atomic import atomic_folder

    with atomic_folder(folder, marker=MARKER) if folder else nullcontext() as draft:
        model = Teacher.from_encoder(encoder, gold, seed)
        model.fine_tune(
            gold,
            epochs=epochs,
            learn_rate=learn_rate,
            seed=seed,
            progress=lambda steps: progress(steps, "Fine-tuning", "steps"),
        )
        if draft:
            model.to_disk(draft)
    return model
