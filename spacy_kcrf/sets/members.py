"""The members of a set: how each is spelled, and whether letter case matters."""

from collections.abc import Iterable

from .index import SetIndex
from .query import find_seed, spellings
from .results import Member
from .spelling import name_key

EVERYDAY_SHARE = 0.2


def make_members(index: SetIndex, texts: Iterable[str]) -> list[Member]:
    """A member for each distinct name, with the spellings that the corpus has."""
    members: dict[str, Member] = {}
    for text in texts:
        seed = find_seed(index, text)
        variants = tuple(
            dict.fromkeys([*(spellings(index, seed) if seed else ()), text])
        )
        capitalised = tuple(name for name in variants if name != name.lower())
        exact_case = bool(capitalised) and _is_everyday_word(index, text)
        variants = capitalised if exact_case else variants
        members.setdefault(name_key(text), Member(variants[0], variants, exact_case))
    return list(members.values())


def _is_everyday_word(index: SetIndex, text: str) -> bool:
    """Whether it is often in lower case and no candidate, as "fit" is beside "Fit"."""
    tokens = index.tokens
    starts, _ = tokens.find(text)
    plain = ~tokens.has_capital[starts] & ~tokens.in_candidate[starts]
    return bool(plain.sum() > EVERYDAY_SHARE * len(starts))
