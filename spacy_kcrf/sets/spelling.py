"""Which spellings are one name, and which texts can be names or labels."""

import re
import unicodedata
from collections.abc import Iterable

from ..errors import InputError

# "C++", "C#" and "USB 3.0" are not "C" and "USB 30".
IGNORED = re.compile(r"(?!(?<=\d)\.\d)[^\w+#]|_")


def squeeze(text: str) -> str:
    """Drop case, spaces and punctuation."""
    return IGNORED.sub("", unicodedata.normalize("NFKC", text).casefold())


def name_key(text: str) -> str:
    """What the spellings of a name share: "the iPad 2" and "ipad2" give "ipad2"."""
    words = text.split()
    if len(words) > 1 and words[0].lower() == "the":
        del words[0]
    return squeeze("".join(words))


def check_names(names: Iterable[str]) -> list[str]:
    if isinstance(names, str):
        raise InputError(
            f"Expected a list of names, not one string. Write [{names!r}]."
        )
    names = list(names)
    for name in names:
        if not isinstance(name, str) or not name_key(name):
            raise InputError(f"A name needs a letter or a digit, but got {name!r}.")
    return [" ".join(name.split()) for name in names]


def check_label(label: str) -> str:
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"A set needs a label, such as 'TABLET', but got {label!r}.")
    return label


def contradiction(name: str) -> InputError:
    return InputError(
        f"{name!r} is both a seed and a negative, or a seed of two classes. "
        "Give it once."
    )
