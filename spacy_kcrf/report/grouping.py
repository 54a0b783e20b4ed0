"""Deciding which of the names in a corpus are one device."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..files.spreadsheet import read_rows
from .names import Name, Reading, read_name
from .vocabulary import PIECE, glue, vocabulary

# The share of the mentions that state a part which decides it for the others.
MAJORITY = {"brand": 0.8, "line": 0.8, "kind": 0.5}
COMMON_SPELLING = 0.25  # of the most frequent spelling's count


class Device(NamedTuple):
    """A row of the report. A generic one is a noun such as "phone"."""

    name: str
    generic: bool


def group_names(
    counts: Mapping[str, int], aliases: Mapping[str, str] | None = None
) -> dict[str, Device]:
    """Give each name its device, from how often each name is mentioned.

    A name that leaves out the brand, line or kind ("S4") joins the fuller name
    that clearly leads among these counts ("Samsung Galaxy S4"), or else stays apart.
    `aliases` maps names to devices, and overrides that.
    """
    chosen = {_spelling(name): device for name, device in (aliases or {}).items()}
    free = {name: n for name, n in counts.items() if _spelling(name) not in chosen}
    readings = {name: read_name(name) for name in (*free, *chosen.values())}
    proper = _proper_names(readings, free)
    completed = _complete(readings, free, proper)
    groups: dict[Name, Counter[str]] = defaultdict(Counter)
    for name, count in free.items():
        groups[completed[name]][name] = count

    generic = {
        text: not (text in proper or reading.is_known)
        for text, reading in readings.items()
    }
    targets = {title: Device(title, generic[title]) for title in chosen.values()}
    claims = _claims(chosen, completed)
    devices = {}
    for key, spellings in groups.items():
        is_generic = all(generic[name] for name in spellings)
        device = Device(_title(spellings, readings, is_generic), is_generic)
        device = targets[claims[key]] if key in claims else device
        devices.update(dict.fromkeys(spellings, device))
    titles = {_spelling(title): device for title, device in targets.items()}
    for name in counts:
        spelling = _spelling(name)
        if spelling in chosen:
            devices[name] = targets[chosen[spelling]]
        elif spelling in titles:
            devices[name] = titles[spelling]
    return devices


def read_aliases(path: Path | str) -> dict[str, str]:
    """Read a table with the columns `name` and `device`."""
    aliases: dict[str, str] = {}
    seen: dict[str, tuple[int, str]] = {}
    titles: dict[str, str] = {}
    for line, row in read_rows(Path(path), ["name", "device"]):
        name, device = row["name"].strip(), row["device"].strip()
        if not name or not device:
            raise InputError(f"{path}, line {line}: give both a name and its device.")
        device = titles.setdefault(_spelling(device), device)
        first_line, first = seen.setdefault(_spelling(name), (line, device))
        if first != device:
            raise InputError(
                f'{path}, line {line}: "{name}" is "{device}" here, and "{first}" on '
                f"line {first_line}. Keep one of them."
            )
        aliases[name] = device
    return aliases


def _spelling(name: str) -> str:
    """A name with case, spacing and punctuation set aside, and nothing else."""
    name = html.unescape(name).casefold()
    return glue(PIECE.findall(name.replace("+", " plus "))) or name


def _claims(
    chosen: Mapping[str, str], completed: Mapping[str, Name]
) -> dict[Name, str]:
    """The groups that take the title of a user's device.

    Not one that two devices claim, or from which a name mapped to itself is split.
    """
    claims = defaultdict(set)
    for spelling, title in chosen.items():
        if spelling != _spelling(title):
            claims[completed[title]].add(title)
    return {key: titles.pop() for key, titles in claims.items() if len(titles) == 1}


def _complete(
    readings: Mapping[str, Reading], counts: Mapping[str, int], proper: set[str]
) -> dict[str, Name]:
    """Fill in the parts that each name leaves out, one part at a time."""
    names = {text: reading.name for text, reading in readings.items()}
    for part in MAJORITY:
        stated: dict[Name, Counter[str]] = defaultdict(Counter)
        for text, name in names.items():
            if (value := getattr(name, part)) is not None:
                for shorter in _shortenings(name, part):
                    stated[shorter][value] += counts.get(text, 1)
        for text, name in names.items():
            votes = stated.get(name._replace(kind=None))
            if votes and _may_complete(name, part, readings[text], text in proper):
                ((value, count),) = votes.most_common(1)
                if count > MAJORITY[part] * votes.total():
                    names[text] = name._replace(**{part: value})
        if part == "line":
            names = {
                t: name._replace(line=name.line or "") for t, name in names.items()
            }
    return names


def _shortenings(name: Name, part: str) -> set[Name]:
    """How someone might write this name who leaves out `part`."""
    name = name._replace(kind=None)
    if part == "brand":
        return {name._replace(brand=None), name._replace(brand=None, line=None)}
    if part == "line":  # "S2" is never short for "Tab S2"
        return set() if name.line in vocabulary().shared else {name._replace(line=None)}
    return {name}


def _may_complete(name: Name, part: str, reading: Reading, is_proper: bool) -> bool:
    if getattr(name, part) is not None or not (name.model or name.line):
        return False
    is_numbered_model = bool(name.brand and re.search(r"\d", name.model))
    if is_numbered_model or part == "line":
        return is_numbered_model
    # A "board" is no "Yamaha board", and a "baby" no "baby monitor".
    return is_proper and (reading.stands_alone or bool(name.brand or name.line))


def _proper_names(
    readings: Mapping[str, Reading], counts: Mapping[str, int]
) -> set[str]:
    """The names with a known line, or whose model mostly has a capital or a code."""
    lead: Counter[str] = Counter()
    for text, reading in readings.items():
        weight = counts.get(text, 1)
        lead[reading.name.model] += weight if reading.is_marked else -weight
    return {
        text
        for text, reading in readings.items()
        if reading.name.line is not None
        or (reading.name.model and lead[reading.name.model] > 0)
    }


def _title(
    spellings: Counter[str], readings: Mapping[str, Reading], generic: bool
) -> str:
    """The fullest of the common spellings; for a generic noun, the most frequent."""
    least = COMMON_SPELLING * max(spellings.values())

    def merit(text: str) -> tuple[object, ...]:
        usual = spellings[text], -len(text), text
        if generic:
            return usual
        is_common = spellings[text] >= least
        return is_common, readings[text].detail, not text.islower(), *usual

    title = " ".join(html.unescape(max(spellings, key=merit)).split())
    return title.strip(" .,;:/-") or title
