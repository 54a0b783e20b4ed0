"""From labelled batches to a model: the steps of training, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .corpus import Batch, Corpus
from .crf.chain import Crf
from .crf.lexicon import Lexicon
from .crf.sheet import Sheet
from .crf.tags import TagScheme
from .crf.templates import Templates
from .crf.training import Optimizer, train_crf
from .crf.word_classes import MAX_CLASS_LEVELS, WordClasses
from .errors import PipelineError
from .knowledge.base import KnowledgeBase, KnowledgeTypes
from .knowledge.method import KnowledgeMethod
from .model import Model
from .verdicts import VerdictFeatures, VerdictModel


@dataclass(frozen=True)
class Recipe:
    """The training settings of `kcrf_tagger`, described in docs/reference.md."""

    features: list[str]
    parse_features: list[str]
    knowledge: KnowledgeMethod | None
    verdict_features: dict[str, list[str]] | None
    word_classes: list[int]
    tag_scheme: str
    optimizer: Optimizer

    @property
    def needs_parse(self) -> bool:
        """Whether there is no model to train on text that has no parse."""
        types = KnowledgeTypes(self.knowledge.types if self.knowledge else {})
        return self._templates(self.features).needs_parse or types.templates.needs_parse

    def train(
        self, batches: Sequence[Batch], labels: Sequence[str], stop_words: set[str]
    ) -> Model:
        scheme = TagScheme(self.tag_scheme, labels)
        corpus = Corpus(batches, self._lexicon(batches, stop_words))
        parsed = all(sheet.tokens.parsed for _, sheet, _ in corpus.labelled())
        features = self.features + self.parse_features * parsed

        def pretrain(features: Sequence[str], part: Corpus) -> Crf:
            return train_crf(
                Templates(features), _tagged(part, scheme), scheme.size, self.optimizer
            )

        knowledge = expander = lessons = None
        if self.knowledge:
            knowledge, lessons, expander = self.knowledge.pretrain(
                corpus, scheme, _without_knowledge(features), pretrain
            )

        def train(features: Sequence[str]) -> Crf:
            sheets = _tagged(corpus, scheme, lessons)
            return train_crf(
                self._templates(features), sheets, scheme.size, self.optimizer
            )

        two_models = features != self.features and not self.needs_parse
        return Model(
            scheme,
            corpus.lexicon,
            train(features),
            train(self.features) if two_models else None,
            knowledge,
            expander,
            self._verdicts(corpus),
        )

    def _templates(self, features: Sequence[str]) -> Templates:
        if self.knowledge is None:
            return Templates(_without_knowledge(features))
        return Templates(features, list(self.knowledge.types))

    def _lexicon(self, batches: Sequence[Batch], stop_words: set[str]) -> Lexicon:
        if len(self.word_classes) > MAX_CLASS_LEVELS:
            raise PipelineError(f"word_classes takes at most {MAX_CLASS_LEVELS} sizes.")
        lexicon = Lexicon(stop_words)
        if not self.word_classes:
            return lexicon
        classes = WordClasses.learn(Corpus(batches, lexicon).words(), self.word_classes)
        return Lexicon(stop_words, classes)

    def _verdicts(self, corpus: Corpus) -> VerdictModel | None:
        if self.verdict_features is None:
            return None
        batches = ((sheet, labels) for _, sheet, labels in corpus.labelled())
        return VerdictModel.train(
            VerdictFeatures(**self.verdict_features), batches, self.optimizer
        )


def _without_knowledge(features: Sequence[str]) -> list[str]:
    """Knowledge types are the only columns whose names are in upper case."""
    return [template for template in features if template.islower()]


def _tagged(
    corpus: Corpus,
    scheme: TagScheme,
    lessons: Sequence[Sequence[KnowledgeBase]] | None = None,
) -> Iterator[tuple[Sheet, np.ndarray]]:
    for i, sheet, labels in corpus.labelled():
        tags = labels.tags(scheme)
        if lessons is None:
            yield sheet, tags
        else:
            for knowledge in lessons[i]:
                knowledge.mark(sheet)
                yield sheet, tags
