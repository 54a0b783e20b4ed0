"""`convert`: labelled reviews into training data for `spacy train`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import InputError
from .console import progress, say
from .options import Labelled, MaxLength


def convert(
    labelled: Labelled,
    output: Annotated[
        Path, Option("--output", "-o", help="The .spacy file to train on.")
    ],
    dev: Annotated[
        Path | None, Option(help="Split off a dev set, into this .spacy file.")
    ] = None,
    dev_share: Annotated[
        float, Option(help="The share of the texts that goes to --dev.")
    ] = 0.2,
    seed: Annotated[int, Option(help="Another seed gives another split.")] = 0,
    lang: Annotated[str, Option(help="The language's code in spaCy.")] = "en",
    max_length: MaxLength = None,
) -> None:
    """Turn labelled reviews into training data for `spacy train`."""
    from ..files.atomic import atomic_file
    from ..files.labelled import read_labelled

    paths = [output, dev] if dev else [output]
    _check_outputs(paths, labelled)
    if not 0 < dev_share < 1:
        raise InputError(f"--dev-share must be between 0 and 1, but is {dev_share}.")
    reviews = list(read_labelled(labelled, notify=say))
    if not any(review.mentions for review in reviews):
        raise InputError(
            f"{labelled} has no labelled entity, so there is nothing to learn. Give "
            'some reviews "spans": [{"start": ..., "end": ..., "label": ...}].'
        )

    import spacy
    from spacy.tokens import DocBin

    from ..examples import labelled_docs, split_reviews
    from ..tokenizer import review_tokenizer

    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise InputError(f"--lang {lang} cannot be loaded: {error}") from None
    nlp.tokenizer = review_tokenizer(nlp)
    nlp.max_length = max_length or nlp.max_length
    parts = split_reviews(reviews, dev_share, seed) if dev else (reviews,)
    destinations = [path for path, part in zip(paths, parts, strict=True) for _ in part]
    ordered = progress([review for part in parts for review in part], "Converting")
    bins = {path: DocBin() for path in paths}
    entities = dict.fromkeys(paths, 0)
    for path, doc in zip(destinations, labelled_docs(nlp, ordered, say), strict=True):
        bins[path].add(doc)
        entities[path] += len(doc.ents)
    with ExitStack() as drafts:  # a new train file must not meet an old dev file
        for path, docs in bins.items():
            docs.to_disk(drafts.enter_context(atomic_file(path)))
    for path, docs in bins.items():
        say(f"Wrote {len(docs):,} reviews with {entities[path]:,} entities to {path}.")


def _check_outputs(paths: list[Path], labelled: Path) -> None:
    from ..files.reviews import refuse_overwriting

    for path in paths:
        refuse_overwriting(path, labelled)
        if path.suffix != ".spacy":
            raise InputError(f"{path} must end in .spacy for `spacy train` to read it.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--output and --dev are the same file. Give two names.")
