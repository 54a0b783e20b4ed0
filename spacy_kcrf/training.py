"""Training inside a spaCy pipeline, where examples arrive with no parse."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .batching import Repeats, labelled_batches, run_pipes, unlabelled_batches
from .corpus import Batch
from .crf.tokens import DEP
from .errors import InputError, PipelineError
from .examples import gold_review
from .files.reviews import check_length, read_reviews
from .model import Model
from .parses import has_parse, missing_parse, refuse_later_parser
from .pipelines import parsing_pipes
from .recipe import Recipe
from .records import Review

ENOUGH_TO_JUDGE = 200  # tokens
MIN_RELATIONS = 4


def train_in_pipeline(
    nlp: Language,
    name: str,
    recipe: Recipe,
    examples: Sequence[Example],
    *,
    spans_key: str,
    unlabelled: Path | str | None,
) -> Model:
    if nlp.config["training"]["max_epochs"] == -1:
        raise PipelineError(
            f"With training.max_epochs = -1, spaCy shows {name} only 100 examples. "
            "Set it to 1."
        )
    pairs = [
        (gold_review(eg.reference, spans_key, number), eg)
        for number, eg in enumerate(examples, 1)
    ]
    pairs.sort(key=lambda pair: pair[0].category or "")
    reviews = [review for review, _ in pairs]
    labels = sorted({m.label for review in reviews for m in review.mentions})
    if not labels:
        raise InputError(
            f"None of the {len(examples):,} training examples has a labelled entity. "
            f"Mark some in doc.ents or doc.spans[{spans_key!r}]."
        )

    wants_parse = recipe.needs_parse or bool(recipe.parse_features)
    pipes = parsing_pipes(nlp, before=name) if wants_parse else []
    if wants_parse and not pipes:
        refuse_later_parser(nlp, name)
    docs = [_input_doc(nlp, eg, review, copy=bool(pipes)) for review, eg in pairs]
    parsed = wants_parse and (bool(pipes) or all(map(has_parse, docs)))
    if recipe.needs_parse and not parsed:
        raise missing_parse(name)
    # Popping lets each parsed Doc, with its tensor, go once it is packed.
    docs.reverse()
    stream = run_pipes(pipes, (docs.pop() for _ in reviews))
    batches = list(
        labelled_batches(stream, reviews, labels, parsed=parsed, notify=warnings.warn)
    )
    if parsed:
        _refuse_untrained_parser(batches)
    if unlabelled:
        batches += _read_unlabelled(nlp, unlabelled, reviews)
    return recipe.train(batches, labels, nlp.Defaults.stop_words)


def _input_doc(nlp: Language, example: Example, review: Review, *, copy: bool) -> Doc:
    doc = example.predicted
    if doc.text != review.text:
        return nlp.make_doc(review.text)
    if copy:
        return doc.copy()
    return (
        example.reference
        if has_parse(example.reference) and not has_parse(doc)
        else doc
    )


def _read_unlabelled(
    nlp: Language, path: Path | str, labelled: Sequence[Review]
) -> Iterator[Batch]:
    repeats = Repeats(review.text for review in labelled)
    reviews = (review for review in read_reviews(path) if repeats.is_new(review.text))

    def tokenize(review: Review) -> Doc:
        check_length(review, nlp.max_length)
        return nlp.make_doc(review.text)

    by_category = sorted(reviews, key=lambda review: review.category or "")
    for category, run in groupby(by_category, key=lambda review: review.category or ""):
        yield from unlabelled_batches(
            map(tokenize, run), parsed=False, category=category
        )


def _refuse_untrained_parser(batches: Sequence[Batch]) -> None:
    relations = np.concatenate(
        [b.tokens.values[b.tokens.codes[:, DEP]] for b in batches]
    )
    if len(relations) > ENOUGH_TO_JUDGE and len(np.unique(relations)) < MIN_RELATIONS:
        raise PipelineError(
            "The parser gives nearly every token the same relation, so it is "
            "untrained. Source and freeze a trained tok2vec, tagger and parser. In "
            "Python, call the tagger's `initialize`: `nlp.initialize` resets them."
        )
