"""Why a span was tagged: the weights that its tokens' features added up."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .crf.keys import ABSENT
from .crf.sheet import COLUMNS, Sheet
from .crf.templates import Atom
from .crf.tokens import Tokens
from .knowledge.wording import meaning
from .model import Model

TRANSITIONS = "transitions between tags"


class Reason(NamedTuple):
    """`weight` is in log-odds, for the span and against its tokens being outside."""

    feature: str
    weight: float
    from_knowledge: bool


def explain(
    model: Model, tokens: Tokens, start: int, end: int, label: str
) -> list[Reason]:
    """Return every reason, the heaviest first. The tokens around count as outside."""
    sheet, crf = model.sheet(tokens), model.crf_for(tokens)
    span = np.array([[start, end, model.scheme.labels.index(label)]])
    tags = model.scheme.encode(span, sheet.size)
    features = crf.templates.apply(sheet)
    owners = features.tokens()
    within = (start <= owners) & (owners < end) & (features.keys != ABSENT)
    weights = crf.weights[features.keys[within]].astype(float)
    gains = weights[np.arange(len(weights)), tags[owners[within]]] - weights[:, 0]

    totals: dict[tuple[str, bool], float] = defaultdict(float)
    for (row, position), gain in zip(
        np.argwhere(within).tolist(), gains.tolist(), strict=True
    ):
        atoms, places = crf.templates.rows[row].atoms, features.places[:, position]
        text = " and ".join(
            f"{atom.text} = {_spell(model, sheet, atom, places[atom.place])}"
            for atom in atoms
        )
        totals[text, any(atom.column not in COLUMNS for atom in atoms)] += gain
    path = tags[max(0, start - 1) : end + 1]
    moves = crf.transitions[path[:-1], path[1:]] - crf.transitions[0, 0]
    totals[TRANSITIONS, False] = float(moves.sum())
    reasons = [
        Reason(text, weight, known)
        for (text, known), weight in totals.items()
        if weight
    ]
    return sorted(reasons, key=lambda reason: -abs(reason.weight))


def _spell(model: Model, sheet: Sheet, atom: Atom, position: int) -> str:
    if atom.column in COLUMNS:
        return repr(sheet.spell(atom.column, position))
    knowledge = model.require_knowledge()
    row = knowledge.types.names.index(atom.column)
    if position >= sheet.size or not sheet.columns[len(COLUMNS) + row, position]:
        return "nothing known"
    pair = knowledge.by_id[
        int(knowledge.types.templates.apply(sheet).keys[row, position])
    ]
    return f"{meaning(knowledge.types, pair)} ({pair.tag} at {pair.strength:.2f})"
