"""Whether a Doc has a parse, and what to say when it should have."""

from spacy.language import Language
from spacy.tokens import Doc

from .errors import PipelineError
from .pipelines import is_parser


def has_parse(doc: Doc) -> bool:
    if not len(doc):
        return True
    first = doc[0]
    return bool(first.dep and (first.tag or first.pos))


def missing_parse(name: str) -> PipelineError:
    return PipelineError(
        f"{name} reads dependency arcs and tags, but a Doc has none. Put a tagger and "
        "a parser before it and keep them enabled, as in spacy.load('en_core_web_sm')"
        ".add_pipe('kcrf_tagger'), or train a model whose features need neither."
    )


def refuse_later_parser(nlp: Language, name: str) -> None:
    names = nlp.pipe_names
    for later in names[names.index(name) + 1 :] if name in names else ():
        if is_parser(nlp, later):
            raise PipelineError(
                f"{name} runs before {later}, so it sees no parse. Add it with "
                f"after={later!r}, or remove {later} to tag with no parser."
            )
