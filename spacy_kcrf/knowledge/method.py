"""What the two ways of getting knowledge have in common."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ..corpus import Corpus
from ..crf.chain import Crf
from ..crf.tags import TagScheme
from .base import KnowledgeBase, Pair

# Trains a CRF with these templates, and no knowledge, on a corpus.
Pretrain = Callable[[Sequence[str], Corpus], Crf]


class Round(NamedTuple):
    """What one round of expansion did. `note` says why it stopped short, if it did."""

    number: int
    added: list[Pair]
    regraded: list[Pair]
    note: str = ""


class Pretrained(NamedTuple):
    """The initial knowledge, what to train each batch with, and how to expand it."""

    knowledge: KnowledgeBase
    lessons: list[list[KnowledgeBase]]
    expander: "Expander"


class Expander(Protocol):
    def reader(self, crf: Crf) -> Crf:
        """The CRF that reads unlabelled text, given the one that tags."""

    def expand(
        self, knowledge: KnowledgeBase, crf: Crf, scheme: TagScheme, corpus: Corpus
    ) -> tuple[KnowledgeBase, list[Round]]: ...

    def to_data(self) -> dict[str, Any]: ...


class KnowledgeMethod(Protocol):
    @property
    def types(self) -> dict[str, str]: ...

    def pretrain(
        self,
        corpus: Corpus,
        scheme: TagScheme,
        features: Sequence[str],
        train: Pretrain,
    ) -> Pretrained: ...
