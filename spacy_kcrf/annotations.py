"""Scores and verdicts, kept in a span group's `attrs` and read through getters.

Plain span extensions would be lost by a default `DocBin`.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

# Each extension of Span, and the list in `attrs` that it reads.
EXTENSIONS = {
    "kcrf_score": "scores",
    "verdict": "verdicts",
    "verdict_score": "verdict_scores",
}


def register_extensions() -> None:
    """Add the getters. A tagger does so itself; Docs from a `DocBin` need the call."""
    for name, field in EXTENSIONS.items():
        if not Span.has_extension(name):
            Span.set_extension(name, getter=partial(span_value, field=field))


def span_group(doc: Doc, key: str, spans: Sequence[Span], **attrs: Any) -> SpanGroup:
    """Group spans that are in order, with lists that hold a value for each."""
    # Values are found by offsets, so they stay right if a user edits the group.
    attrs["offsets"] = [[s.start_char, s.end_char, s.label_] for s in spans]
    return SpanGroup(doc, name=key, attrs=attrs, spans=spans)


def span_value(span: Span, field: str) -> Any:
    wanted = [span.start_char, span.end_char, span.label_]
    for group in span.doc.spans.values():
        if field not in group.attrs:
            continue
        offsets = group.attrs.get("offsets", ())
        i = bisect_left(offsets, span.start_char, key=itemgetter(0))
        if i < len(offsets) and list(offsets[i]) == wanted:
            return group.attrs[field][i]
    return None
