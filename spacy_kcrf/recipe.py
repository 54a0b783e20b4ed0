"""From labelled batches to a model: the steps of training, in order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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

# Enough to tell sentences that plainly hold no entity from those that might.
SCREENING_FEATURES = [
    "word[0]",
    "word[-1]",
    "word[1]",
    "word[-2]",
    "shape[0]",
    "class2[0]",
    "word[first-1]",
    "word[first-2]",
]
SCREENING_ITERATIONS = 30
EASY_BELOW = 0.05


@dataclass(frozen=True)
class Recipe:
    """The training settings of `kcrf_tagger`, described in docs/reference.md."""

    features: list[str]
    parse_features: list[str]
    knowledge: KnowledgeMethod | None
    verdict_features: dict[str, list[str]] | None
    word_classes: list[int]
    tag_scheme: str
    c1: float
    c2: float
    max_iterations: int
    min_count: int
    max_tokens: int

    @property
    def needs_parse(self) -> bool:
        """Whether there is no model to train on text that has no parse."""
        types = KnowledgeTypes(self.knowledge.types if self.knowledge else {})
        return self._templates(self.features).needs_parse or types.templates.needs_parse

    def train(
        self, batches: Sequence[Batch], labels: Sequence[str], stop_words: set[str]
    ) -> Model:
        scheme = TagScheme(self.tag_scheme, labels)
        optimizer = Optimizer(self.c1, self.c2, self.max_iterations, self.min_count)
        corpus = Corpus(batches, self._lexicon(batches, stop_words))
        excess = corpus.n_labelled_tokens / self.max_tokens
        if excess > 1:
            corpus = _thin(corpus, scheme, optimizer, excess)
        parsed = all(sheet.tokens.parsed for _, sheet, _ in corpus.labelled())
        features = self.features + self.parse_features * parsed

        def pretrain(features: Sequence[str], part: Corpus) -> Crf:
            return train_crf(
                Templates(features), _tagged(part, scheme), scheme.size, optimizer
            )

        knowledge = expander = lessons = None
        if self.knowledge:
            knowledge, lessons, expander = self.knowledge.pretrain(
                corpus, scheme, _without_knowledge(features), pretrain
            )
            if excess > 1:  # enough text for each batch to be read only once
                lessons = [[bases[i % len(bases)]] for i, bases in enumerate(lessons)]

        def train(features: Sequence[str]) -> Crf:
            sheets = _tagged(corpus, scheme, lessons)
            return train_crf(self._templates(features), sheets, scheme.size, optimizer)

        two_models = features != self.features and not self.needs_parse
        return Model(
            scheme,
            corpus.lexicon,
            train(features),
            train(self.features) if two_models else None,
            knowledge,
            expander,
            self._verdicts(corpus, optimizer),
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

    def _verdicts(self, corpus: Corpus, optimizer: Optimizer) -> VerdictModel | None:
        if self.verdict_features is None:
            return None
        batches = ((sheet, labels) for _, sheet, labels in corpus.labelled())
        return VerdictModel.train(
            VerdictFeatures(**self.verdict_features), batches, optimizer
        )


def _thin(
    corpus: Corpus, scheme: TagScheme, optimizer: Optimizer, excess: float
) -> Corpus:
    """Keep one in `excess` of the sentences that plainly hold no entity."""
    taught = [
        i
        for i, batch in enumerate(corpus.batches)
        if batch.labels and len(batch.labels.spans)
    ]
    sample = corpus.subset(taught[:: math.ceil(excess)])
    quick = replace(optimizer, max_iterations=SCREENING_ITERATIONS)
    screen = train_crf(
        Templates(SCREENING_FEATURES), _tagged(sample, scheme), scheme.size, quick
    )
    rng, batches = np.random.default_rng(0), list(corpus.batches)
    for i, sheet, labels in corpus.labelled():
        inside = 1 - screen.lattice(sheet).marginals()[:, 0]
        inside[labels.tags(scheme) > 0] = 1
        bounds = sheet.sentence_bounds()
        easy = np.maximum.reduceat(inside, bounds[:-1]) < EASY_BELOW
        dropped = easy & (rng.random(len(easy)) > 1 / excess)
        missing = labels.missing | np.repeat(dropped, np.diff(bounds))
        batches[i] = batches[i]._replace(labels=labels._replace(missing=missing))
    return Corpus(batches, corpus.lexicon)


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
