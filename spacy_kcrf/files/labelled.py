"""Labelled reviews: our own JSON Lines, and Prodigy's, doccano's and CoNLL."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..records import VERDICTS, Mention, Review
from .columns import Columns
from .conll import CONLL_SUFFIXES, conll_records
from .json_records import JSON_SUFFIXES, Record, is_json, json_records
from .reviews import USUAL_COLUMNS, ReviewBuilder
from .sources import SURROGATE, Notify, ignore, input_files, open_source

LABELLED_SUFFIXES = (*JSON_SUFFIXES, *CONLL_SUFFIXES, ".txt", ".tsv")
SPAN_FIELDS = ("spans", "entities", "label", "labels")


def read_labelled(
    path: Path | str, *, columns: Columns = USUAL_COLUMNS, notify: Notify = ignore
) -> Iterator[Review]:
    """Yield the reviews of a file or folder, with their mentions in text order."""
    path = Path(path)
    for file in input_files(path, LABELLED_SUFFIXES, notify):
        if file.suffix == ".spacy":
            from ..examples import read_doc_bin

            yield from read_doc_bin(file)
        else:
            yield from _read_file(file, path, columns, notify)


def review_line(review: Review, *, with_category: bool = False) -> str:
    """The JSON that `tag` writes for a review, with no line ending."""
    record: Record = {"id": review.id, "text": review.text}
    if review.product is not None:
        record["product"] = review.product
    if with_category:
        record["category"] = review.category
    record["spans"] = [
        {
            "start": start,
            "end": end,
            "text": review.text[start:end],
            "label": label,
            "score": None if score is None else round(score, 4),
            "verdict": verdict,
        }
        for start, end, label, verdict, score in review.mentions
    ]
    if review.unlabelled:
        record["unlabelled"] = review.unlabelled
    line = json.dumps(record, ensure_ascii=False)
    if not line.isascii():  # `str.splitlines` and editors break lines at these
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def _read_file(
    file: Path, root: Path, columns: Columns, notify: Notify
) -> Iterator[Review]:
    with open_source(file) as source:
        text = source.text(notify)
        records = json_records(text) if is_json(text) else conll_records(text)
        builder = ReviewBuilder(source, file, root, columns)
        declined, has_labels = 0, False
        for line, record in builder.checked((n, _renamed(r)) for n, r in records):
            fields = _lower_keys(record)
            if fields.get("answer") in ("reject", "ignore"):
                declined += 1
                continue
            has_labels |= any(name in fields for name in (*SPAN_FIELDS, "answer"))
            review = builder.build(line, record)
            try:
                review = _with_labels(review, fields)
            except InputError as error:
                raise source.error(line, str(error)) from None
            yield review
        if builder.count and not has_labels:
            raise InputError(
                f"{source.name} has no labels: no record has a field named "
                f"{', '.join(SPAN_FIELDS)}. Run `spacy-kcrf tag` on it, and correct "
                "the output."
            )
        builder.summarise(notify)
        if declined:
            notify(f"{source.name}: left out {declined:,} rejected or ignored tasks.")


def _renamed(record: Record) -> Record:
    """Some releases of doccano call the text "data"."""
    if "text" not in record and isinstance(record.get("data"), str):
        return {**record, "text": record["data"]}
    return record


def _lower_keys(record: Record) -> Record:
    return {name.strip().lower(): value for name, value in record.items()}


def _with_labels(review: Review, fields: Record) -> Review:
    name = next((name for name in SPAN_FIELDS if name in fields), "spans")
    mentions = sorted(
        (_mention(span, review.text) for span in _list(fields, name)),
        key=lambda mention: mention[:2],
    )
    for first, second in pairwise(mentions):
        if second.start < first.end:
            raise InputError(
                f"the spans {first.start}-{first.end} and {second.start}-{second.end} "
                "overlap. Keep one of them."
            )
    unlabelled = []
    for stretch in _list(fields, "unlabelled"):
        if not isinstance(stretch, list) or len(stretch) != 2:
            raise InputError('"unlabelled" must be a list of [start, end] pairs.')
        unlabelled.append(_offsets(stretch[0], stretch[1], review.text))
    return review._replace(mentions=tuple(mentions), unlabelled=tuple(unlabelled))


def _list(fields: Record, name: str) -> list[Any]:
    value = fields.get(name) or []
    if not isinstance(value, list):
        raise InputError(f'"{name}" must be a list of spans, but is {value!r:.40}.')
    return value


def _mention(span: Any, text: str) -> Mention:
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    if not isinstance(span, dict):
        raise InputError(
            f'expected a span such as {{"start": 0, "end": 4, "label": "COMPLEMENT"}}, '
            f"but found {span!r:.40}."
        )
    span = _lower_keys(span)
    start, end = _offsets(
        span.get("start", span.get("start_offset")),
        span.get("end", span.get("end_offset")),
        text,
    )
    where = f"the span {start}-{end}"
    stated = span.get("text")
    if stated is not None and SURROGATE.sub("\ufffd", str(stated)) != text[start:end]:
        raise InputError(
            f"{where} covers {text[start:end]!r:.60}, but its text is {stated!r:.60}. "
            'Correct the offsets, or remove the span\'s "text".'
        )
    label = span.get("label")
    if not isinstance(label, str) or not label.strip() or SURROGATE.search(label):
        raise InputError(f'{where} needs a "label", such as "COMPLEMENT".')
    verdict = str(span.get("verdict") or "").strip().lower() or None
    if verdict is not None and verdict not in VERDICTS:
        raise InputError(
            f"{where} has the verdict {span['verdict']!r:.40}. "
            f"Use one of: {', '.join(VERDICTS)}."
        )
    score = span.get("score")
    score = score if isinstance(score, int | float) else None
    return Mention(start, end, label.strip(), verdict, score)


def _offsets(start: Any, end: Any, text: str) -> tuple[int, int]:
    start, end = (int(n) if str(n).isdecimal() else n for n in (start, end))
    if not all(type(n) in (int, float) and n % 1 == 0 for n in (start, end)):
        raise InputError(
            f"a span's start and end must be whole numbers, but are {start!r:.20} "
            f"and {end!r:.20}."
        )
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"the span {start}-{end} is empty or out of range: the text has "
            f"{len(text):,} characters. Offsets count characters from 0."
        )
    return int(start), int(end)
