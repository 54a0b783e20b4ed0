"""The report as one HTML file that needs nothing else."""

import base64
import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment

from ..records import VERDICTS
from .tally import Sentence

if TYPE_CHECKING:
    from .table import Report, Row

ENTITY = re.compile(r"&#?\w{2,8};")


def render_page(report: "Report", title: str) -> Iterator[str]:
    """Yield the page in pieces.

    Reviews reach it only as JSON, which the script shows as text. Each product's
    sentences are a block of their own, parsed when a count is first opened.
    """
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in report.rows:
        rows[row.product].append(row)
    products = [
        {"name": name, "reviews": count, "rows": [_cells(row) for row in rows[name]]}
        for name, count in report.reviews.items()
    ]
    sentences = (
        [
            [[_quotation(sentence) for sentence in row.sentences[v]] for v in VERDICTS]
            for row in rows[name]
        ]
        for name in report.reviews
    )
    environment = Environment(autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script, style = _asset("page.js"), _asset("page.css")
    return environment.from_string(_asset("page.html")).generate(
        title=title,
        review_count=sum(report.reviews.values()),
        products=products,
        sentences=sentences,
        script=script,
        style=style,
        script_hash=_hash(script),
        style_hash=_hash(style),
    )


def _cells(row: "Row") -> list[object]:
    flags = int(row.generic), int(row.likely_incompatible)
    return [row.device, row.works, row.fails, row.unknown, row.risk, *flags, row.names]


def _quotation(sentence: Sentence) -> list[str]:
    """Three strings in place of offsets, which JavaScript counts another way."""
    review, text, start, end = sentence
    parts = text[:start], text[start:end], text[end:]
    return [str(review), *(ENTITY.sub(_character, part) for part in parts)]


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
