"""Methods and candidate finders chosen by name."""

from collections.abc import Mapping
from typing import TypeVar

from ..errors import InputError

Function = TypeVar("Function")


def resolve(choice: str | Function, built_in: Mapping[str, Function]) -> Function:
    """A function as it is, a built-in one, or one made by spaCy's `misc` registry."""
    if not isinstance(choice, str):
        return choice
    if choice in built_in:
        return built_in[choice]
    from spacy import registry

    from . import registered  # noqa: F401

    if choice not in registry.misc:
        raise InputError(
            f"{choice!r} is not one of {', '.join(built_in)}, nor the name of a "
            "function in spaCy's `misc` registry."
        )
    made: Function = registry.misc.get(choice)()
    return made
