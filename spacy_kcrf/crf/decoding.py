"""From the scores of tags to marginals, best paths and spans."""

import math
from typing import NamedTuple

import numpy as np

from .kernels import kernel, subroutine
from .tags import BEGIN, INSIDE, LAST, UNIT, TagScheme

MIN_THRESHOLD = 0.001  # below this, nearly every stretch of text is a span
MAX_SPAN_TOKENS = 100


class Spans(NamedTuple):
    """Rows of (start, end, label) in order, and the probability of each."""

    bounds: np.ndarray
    scores: np.ndarray


class Lattice:
    """The forward and backward passes over a batch of sequences.

    `scores` is (tokens, tags), `transitions` (tags, tags), and sequence `s` is the
    tokens from `bounds[s]` to `bounds[s + 1]`.
    """

    def __init__(
        self, scores: np.ndarray, transitions: np.ndarray, bounds: np.ndarray
    ) -> None:
        self._inputs = scores, transitions, bounds
        self._passes = _forward_backward(scores, np.exp(transitions), bounds)

    def marginals(self) -> np.ndarray:
        """Equation 6: p(y_n | x), as (tokens, tags)."""
        forward, backward = self._passes[:2]
        marginals: np.ndarray = forward * backward
        return marginals

    def gradients(self, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of -log p(tags | x) for one sequence: by `scores`, and by `transitions`."""
        return _gradients(tags, *self._passes)

    def best_path(self) -> np.ndarray:
        return _viterbi(*self._inputs)

    def spans(self, scheme: TagScheme, threshold: float | None) -> Spans:
        """Return the spans of the best path or, given a threshold, the likeliest.

        A span's score is the probability that exactly these tokens form a span.
        """
        bounds = self._inputs[2]
        tables = (*self._passes, bounds, scheme.parts, scheme.joins)
        if threshold is None:
            return Spans(*_spans_on_path(self.best_path(), scheme.tag_labels, *tables))
        return Spans(*_spans_above(max(threshold, MIN_THRESHOLD), *tables))


@kernel
def _forward_backward(
    scores: np.ndarray, moves: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Emissions are scaled so that each row of `forward` sums to one."""
    n, n_tags = scores.shape
    forward, backward = np.empty((n, n_tags)), np.empty((n, n_tags))
    emissions = np.empty((n, n_tags))
    for sequence in range(len(bounds) - 1):
        start, end = bounds[sequence], bounds[sequence + 1]
        for i in range(start, end):
            top = scores[i, 0]
            for tag in range(n_tags):
                top = max(top, scores[i, tag])
            total = 0.0
            for tag in range(n_tags):
                arriving = 1.0
                if i > start:
                    arriving = 0.0
                    for before in range(n_tags):
                        arriving += forward[i - 1, before] * moves[before, tag]
                emissions[i, tag] = math.exp(scores[i, tag] - top)
                forward[i, tag] = arriving * emissions[i, tag]
                total += forward[i, tag]
            scale = 1 / total
            for tag in range(n_tags):
                forward[i, tag] *= scale
                emissions[i, tag] *= scale
        for i in range(end - 1, start - 1, -1):
            for tag in range(n_tags):
                leaving = 1.0
                if i + 1 < end:
                    leaving = 0.0
                    for after in range(n_tags):
                        leaving += (
                            moves[tag, after]
                            * emissions[i + 1, after]
                            * backward[i + 1, after]
                        )
                backward[i, tag] = leaving
    return forward, backward, emissions, moves


@kernel
def _gradients(
    tags: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    emissions: np.ndarray,
    moves: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each is what the model expects, less what the tags show."""
    by_tag, by_move = forward * backward, np.zeros(moves.shape)
    for i in range(len(tags)):
        by_tag[i, tags[i]] -= 1
        if i:
            by_move[tags[i - 1], tags[i]] -= 1
            for tag in range(len(moves)):
                onward = emissions[i, tag] * backward[i, tag]
                for before in range(len(moves)):
                    arriving = forward[i - 1, before] * moves[before, tag]
                    by_move[before, tag] += arriving * onward
    return by_tag, by_move


@kernel
def _viterbi(
    scores: np.ndarray, transitions: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    n, n_tags = scores.shape
    best = np.empty((n, n_tags))
    came_from = np.empty((n, n_tags), np.int32)
    path = np.empty(n, np.int32)
    for sequence in range(len(bounds) - 1):
        start, end = bounds[sequence], bounds[sequence + 1]
        for i in range(start, end):
            for tag in range(n_tags):
                top, source = 0.0, 0
                for before in range(n_tags if i > start else 0):
                    score = best[i - 1, before] + transitions[before, tag]
                    if before == 0 or score > top:
                        top, source = score, before
                best[i, tag] = top + scores[i, tag]
                came_from[i, tag] = source
        for i in range(end - 1, start - 1, -1):
            path[i] = (
                best[i].argmax() if i == end - 1 else came_from[i + 1, path[i + 1]]
            )
    return path


@subroutine
def _opening(
    i: int,
    tag: int,
    first: int,
    forward: np.ndarray,
    emissions: np.ndarray,
    moves: np.ndarray,
    joins: np.ndarray,
) -> float:
    """The forward mass of the paths on which a new span starts at `i` with `tag`."""
    mass = 1.0 if i == first else 0.0
    for before in range(0 if i == first else len(moves)):
        if not joins[before, tag]:
            mass += forward[i - 1, before] * moves[before, tag]
    return float(mass * emissions[i, tag])


@subroutine
def _closing(
    i: int,
    tag: int,
    end: int,
    backward: np.ndarray,
    emissions: np.ndarray,
    moves: np.ndarray,
    joins: np.ndarray,
) -> float:
    """The backward mass of the paths on which the span stops at `i` with `tag`."""
    mass = 1.0 if i + 1 == end else 0.0
    for after in range(0 if i + 1 == end else len(moves)):
        if not joins[tag, after]:
            mass += moves[tag, after] * emissions[i + 1, after] * backward[i + 1, after]
    return mass


@subroutine
def _span_probability(
    start: int,
    stop: int,
    part: np.ndarray,
    first: int,
    end: int,
    forward: np.ndarray,
    backward: np.ndarray,
    emissions: np.ndarray,
    moves: np.ndarray,
    joins: np.ndarray,
) -> float:
    """The probability of the span `start:stop`, in the sequence `first:end`."""
    tag = part[UNIT] if stop - start == 1 else part[BEGIN]
    mass = _opening(start, tag, first, forward, emissions, moves, joins)
    for i in range(start + 1, stop):
        following = part[LAST] if i + 1 == stop else part[INSIDE]
        mass *= moves[tag, following] * emissions[i, following]
        tag = following
    return min(
        1.0, mass * _closing(stop - 1, tag, end, backward, emissions, moves, joins)
    )


@kernel
def _spans_on_path(
    path: np.ndarray,
    tag_labels: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    emissions: np.ndarray,
    moves: np.ndarray,
    bounds: np.ndarray,
    parts: np.ndarray,
    joins: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    spans, scores, found = np.empty((len(path), 3), np.int64), np.empty(len(path)), 0
    for sequence in range(len(bounds) - 1):
        first, end = bounds[sequence], bounds[sequence + 1]
        start = first
        for stop in range(first + 1, end + 1):
            if stop < end and joins[path[stop - 1], path[stop]]:
                continue
            label = tag_labels[path[start]] - 1
            if label >= 0:
                spans[found, 0], spans[found, 1], spans[found, 2] = start, stop, label
                scores[found] = _span_probability(
                    start,
                    stop,
                    parts[label],
                    first,
                    end,
                    forward,
                    backward,
                    emissions,
                    moves,
                    joins,
                )
                found += 1
            start = stop
    return spans[:found], scores[:found]


@kernel
def _spans_above(
    threshold: float,
    forward: np.ndarray,
    backward: np.ndarray,
    emissions: np.ndarray,
    moves: np.ndarray,
    bounds: np.ndarray,
    parts: np.ndarray,
    joins: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Of spans that overlap, the likelier one stays."""
    spans, scores, found = (
        np.empty((len(forward), 3), np.int64),
        np.empty(len(forward)),
        0,
    )
    for sequence in range(len(bounds) - 1):
        first, end = bounds[sequence], bounds[sequence + 1]
        for start in range(first, end):
            top, top_stop, top_label = threshold, 0, 0
            for stop in range(start + 1, min(end, start + MAX_SPAN_TOKENS) + 1):
                if 1 - forward[stop - 1, 0] * backward[stop - 1, 0] <= top:
                    break  # no span is likelier than its tokens are to be inside one
                for label in range(len(parts)):
                    score = _span_probability(
                        start,
                        stop,
                        parts[label],
                        first,
                        end,
                        forward,
                        backward,
                        emissions,
                        moves,
                        joins,
                    )
                    if score > top:
                        top, top_stop, top_label = score, stop, label
            overlaps = found > 0 and start < spans[found - 1, 1]
            if top_stop == 0 or (overlaps and top <= scores[found - 1]):
                continue
            found += 0 if overlaps else 1
            spans[found - 1, 0], spans[found - 1, 1] = start, top_stop
            spans[found - 1, 2], scores[found - 1] = top_label, top
    return spans[:found], scores[:found]
