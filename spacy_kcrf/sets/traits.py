"""What a name is like apart from its contexts: its form, and whether it is whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from .arrays import Bools, Floats, Ints, Spans, ranges, tally
from .names import Names
from .tokens import Tokens

FORMS = (
    "capitalised",
    "mixed_case",
    "capital_rate",
    "after_the",
    "after_a",
    "ends_in_s",
    "starts_with_digit",
    "is_a_place",
)
PRIORS = (
    "log_count",
    "seen_once",
    "share_proposed",
    "continues_right",
    "several_roots",
    "holds_and",
    "is_a_list",
    "ends_in_a_name",
    "inside_a_name",
    "always_inside",
    "first_word_opens_names",
)
PLACING = {"in", "into", "on", "onto", "at"}  # "in my phone", but "for my son"
COUNTED_LENGTHS = range(1, 5)  # longer runs of words are seldom there by chance
TOKENS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Traits:
    forms: Floats  # (FORMS, names): compared with the seeds'
    priors: Floats  # (PRIORS, names): the same for every query
    rival_edges: Ints
    rival_names: Ints
    rival_shares: Floats

    @classmethod
    def from_names(cls, tokens: Tokens, names: Names) -> Self:
        own, other = _overlaps(names.mentions)
        forms = [names.mean(form) for form in read_forms(tokens, names.mentions)]
        priors = _priors(tokens, names, own, other)
        rivals = _rivals(tokens, names, own, other)
        return cls(
            np.array(forms, np.float32),
            np.array([priors[name] for name in PRIORS], np.float32),
            rivals.indptr,
            rivals.indices,
            rivals.data,
        )

    @cached_property
    def rivals(self) -> csr_array:
        """The share of a row's mentions that read the same words as a column's."""
        parts = self.rival_shares, self.rival_names, self.rival_edges
        return csr_array(parts, shape=(len(self.rival_edges) - 1,) * 2)


def read_forms(tokens: Tokens, spans: Spans) -> Floats:
    """Shape (FORMS, spans)."""
    firsts, lasts = spans.starts, tokens.last_words(spans)
    before = np.maximum(firsts - 1, 0)
    capital = tokens.has_capital
    governors = tokens.heads[tokens.first_conjunct[tokens.roots(spans)[0]]]
    forms = {
        "capitalised": capital[firsts] & capital[lasts],
        "mixed_case": capital[firsts] != capital[lasts],
        "capital_rate": tokens.capital_rate[firsts],
        "after_the": tokens.map(lambda word: word.lower() == "the", before),
        "after_a": tokens.map(lambda word: word.lower() in ("a", "an"), before),
        "ends_in_s": tokens.map(lambda word: word[-1] in "sS", lasts),
        "starts_with_digit": tokens.map(lambda word: word[0].isdigit(), firsts),
        "is_a_place": tokens.map(lambda word: word.lower() in PLACING, governors),
    }
    return np.array([forms[name] for name in FORMS], np.float32)


def _overlaps(mentions: Spans) -> tuple[Ints, Ints]:
    """Every ordered pair of mentions that share a token."""
    order = np.argsort(mentions.starts, kind="stable").astype(np.int32)
    starts, ends = mentions.take(order)
    earlier, later = ranges(np.arange(len(order)) + 1, np.searchsorted(starts, ends))
    earlier, later = order[earlier], order[later]
    return np.append(earlier, later), np.append(later, earlier)


def _priors(tokens: Tokens, names: Names, own: Ints, other: Ints) -> dict[str, Floats]:
    starts, ends = names.mentions
    counts = names.counts

    def most(pairs: Bools, values: Floats | Ints) -> Floats:
        """Per mention, the largest of its partners' names' values."""
        largest = np.zeros(len(starts))
        partners = names.owners[other[pairs]]
        np.maximum.at(largest, own[pairs], values.astype(float)[partners])
        return largest

    same_start, same_end = starts[own] == starts[other], ends[own] == ends[other]
    holds = (starts[own] <= starts[other]) & (ends[own] >= ends[other])
    is_whole = most(~holds & (same_start | same_end), counts) == 0
    outer_count = most(~holds, counts)
    words = tokens.lower[starts]
    opens = np.bincount(words[is_whole], minlength=len(tokens.corpus.strings))[words]
    owners, places = ranges(starts, ends)
    ands = np.bincount(owners, tokens.map("and".__eq__, places))
    whole_counts = np.bincount(names.owners, is_whole)
    per_mention = {
        "continues_right": most(~holds & same_start, counts) > 0,
        "several_roots": tokens.roots(names.mentions)[1] > 1,
        "holds_and": ands > 0,
        # "iPad and Nexus 7" has a part that is common alone; "Barnes and Noble" not.
        "is_a_list": (ands > 0) & (most(holds, counts) >= 2 * counts[names.owners]),
        "ends_in_a_name": np.log1p(most(holds & same_end, whole_counts)),
        "inside_a_name": np.log(np.maximum(outer_count, 1)),
        "always_inside": np.minimum(outer_count / counts[names.owners], 1),
        "first_word_opens_names": np.log(
            (opens + 0.5) / (np.bincount(tokens.lower)[words] + 1)
        ),
    }
    return {name: names.mean(values) for name, values in per_mention.items()} | {
        "log_count": np.log(counts),
        "seen_once": (counts == 1).astype(float),
        "share_proposed": np.log(
            counts / np.maximum(_count_all(tokens, names), counts)
        ),
    }


def _count_all(tokens: Tokens, names: Names) -> Ints:
    """How often each name's words occur, as a candidate or not."""
    numbers = {key: number for number, key in enumerate(names.keys)}
    totals = np.zeros(len(names), int)
    for length in COUNTED_LENGTHS:
        lasts = tokens.is_word[length - 1 :]
        firsts = np.flatnonzero(tokens.is_word[: len(lasts)] & lasts)
        for starts in np.array_split(firsts, len(firsts) // TOKENS_AT_ONCE + 1):
            keys = tokens.keys(Spans(starts, starts + length))
            found = [numbers[key] for key in keys if key in numbers]
            np.add.at(totals, np.array(found, int), 1)
    return totals


def _rivals(tokens: Tokens, names: Names, own: Ints, other: Ints) -> csr_array:
    starts, ends = names.mentions
    # "Kindle Fire HD" is a name beside "Kindle Fire"; "Kindle Fire in black" is not.
    follows = tokens.is_content.take(ends[other], mode="clip")
    is_model = (starts[own] == starts[other]) & (ends[own] > ends[other]) & follows
    rows, columns = names.owners[own], names.owners[other]
    kept = ~is_model & (rows != columns)
    rivals = tally(rows[kept], columns[kept], (len(names), len(names)))
    rivals.data /= np.repeat(names.counts, np.diff(rivals.indptr))
    return rivals
