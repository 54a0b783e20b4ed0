"""Sentences, phrases and lists, found by rule from the words' roles alone."""

import numpy as np

from .kernels import kernel
from .lexicon import (
    ARTICLE,
    CONTENT,
    CONTRAST,
    HYPHEN,
    JOINER,
    NEGATION,
    SENTENCE_END,
)

# A phrase is a run of content words; a list is phrases joined by "and" or commas.
ANCHORS = ("start", "end", "first", "last", "list", "cue", "next")
START, END, FIRST, LAST, LIST, CUE, NEXT = range(len(ANCHORS))
MAX_LIST_GAP = 3  # ", and my"
NEGATION_REACH = 5
AFFIRMED, NEGATED = 1, 2


@kernel
def find_phrases(
    roles: np.ndarray, bounds: np.ndarray, anchors: np.ndarray, negation: np.ndarray
) -> None:
    """Fill in `negation` and the `ANCHORS` rows, which start out absent.

    `start` and `end` are the first and last token of the sentence, `first` and
    `last` those of the phrase. `list` is the first token of the list, `cue` the
    content word before that, and `next` the content word after the phrase.
    """
    absent = len(roles) + 1
    for doc in range(len(bounds) - 1):
        start = bounds[doc]
        while start < bounds[doc + 1]:
            end = start + 1
            while end < bounds[doc + 1] and (
                roles[end - 1] != SENTENCE_END or roles[end] == SENTENCE_END
            ):
                end += 1

            previous, first, head, cue = absent, start, start, absent
            joined, broken, negated_until = False, True, -1
            for i in range(start, end):
                role = roles[i]
                if role == CONTENT:
                    if previous != i - 1 and not (
                        previous == i - 2 and roles[i - 1] == HYPHEN
                    ):
                        first = i
                        if broken or not joined or i - previous > MAX_LIST_GAP + 1:
                            head, cue = i, previous
                    previous, joined, broken = i, False, False
                elif role == JOINER:
                    joined = True
                elif role != ARTICLE and role != HYPHEN:
                    broken = True
                inside = role == CONTENT or (role == HYPHEN and previous == i - 1)
                anchors[START, i] = start
                anchors[END, i] = end - 1
                anchors[FIRST, i] = first if inside else i
                anchors[LIST, i] = head if inside else i
                anchors[CUE, i] = cue if inside else previous
                negation[i] = NEGATED if i <= negated_until else AFFIRMED
                if role == NEGATION:
                    negated_until = i + NEGATION_REACH
                elif role == CONTRAST:
                    negated_until = -1

            last, following, upcoming = end - 1, absent, absent
            for i in range(end - 1, start - 1, -1):
                if i == end - 1 or anchors[FIRST, i] != anchors[FIRST, i + 1]:
                    last, following = i, upcoming
                anchors[LAST, i] = last
                anchors[NEXT, i] = following
                if roles[i] == CONTENT:
                    upcoming = i
            start = end
