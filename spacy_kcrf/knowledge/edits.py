"""A user's changes to a knowledge base: from a spreadsheet, or a list of names."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from ..crf.lexicon import CONTENT, Lexicon, normal_form
from ..crf.tags import OUTSIDE
from ..errors import InputError, PipelineError
from ..files.spreadsheet import read_rows, write_rows
from .base import LEARNED, PINNED, REMOVED, KnowledgeBase, Pair
from .wording import meaning, pair_name, read_pair_name

HEADER = (
    "pair",
    "tag",
    "strength",
    "status",
    "meaning",
    "count",
    "round",
    "example",
    "selection",
)
STATUSES = (LEARNED, PINNED, REMOVED)
SAME_STRENGTH = 0.005  # a spreadsheet may save a number as it shows it


class Selection(NamedTuple):
    """Which pairs to show. An export records it, so a deleted row can be told."""

    search: str = ""
    type: str = ""
    min_strength: float = 0.0
    first_round: int = 0
    last_round: int | None = None

    def of(self, knowledge: KnowledgeBase) -> list[Pair]:
        """Return the pairs, with those that mark most entities first."""
        if self.type and self.type.upper() not in knowledge.types.names:
            raise InputError(
                f"There is no type {self.type!r}. "
                f"The types are {', '.join(knowledge.types.names)}."
            )
        pairs = [
            pair
            for pair in knowledge
            if self.search.lower() in " ".join((*pair.key[1:], pair.value)).lower()
            and self.type.upper() in ("", pair.key[0])
            and pair.strength >= self.min_strength
            and pair.round >= self.first_round
            and (self.last_round is None or pair.round <= self.last_round)
        ]
        return sorted(pairs, key=weight, reverse=True)

    @classmethod
    def parse(cls, text: str) -> "Selection":
        kinds = {"min_strength": float, "first_round": int, "last_round": int}
        try:
            fields = parse_qsl(text, keep_blank_values=True, strict_parsing=True)
            return cls(**{name: kinds.get(name, str)(value) for name, value in fields})
        except (TypeError, ValueError):
            raise InputError(
                "the `selection` cell was changed. Empty that column."
            ) from None


def weight(pair: Pair) -> tuple[bool, float]:
    """Orders pairs by how much they tell: strong ones, and then frequent ones."""
    return pair.tag != OUTSIDE, pair.strength**3 * pair.count


def export_pairs(
    knowledge: KnowledgeBase, selection: Selection, path: Path | None
) -> int:
    pairs = selection.of(knowledge)
    scope = urlencode(selection._replace(last_round=knowledge.last_round)._asdict())
    rows = (
        (
            pair_name(p),
            p.tag,
            p.strength,
            p.status,
            meaning(knowledge.types, p),
            p.count,
            p.round,
            p.example.replace("\0", " "),
            scope,
        )
        for p in pairs
    )
    write_rows(path, HEADER, rows)
    return len(pairs)


def read_edits(
    knowledge: KnowledgeBase, labels: Sequence[str], path: Path
) -> list[Pair]:
    """Return the pairs that a file adds, changes or, by a deleted row, removes."""
    listed: dict[tuple[tuple[str, ...], str], tuple[int, Pair]] = {}
    selections: dict[str, Selection] = {}
    for line, row in read_rows(path, ["pair"]):
        try:
            pair = _edited(knowledge, labels, row)
            first_line, earlier = listed.setdefault(pair[:2], (line, pair))
            if earlier != pair:
                raise InputError(f"line {first_line} gives the same pair other values.")
            if (scope := row.get("selection", "").strip()) and scope not in selections:
                selections[scope] = Selection.parse(scope)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    deleted = {
        pair._replace(status=REMOVED)
        for selection in selections.values()
        for pair in selection.of(knowledge)
        if pair[:2] not in listed
    }
    pairs = [*(pair for _, pair in listed.values()), *sorted(deleted, key=pair_name)]
    return [pair for pair in pairs if pair != knowledge.get(pair.key, pair.value)]


def name_pairs(
    knowledge: KnowledgeBase, lexicon: Lexicon, words: Iterable[str], label: str
) -> Iterator[Pair]:
    """Pin the words of some names. Numbers and stop words would mark too much."""
    texts = knowledge.types.templates.texts
    if "word[0]" not in texts:
        raise PipelineError(
            "This tagger has no knowledge type with the template word[0]."
        )
    key = (knowledge.types.names[texts.index("word[0]")],)
    for word in dict.fromkeys(map(normal_form, words)):
        known = knowledge.get(key, word)
        if (
            lexicon.role(word) == CONTENT
            and word != word.upper()
            and (not known or known.status == LEARNED)
        ):
            count = known.count if known else 0
            yield Pair(
                key,
                word,
                label,
                round=knowledge.last_round + 1,
                count=count,
                status=PINNED,
            )


def _edited(
    knowledge: KnowledgeBase, labels: Sequence[str], row: dict[str, str]
) -> Pair:
    key, value = read_pair_name(row["pair"])
    known = knowledge.get(key, value)
    if known is None:
        key, value = _as_the_tagger_reads(knowledge, key, value)
        known = knowledge.get(key, value)
    base = known or Pair(
        key, value, labels[0], round=knowledge.last_round + 1, status=PINNED
    )
    tag = _choice(row.get("tag", ""), (*labels, OUTSIDE), "tag") or base.tag
    status = _choice(row.get("status", ""), STATUSES, "status") or base.status
    cell = row.get("strength", "").strip()
    exported = bool(row.get("selection", "").strip())
    try:
        strength = (
            float(cell.replace(",", "."))
            if cell
            else base.strength
            if exported
            else 1.0
        )
    except ValueError:
        strength = -1
    if not 0 <= strength <= 1:
        raise InputError(f"the strength must be from 0 to 1, but is {cell!r:.20}.")
    if known and tag == base.tag and abs(strength - base.strength) <= SAME_STRENGTH:
        return base._replace(status=status)
    return base._replace(
        tag=tag, strength=strength, status=REMOVED if status == REMOVED else PINNED
    )


def _as_the_tagger_reads(
    knowledge: KnowledgeBase, key: tuple[str, ...], value: str
) -> tuple[tuple[str, ...], str]:
    names = knowledge.types.names
    if key[0] not in names:
        raise InputError(
            f"{key[0]!r:.30} is no type. The types are {', '.join(names)}."
        )
    atoms = knowledge.types.templates.rows[names.index(key[0])].atoms
    if len(atoms) != len(key):
        raise InputError(
            f"{key[0]} takes {len(atoms)} part(s), each one token: "
            f"{' '.join(a.text for a in atoms)}."
        )
    *details, value = (
        normal_form(part) if atom.column == "word" else part
        for atom, part in zip(atoms, (*key[1:], value), strict=True)
    )
    return (key[0], *details), value


def _choice(cell: str, choices: Sequence[str], column: str) -> str | None:
    matches = [choice for choice in choices if choice.lower() == cell.strip().lower()]
    if cell.strip() and not matches:
        raise InputError(
            f"the {column} {cell!r:.30} is not one of {', '.join(choices)}."
        )
    return cell.strip() if cell.strip() in matches else next(iter(matches), None)
