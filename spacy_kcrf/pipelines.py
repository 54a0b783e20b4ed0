"""Loading the spaCy pipelines that commands run, and finding pipes in them."""

import pickle
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .errors import PipelineError
from .tokenizer import TOKENIZER

DEFAULT_PARSER = "en_core_web_sm"
# spaCy's factories, and ours, that a parse does not depend on.
UNUSED_FACTORIES = frozenset(
    [
        "attribute_ruler",
        "beam_ner",
        "entity_linker",
        "entity_ruler",
        "kcrf_tagger",
        "lemmatizer",
        "ner",
        "senter",
        "set_expander",
        "span_finder",
        "span_ruler",
        "spancat",
        "spancat_singlelabel",
        "textcat",
        "textcat_multilabel",
        "trainable_lemmatizer",
    ]
)
MAX_NEW_STRINGS = 200_000


def pipe_factories(name: str) -> dict[str, str]:
    """Return the factory of each pipe of a saved or installed pipeline, unloaded."""
    if spacy.util.is_package(name):
        configs = list(spacy.util.get_package_path(name).glob("*/config.cfg"))
    else:
        configs = list(Path(name).glob("config.cfg"))
    if not configs:
        raise PipelineError(
            f"{name} is neither a saved pipeline's folder nor an installed pipeline. "
            f"For one of spaCy's own, run: python -m spacy download {name}"
        )
    config = spacy.util.load_config(configs[0])
    return {
        pipe: config["components"][pipe]["factory"]
        for pipe in config["nlp"]["pipeline"]
    }


def load_pipeline(
    name: str, *, exclude: Collection[str] = (), **config: Any
) -> Language:
    """Load a saved or installed pipeline as it is."""
    pipe_factories(name)
    return spacy.load(name, exclude=list(exclude), config=config)


def load_parser(
    name: str = DEFAULT_PARSER, *, exclude: Collection[str] = ()
) -> Language:
    """Load a stock pipeline and give it the tokenizer for reviews."""
    return load_pipeline(name, exclude=[*exclude, "tokenizer"], nlp=TOKENIZER)


def blank_pipeline(lang: str = "en") -> Language:
    return spacy.blank(lang, config={"nlp": TOKENIZER})


def is_parser(nlp: Language, name: str) -> bool:
    return "token.dep" in nlp.get_pipe_meta(name).assigns


def parsing_pipes(nlp: Language, before: str | None = None) -> list[Any]:
    """The pipes that a parse takes, even disabled ones, as under `spacy train`."""
    names = nlp.component_names
    names = names[: names.index(before)] if before in names else names
    if not any(is_parser(nlp, name) for name in names):
        return []
    used = [n for n in names if nlp.get_pipe_meta(n).factory not in UNUSED_FACTORIES]
    return [nlp.get_pipe(name) for name in used]


class Renewed:
    """A pipeline that is loaded anew whenever its store of strings has grown large."""

    def __init__(
        self, load: Callable[[], Language], loaded: Language | None = None
    ) -> None:
        self._load = load
        self._nlp = loaded
        self._limit = MAX_NEW_STRINGS + (len(loaded.vocab.strings) if loaded else 0)

    def __call__(self) -> Language:
        if self._nlp is None or len(self._nlp.vocab.strings) > self._limit:
            self._nlp = self._load()
            self._limit = MAX_NEW_STRINGS + len(self._nlp.vocab.strings)
        return self._nlp

    def __reduce__(self) -> tuple[Any, ...]:
        # A cluster's workers may not have the files that `load` reads.
        return Renewed, (partial(pickle.loads, pickle.dumps(self())),)
