"""The parser-free model reads everything; the parser, only where that is unsure."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import NORM
from spacy.tokens import Doc

from .crf.decoding import Spans
from .crf.sheet import Sheet
from .crf.tokens import ORTH, SPACE, Tokens
from .model import Found, Model

# A span is in doubt while its log-odds are this near to the threshold's.
DOUBT = 1.2
BEST_PATH_THRESHOLD = 0.5


def predict_in_cascade(
    model: Model,
    docs: Sequence[Doc],
    parse: Callable[[Iterable[Doc]], Iterable[Doc]],
    threshold: float | None,
) -> list[list[Found]]:
    tokens = Tokens.from_docs(docs, parsed=False)
    sheet = model.sheet(tokens)
    lattice = model.crf_for(tokens).lattice(sheet)
    spans = lattice.spans(model.scheme, threshold)
    low, high = _doubtful_scores(threshold)
    candidates = lattice.spans(model.scheme, low)
    stretches = _sentences_around(sheet, candidates.bounds[candidates.scores < high])
    if not len(stretches):
        return model.describe(sheet, spans)

    parsed = Tokens.from_docs(
        list(parse(_cut_out(docs, tokens, stretches))), parsed=True
    )
    second = model.crf.lattice(model.sheet(parsed)).spans(model.scheme, threshold)
    sources = np.searchsorted(parsed.bounds, second.bounds[:, 0], side="right") - 1
    second.bounds[:, :2] += (stretches[:, 0] - parsed.bounds[:-1])[sources, None]
    kept = np.searchsorted(
        stretches[:, 1], spans.bounds[:, 0], side="right"
    ) == np.searchsorted(stretches[:, 0], spans.bounds[:, 1])
    bounds = np.concatenate([spans.bounds[kept], second.bounds])
    scores = np.concatenate([spans.scores[kept], second.scores])
    order = np.argsort(bounds[:, 0])
    return model.describe(sheet, Spans(bounds[order], scores[order]))


def _doubtful_scores(threshold: float | None) -> tuple[float, float]:
    middle = BEST_PATH_THRESHOLD if threshold is None else threshold
    low, high = (
        middle / (middle + (1 - middle) * np.exp(shift)) for shift in (DOUBT, -DOUBT)
    )
    return float(low), float(high)


def _sentences_around(sheet: Sheet, spans: np.ndarray) -> np.ndarray:
    """Return rows of (start, end) for the sentences that the spans start in."""
    bounds = sheet.sentence_bounds()
    sentences = np.unique(np.searchsorted(bounds, spans[:, 0], side="right"))
    return np.column_stack([bounds[sentences - 1], bounds[sentences]])


def _cut_out(
    docs: Sequence[Doc], tokens: Tokens, stretches: np.ndarray
) -> Iterable[Doc]:
    # `Span.as_doc` copies the whole Doc's array for each sentence.
    norms: Any = np.concatenate([doc.to_array(NORM) for doc in docs])
    for start, end in stretches.tolist():
        rows = tokens.table[start:end]
        words = [tokens.strings[orth] for orth in rows[:, ORTH].tolist()]
        doc = Doc(docs[0].vocab, words, rows[:, SPACE].astype(bool).tolist())
        yield doc.from_array([NORM], norms[start:end])
