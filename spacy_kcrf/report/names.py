"""Taking a device's name apart: brand, line, model and kind."""

import html
import re
from typing import NamedTuple

from .vocabulary import NAMING_ROLES, Word, glue, singular, vocabulary

LONGEST_NAME = 200  # characters; what follows cannot tell devices apart
SPECIFICATION = re.compile(
    r"(?i)\b(?:\d+ ?(?:gb|gigs?|tb|mp)|(?:32|64)[- ]?bits?|x64|(?:720|1080)p)\b"
)
INCHES = re.compile(
    r"""(?i)(?<![\d.])(\d+(?:\.\d+)?) ?(?:["”″]|''|-? ?in(?:ch|ches)?\b(?!-))"""
)
MEASURE = re.compile(r"(?i)\b[\d.]+ ?(?:mm|cm|ft|v|w|hz|ghz)\b")
CODE = re.compile(r"(?i)[a-z]-?\d|\d[a-z]")
NETWORK = re.compile(r"[2-5]g(lte)?")
CAPITALISED = re.compile(r"[^\W\d_]*[A-Z][^\W\d_]*")
ACCESSORIES = ("headphone", "headset", "microphone")  # "iPhone earbuds" are no iPhone
PLATFORM_MAKERS = ("apple", "google", "microsoft")


class Name(NamedTuple):
    """The parts of "Apple iPad mini 2 tablet": "mini2", apple, ipad and its kind.

    None is a part left unsaid. The line is "" where a series such as "Galaxy" shows
    that there is none.
    """

    model: str
    brand: str | None = None
    line: str | None = None
    kind: str | None = None


class Reading(NamedTuple):
    """A name's parts, and what its wording shows."""

    name: Name
    is_known: bool  # it holds a brand, line or platform
    is_marked: bool  # its model has a capital or a code, as proper names do
    stands_alone: bool  # its model means something with no brand: not "7" or "Pro"
    detail: int  # one each for a brand and a series, less spare and shortened words


def read_name(text: str) -> Reading:
    text = html.unescape(text[:LONGEST_NAME])
    plain, specifications = SPECIFICATION.subn(" ", text)
    sizes = vocabulary().words(" ".join(INCHES.findall(plain)))
    written = vocabulary().words(INCHES.sub(" ", plain))
    words, kinds = _split_kinds(_without_fillers(written))
    if _having(words, "series", "line"):
        name, model = _product(_lacking(words, "platform"), kinds, sizes)
    elif _having(words, "platform"):
        name, model = _platform(words, kinds), words
    else:
        name, model = _product(words, kinds, sizes)
    unmeasured = MEASURE.sub(" ", plain)
    capitalised = {singular(w.casefold()) for w in CAPITALISED.findall(unmeasured)}
    spare = len(written) - len(_lacking(words, "carrier")) + len(sizes) + specifications
    letters = re.sub(r"[\W_]", "", plain.casefold())
    spare += sum(
        w.text not in letters for w in _having(words, *NAMING_ROLES, "platform")
    )
    return Reading(
        name if any(name) else Name(" ".join(text.casefold().split())),
        is_known=bool(_having(words, "brand", "carrier", "series", "line", "platform")),
        is_marked=bool(CODE.search(unmeasured))
        or any(word.text in capitalised for word in _having(model, "other")),
        stands_alone=_stands_alone(model),
        detail=len({word.role for word in _having(words, "brand", "series")}) - spare,
    )


def _product(
    words: list[Word], kinds: list[Word], sizes: list[Word]
) -> tuple[Name, list[Word]]:
    lines, series = _having(words, "line"), _having(words, "series")
    makers = _having(words, "brand")
    owners = [Word(word.owner) for word in lines + series if word.owner]
    model = _lacking(words, "brand", "carrier", "series")
    makers = makers or owners[:1]
    if not makers and not (lines or _has_code(model)):  # a "Verizon S3" is an S3
        makers = _having(words, "carrier")
    brand = _joined(sorted(makers, key=lambda word: word.text))
    line = None
    if lines and any(word.text in ACCESSORIES for word in kinds):
        model, kinds = model + kinds, []
    if lines:  # what comes before it goes last: "mini iPad", "4th generation iPad"
        start = model.index(lines[0])
        line, model = lines[0].text, model[start + 1 :] + model[:start]
    elif series:  # "Inspiron 1520" needs its series, and "PowerShot S100" does not
        line = "" if _stands_alone(model) else series[-1].text
    elif not brand and _starts_with_brand(model):
        brand, model = model[0].text, model[1:]
    if model or line:
        model = model + sizes

    exact = _having(kinds, "kind")
    is_model = bool(lines) or any(map(_is_number, model))
    if is_model:
        kind = exact[0].owner if exact else None
    elif line is not None or (model and brand):
        kind = _joined(exact)
    elif makers and makers[0].owner and not exact:
        kind = makers[0].owner
    else:  # a "mobile device" is not always a mobile
        kind = _joined(kinds)
    return Name(glue([word.text for word in model]), brand, line, kind), model


def _platform(words: list[Word], kinds: list[Word]) -> Name:
    """An Android phone is not Android, nor an Android tablet: every word counts."""
    words = [word for word in words if word.text not in PLATFORM_MAKERS]
    parts = _lacking(words, "brand") + _having(words, "brand") + kinds
    return Name(glue([word.text for word in parts if word.role != "software"]))


def _having(words: list[Word], *roles: str) -> list[Word]:
    return [word for word in words if word.role in roles]


def _lacking(words: list[Word], *roles: str) -> list[Word]:
    return [word for word in words if word.role not in roles]


def _joined(words: list[Word]) -> str | None:
    return " ".join(dict.fromkeys(word.text for word in words)) or None


def _is_number(word: Word) -> bool:
    return word.text[:1].isdigit()


def _has_code(model: list[Word]) -> bool:
    return any(map(_is_number, model)) and _stands_alone(model)


def _without_fillers(words: list[Word]) -> list[Word]:
    kept = _lacking(words, "filler")
    # "A" is a letter of the model in "A6000".
    while len(kept) > 1 and kept[0].role == "leading" and not _is_number(kept[1]):
        kept = kept[1:]
    return kept or words


def _split_kinds(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """Take the nouns off the end: "Nikon D90" and "DSLR camera"."""
    end = len(words)
    while end and words[end - 1].role in ("kind", "vague", "software"):
        end -= 1
    name, kinds = words[:end], words[end:]
    for index, word in enumerate(name[:-1]):  # "tablet Galaxy Note"
        if word.role == "kind" and name[index + 1].role in NAMING_ROLES:
            return name[:index] + name[index + 1 :], [word, *kinds]
    return name, kinds


def _starts_with_brand(model: list[Word]) -> bool:
    """In "Zoom H4n", the unknown word before a model code is its brand."""
    code = "".join(word.text for word in model[1:])
    return (
        len(code) > 2
        and bool(CODE.search(code))
        and model[0].role == "other"
        and len(model[0].text) > 3
        and not _is_number(model[0])
        and all(len(word.text) < 4 or _is_number(word) for word in model[1:])
    )


def _stands_alone(model: list[Word]) -> bool:
    letters = [word for word in _lacking(model, "variant") if not _is_number(word)]
    if NETWORK.fullmatch(glue([word.text for word in model])):
        return False
    if any(map(_is_number, model)):
        return bool(letters)
    return any(len(word.text) > 2 for word in _lacking(letters, "plain"))
