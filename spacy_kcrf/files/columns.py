"""Finding the text, id, product and category among a file's columns."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..errors import InputError

# Best first, as `column_key` spells them.
SURE_TEXT_NAMES = ("text", "reviewtext", "reviewstext", "reviewbody", "body")
LIKELY_TEXT_NAMES = (
    *("reviewcontent", "review", "reviews", "content"),
    *("comment", "comments", "feedback"),
)
ID_NAMES = ("reviewid", "reviewsid", "id")
PRODUCT_NAMES = (
    *("product", "producttitle", "productname", "itemname"),
    *("asin", "productasin", "productid", "parentasin", "itemid", "sku"),
)
CATEGORY_NAMES = ("category", "productcategory")
LISTED_COLUMNS = 30


class Columns(NamedTuple):
    """Columns that the user named. The others are found by their usual names."""

    text: str | None = None
    id: str | None = None
    product: str | None = None

    def text_keys(self) -> Collection[str]:
        """The names that mark a row as the header."""
        if self.text:
            return {column_key(self.text)}
        return {*SURE_TEXT_NAMES, *LIKELY_TEXT_NAMES}


class Layout(NamedTuple):
    """The columns to read, spelled as in the file."""

    text: str | None
    id: str | None
    product: str | None
    category: str | None


def column_key(name: str) -> str:
    """Make "Review Text", "review_text" and "reviewText" one name."""
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


def header_evidence(cells: Iterable[str], keys: Collection[str]) -> int:
    """How surely these cells are a header; 0 if they hold none of `keys`."""
    found = {column_key(cell[:100]) for cell in cells}
    if found.isdisjoint(keys):
        return 0
    usual = found.intersection((*keys, *ID_NAMES, *PRODUCT_NAMES, *CATEGORY_NAMES))
    return 2 * len(usual) - len(usual.intersection(LIKELY_TEXT_NAMES))


def find_layout(names: Collection[str], columns: Columns, source: str) -> Layout:
    """Choose among `names`, and ask where two could hold the text."""

    def matching(keys: Iterable[str]) -> list[str]:
        return [name for key in keys for name in names if column_key(name) == key]

    def choose(given: str | None, usual: Iterable[str]) -> str | None:
        if given in names:
            return given
        return next(iter(matching([column_key(given)] if given else usual)), None)

    texts = matching(SURE_TEXT_NAMES) or matching(LIKELY_TEXT_NAMES)
    if len(texts) > 1 and not columns.text:
        raise InputError(
            f"{source} has several columns that could hold the text: "
            f"{_listed(texts)}. Choose one with --text-column."
        )
    return Layout(
        text=choose(columns.text, map(column_key, texts)),
        id=choose(columns.id, ID_NAMES),
        product=choose(columns.product, PRODUCT_NAMES),
        category=choose(None, CATEGORY_NAMES),
    )


def require_columns(names: Collection[str], columns: Columns, source: str) -> None:
    """Refuse a file that lacks the text, or a column that the user named."""
    layout = find_layout(names, columns, source)
    for role, given in columns._asdict().items():
        if getattr(layout, role) is None and (given or role == "text"):
            missing = f'column "{given}"' if given else "column with a usual text name"
            raise InputError(
                f"{source} has no {missing}. Its columns are: {_listed(names)}. "
                f"Choose one with --{role}-column."
            )


def _listed(names: Collection[str]) -> str:
    shown = [f'"{name[:40]}"' for name in list(names)[:LISTED_COLUMNS]]
    return ", ".join(shown) + (", ..." if len(names) > LISTED_COLUMNS else "")
