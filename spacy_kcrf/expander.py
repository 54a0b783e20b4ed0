"""The `set_expander` component. Every `spacy.blank()` imports it, so it stays light."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

from .errors import InputError, PipelineError
from .files.saved import SavedFormat
from .overlaps import OverlapPolicy, write_spans
from .sets import registered  # noqa: F401
from .sets.candidates import FINDERS
from .sets.choices import resolve
from .sets.matching import MemberMatcher, ruler_patterns
from .sets.results import Candidate, Member
from .sets.spelling import check_label, check_names

if TYPE_CHECKING:
    from .sets.index import SetIndex

FORMAT = SavedFormat("sets", 1, "Save the pipeline again, or restore it from a copy.")
SETS_FILE, INDEX_FOLDER = "sets.kcrf", "index"


@Language.factory(
    "set_expander",
    assigns=["doc.spans", "doc.ents"],
    default_config={
        "method": "ensemble",
        "candidates": "names",
        "spans_key": "sets",
        "overlaps": {"@misc": "spacy_kcrf.displace_statistical_entities.v1"},
        "save_index": False,
    },
)
def make_set_expander(
    nlp: Language,
    name: str,
    method: str | Callable,
    candidates: str | Callable,
    spans_key: str,
    overlaps: Callable,
    save_index: bool,
) -> "SetExpander":
    return SetExpander(
        nlp,
        name,
        method=method,
        candidates=candidates,
        spans_key=spans_key,
        overlaps=overlaps,
        save_index=save_index,
    )


class SetExpander:
    """Grows sets of names from a few seeds, and marks their members in a Doc."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        method: str | Callable,
        candidates: str | Callable,
        spans_key: str,
        overlaps: OverlapPolicy,
        save_index: bool,
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.method = method
        self.candidates = candidates
        self.spans_key = spans_key
        self.overlaps = overlaps
        self.save_index = save_index
        self._index: SetIndex | None = None
        self._replace_sets({})

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._sets)

    @property
    def sets(self) -> dict[str, tuple[Member, ...]]:
        return dict(self._sets)

    @property
    def patterns(self) -> list[dict[str, Any]]:
        """The sets, as patterns for spaCy's `entity_ruler` or `span_ruler`."""
        return ruler_patterns(self.nlp, self._sets)

    @property
    def index(self) -> "SetIndex":
        if self._index is None:
            raise PipelineError(
                f"{self.name} has no index. Call fit(nlp.pipe(texts)) or "
                "load_index(path). A saved pipeline holds its sets, but holds its "
                "index only if the setting save_index is true."
            )
        return self._index

    def fit(self, docs: Iterable[Doc]) -> Self:
        """Index parsed docs, in place of any earlier index. The sets stay."""
        from .sets.index import SetIndex

        self._index = SetIndex.from_docs(docs, resolve(self.candidates, FINDERS))
        return self

    def load_index(self, path: Path | str) -> Self:
        from .sets.index import SetIndex

        self._index = SetIndex.from_disk(path)
        return self

    def expand(
        self,
        seeds: Iterable[str],
        *,
        negatives: Iterable[str] = (),
        top: int | None = None,
        method: str | Callable | None = None,
    ) -> list[Candidate]:
        """Names like the seeds, best first: the `top` ones, or the likely members."""
        classes = {"": seeds}
        return self.expand_sets(classes, negatives=negatives, top=top, method=method)[
            ""
        ]

    def expand_sets(
        self,
        seeds: Mapping[str, Iterable[str]],
        *,
        negatives: Iterable[str] = (),
        top: int | None = None,
        method: str | Callable | None = None,
    ) -> dict[str, list[Candidate]]:
        """Expand several classes, each as a negative for the others."""
        from .sets.expansion import expand
        from .sets.methods import METHODS

        rank = resolve(method or self.method, METHODS)
        return expand(
            self.index, rank, seeds, negatives=negatives, top=top, notify=warnings.warn
        )

    def add_set(
        self, label: str, seeds: Iterable[str], **options: Any
    ) -> list[Candidate]:
        """Make the seeds and their expansion the set `label`. Options: see `expand`."""
        return self.add_sets({label: seeds}, **options)[label]

    def add_sets(
        self, seeds: Mapping[str, Iterable[str]], **options: Any
    ) -> dict[str, list[Candidate]]:
        classes = {check_label(label): check_names(own) for label, own in seeds.items()}
        found = self.expand_sets(classes, **options)
        for label, own in classes.items():
            self.set_members(label, [*own, *(name.text for name in found[label])])
        return found

    def set_members(self, label: str, names: Iterable[str]) -> None:
        """Make exactly these names the set `label`, in the spellings of any index."""
        texts = check_names(names)
        if self._index is None:
            members = [Member(text, (text,)) for text in dict.fromkeys(texts)]
        else:
            from .sets.members import make_members

            members = make_members(self._index, texts)
        self._replace_sets({**self._sets, check_label(label): tuple(members)})

    def remove_set(self, label: str) -> None:
        if label not in self._sets:
            raise InputError(f"There is no set {label!r}. The sets are {self.labels}.")
        self._replace_sets({k: v for k, v in self._sets.items() if k != label})

    def initialize(
        self,
        get_examples: Callable | None = None,
        *,
        nlp: Language | None = None,
        index: Path | str | None = None,
        seeds: dict[str, list[str]] | None = None,
        negatives: list[str] | None = None,
        top: int | None = None,
        members: dict[str, list[str]] | None = None,
    ) -> None:
        """Load an `index`, expand `seeds` in it, and take `members` as they are."""
        if index:
            self.load_index(index)
        if seeds:
            self.add_sets(seeds, negatives=negatives or (), top=top)
        for label, names in (members or {}).items():
            self.set_members(label, names)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations(doc, self.match(doc))
        return doc

    def match(self, doc: Doc) -> list[Span]:
        return self._matcher(doc)

    def set_annotations(self, doc: Doc, spans: list[Span]) -> None:
        group = SpanGroup(doc, name=self.spans_key, spans=spans)
        write_spans(self.nlp, doc, group, filter_spans(spans), self.overlaps)

    def to_bytes(self, *, exclude: Collection[str] = ()) -> bytes:
        index = self._index_to_save(exclude)
        parts = dict(index.saved_parts()) if index else None
        return FORMAT.dumps({"sets": self._plain_sets(), "index": parts})

    def from_bytes(self, saved: bytes, *, exclude: Collection[str] = ()) -> Self:
        data = FORMAT.loads(saved)
        self._load_sets(data["sets"])
        if data["index"] and "index" not in exclude:
            from .sets.index import SetIndex

            self._index = SetIndex.from_saved_parts(data["index"].get, "The data")
        return self

    def to_disk(self, path: Path | str, *, exclude: Collection[str] = ()) -> None:
        from .files.atomic import atomic_folder

        # The whole folder is replaced, so that no earlier index stays behind.
        with atomic_folder(Path(path), marker=SETS_FILE) as draft:
            FORMAT.write(draft / SETS_FILE, {"sets": self._plain_sets()})
            if index := self._index_to_save(exclude):
                index.to_disk(draft / INDEX_FOLDER)

    def from_disk(self, path: Path | str, *, exclude: Collection[str] = ()) -> Self:
        self._load_sets(FORMAT.read(Path(path) / SETS_FILE)["sets"])
        if (Path(path) / INDEX_FOLDER).exists() and "index" not in exclude:
            self.load_index(Path(path) / INDEX_FOLDER)
        return self

    def _index_to_save(self, exclude: Collection[str]) -> "SetIndex | None":
        return self._index if self.save_index and "index" not in exclude else None

    def _plain_sets(self) -> dict[str, list[dict[str, Any]]]:
        return {label: [*map(asdict, members)] for label, members in self._sets.items()}

    def _load_sets(self, plain: dict[str, list[dict[str, Any]]]) -> None:
        self._index = None
        self._replace_sets(
            {
                label: tuple(
                    Member(**{**saved, "variants": tuple(saved["variants"])})
                    for saved in members
                )
                for label, members in plain.items()
            }
        )

    def _replace_sets(self, sets: dict[str, tuple[Member, ...]]) -> None:
        self._sets = sets
        self._matcher = MemberMatcher(self.nlp, sets)
