"""The peers: spaCy's `ner` trained on our data, and the teacher. Both are cached."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_kcrf.examples import labelled_docs, split_reviews
from spacy_kcrf.records import Review
from spacy_kcrf.tokenizer import TOKENIZER

from .cer import Data

VECTORS = "en_core_web_md"


def trained_ner(
    data: Data, name: str, *, vectors: bool = False, taught: Sequence[Review] = ()
) -> Language:
    """spaCy's own config for `ner`, with our tokenizer and a 10% dev set."""
    folder = data.cache / name
    if not (folder / "done").exists():
        folder.mkdir(exist_ok=True)
        train, dev = split_reviews(data.train, 0.1)
        for part, reviews in (("train", [*train, *taught]), ("dev", dev)):
            DocBin(docs=labelled_docs(data.parser, reviews)).to_disk(
                folder / f"{part}.spacy"
            )
        config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
        config["nlp"].update(TOKENIZER)
        config["paths"].update(
            train=str(folder / "train.spacy"), dev=str(folder / "dev.spacy")
        )
        config["training"]["max_epochs"] = 3 if taught else 15
        config["training"]["patience"] = 0
        if vectors:
            config["paths"]["vectors"] = VECTORS
            config["components"]["tok2vec"]["model"]["embed"][
                "include_static_vectors"
            ] = True
        config.to_disk(folder / "config.cfg")
        command = ["-m", "spacy", "train", folder / "config.cfg", "-o", folder]
        subprocess.run([sys.executable, *command], check=True, stdout=sys.stderr)
        (folder / "done").touch()
    return spacy.load(folder / "model-best")


def teacher_labels(teacher: Path, reviews: Sequence[Review]) -> Iterator[Review]:
    from spacy_kcrf.distill.teacher import Teacher

    return Teacher.from_disk(teacher).label(reviews)
