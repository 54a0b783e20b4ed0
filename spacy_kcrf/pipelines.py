"""Loading the spaCy pipelines that commands run."""

from collections.abc import Collection
from pathlib import Path

import spacy
from spacy.language import Language

from .errors import PipelineError
from .tokenizer import review_tokenizer

DEFAULT_PARSER = "en_core_web_sm"


def load_pipeline(name: str, *, exclude: Collection[str] = ()) -> Language:
    """Load a saved or installed pipeline as it is."""
    if not (spacy.util.is_package(name) or (Path(name) / "config.cfg").is_file()):
        raise PipelineError(
            f"{name} is neither a saved pipeline's folder nor an installed pipeline. "
            f"For one of spaCy's own, run: python -m spacy download {name}"
        )
    return spacy.load(name, exclude=list(exclude))


def load_parser(
    name: str = DEFAULT_PARSER, *, exclude: Collection[str] = ()
) -> Language:
    """Load a stock pipeline and give it the tokenizer for reviews."""
    nlp = load_pipeline(name, exclude=[*exclude, "tokenizer"])
    nlp.tokenizer = review_tokenizer(nlp)
    return nlp
