"""The pipeline behind `--model`, or the bundled model behind its absence."""

from pathlib import Path

from spacy.language import Language
from spacy.util import is_package

from .errors import PipelineError
from .files.sources import Notify, ignore
from .pipelines import (
    DEFAULT_PARSER,
    UNUSED_FACTORIES,
    blank_pipeline,
    load_parser,
    load_pipeline,
    parsing_pipes,
    pipe_factories,
)
from .tagger import KcrfTagger

FACTORY = "kcrf_tagger"


def load_whole(name: Path | str | None, notify: Notify = ignore) -> Language:
    """Load every pipe, for a command that saves the pipeline again."""
    if name:
        _tagger_name(str(name), pipe_factories(str(name)))
        return load_pipeline(str(name))
    nlp = load_parser() if _has_parser(notify) else blank_pipeline()
    nlp.add_pipe(FACTORY)
    return nlp


def load_for_tagging(
    name: Path | str | None,
    *,
    fast: bool,
    with_tagger: bool = True,
    notify: Notify = ignore,
) -> Language:
    """Load the tokenizer, the tagger and, unless `fast`, what a parse takes."""
    if name:
        factories = pipe_factories(str(name))
        tagger = _tagger_name(str(name), factories)
        earlier = [] if fast else list(factories)[: list(factories).index(tagger)]
        needed = [pipe for pipe in earlier if factories[pipe] not in UNUSED_FACTORIES]
        unused = [p for p in factories if p not in needed + [tagger] * with_tagger]
        nlp = load_pipeline(str(name), exclude=unused + ["vocab"] * fast)
    elif not fast and _has_parser(notify):
        factories = pipe_factories(DEFAULT_PARSER)
        unused = [pipe for pipe in factories if factories[pipe] in UNUSED_FACTORIES]
        nlp = load_parser(exclude=unused)
    else:
        nlp = blank_pipeline()
    if with_tagger and not name:
        nlp.add_pipe(FACTORY)
    if not parsing_pipes(nlp):
        # Only a parser reads them.
        nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
    return nlp


def find_tagger(nlp: Language) -> KcrfTagger:
    return next(pipe for _, pipe in nlp.components if isinstance(pipe, KcrfTagger))


def _has_parser(notify: Notify) -> bool:
    if not is_package(DEFAULT_PARSER):
        notify(
            f"Using the parser-free model, since {DEFAULT_PARSER} is not installed "
            f"(python -m spacy download {DEFAULT_PARSER})."
        )
    return is_package(DEFAULT_PARSER)


def _tagger_name(name: str, factories: dict[str, str]) -> str:
    taggers = [pipe for pipe, factory in factories.items() if factory == FACTORY]
    if len(taggers) != 1:
        raise PipelineError(
            f"{name} has {len(taggers)} {FACTORY} pipes, and --model needs one. "
            "Give a pipeline from `spacy train` or `expand-knowledge`, or leave it out."
        )
    return taggers[0]
