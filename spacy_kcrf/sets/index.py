"""The index: a corpus and what is derived from it, built once and queried often."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..errors import SavedDataError
from ..files.atomic import atomic_folder
from ..files.saved import SavedFormat
from .candidates import CandidateFinder, find_names
from .corpus import Corpus
from .names import Names
from .profiles import Profiles
from .tokens import Tokens
from .traits import Traits
from .views import VIEWS, Views

if TYPE_CHECKING:
    from spacy.tokens import Doc

FORMAT = SavedFormat("set-index", 1, "Build the index again with `spacy-kcrf index`.")
SUFFIX = ".kcrf"
MARKER = f"corpus{SUFFIX}"
PARTS = ("corpus", "names", "traits", *VIEWS)
DOCS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class SetIndex:
    views: Views
    traits: Traits
    profiles: dict[str, Profiles]
    cache: dict[Any, Any] = field(default_factory=dict)  # for methods; never saved

    @property
    def corpus(self) -> Corpus:
        return self.views.tokens.corpus

    @property
    def tokens(self) -> Tokens:
        return self.views.tokens

    @property
    def names(self) -> Names:
        return self.views.names

    @classmethod
    def from_docs(
        cls, docs: Iterable["Doc"], find: CandidateFinder = find_names
    ) -> Self:
        stream = iter(docs)
        batches = iter(lambda: list(islice(stream, DOCS_AT_ONCE)), [])
        return cls.from_parts(Corpus.from_docs(batch, find) for batch in batches)

    @classmethod
    def from_parts(cls, parts: Iterable[Corpus]) -> Self:
        corpus = Corpus.merge(parts)
        views = Views(Tokens(corpus), Names.from_corpus(corpus))
        traits = Traits.from_names(views.tokens, views.names)
        return cls(views, traits, {v: Profiles.from_view(views, v) for v in VIEWS})

    def to_disk(self, path: Path | str) -> None:
        with atomic_folder(Path(path), marker=MARKER) as draft:
            for name, part in self.saved_parts():
                FORMAT.write(draft / f"{name}{SUFFIX}", part)

    @classmethod
    def from_disk(cls, path: Path | str) -> Self:
        return cls.from_saved_parts(
            lambda name: FORMAT.read(Path(path) / f"{name}{SUFFIX}"), str(path)
        )

    def saved_parts(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Plain data in several parts, since packing one needs memory for copies."""
        corpus = self.corpus
        stamp = hashlib.sha256("".join(corpus.strings).encode())
        for column in (corpus.words, corpus.heads, corpus.starts, corpus.ends):
            stamp.update(column.tobytes())
        records: list[Any] = [corpus, self.names, self.traits, *self.profiles.values()]
        for name, record in zip(PARTS, records, strict=True):
            data = {item.name: getattr(record, item.name) for item in fields(record)}
            yield name, {"stamp": stamp.hexdigest(), **data}

    @classmethod
    def from_saved_parts(
        cls, read: Callable[[str], dict[str, Any]], source: str
    ) -> Self:
        parts = {name: read(name) for name in PARTS}
        if len({part.pop("stamp") for part in parts.values()}) > 1:
            raise SavedDataError(
                f"{source} mixes the files of different indexes. {FORMAT.remedy}"
            )
        views = Views(Tokens(Corpus(**parts["corpus"])), Names(**parts["names"]))
        profiles = {view: Profiles(**parts[view]) for view in VIEWS}
        return cls(views, Traits(**parts["traits"]), profiles)


def is_index(path: Path) -> bool:
    """Whether a folder holds any file of an index. A damaged one is still an index."""
    return any((path / f"{name}{SUFFIX}").is_file() for name in PARTS)
