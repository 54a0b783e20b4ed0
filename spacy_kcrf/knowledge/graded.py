"""Graded knowledge: how often a pair marks an entity in one category's reviews.

A small CRF, the scout, reads the reviews, and a pair's strength is the mean of its
marginals. The scout uses no knowledge, so expansion cannot feed on its own errors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpus import Corpus
from ..crf.chain import Crf
from ..crf.tags import TagScheme
from .base import LEARNED, KnowledgeBase, KnowledgeTypes, Pair
from .method import Pretrain, Pretrained, Round
from .tally import Tally

FOLDS = 4


@dataclass(frozen=True)
class GradedKnowledge:
    """See docs/reference.md for the settings."""

    types: dict[str, str]
    scout_features: list[str]
    grades: list[float]
    min_count: int
    prior_weight: float
    min_mention_rate: float

    def pretrain(
        self,
        corpus: Corpus,
        scheme: TagScheme,
        features: Sequence[str],
        train: Pretrain,
    ) -> Pretrained:
        """Grade each training text as a user's will be: by a scout that never saw it.

        The CRF meets the text both before expansion, with knowledge of the other
        categories, and after it.
        """
        empty = KnowledgeBase(KnowledgeTypes(self.types), self.grades)
        lessons: list[list[KnowledgeBase]] = [[empty]] * len(corpus)
        folds = _folds(corpus)
        for fold in folds if len(folds) > 1 else ():
            others = corpus.subset(
                i
                for other in folds
                if other is not fold
                for group in other
                for i in group
            )
            scout = Scout(train(self.scout_features, others), self, 0.0)
            before = scout.initial_knowledge(empty, scheme, others)[0]
            for group in fold:
                after = scout.expand(before, scout.crf, scheme, corpus.subset(group))[0]
                for i in group:
                    lessons[i] = [before, after]
        crf = train(self.scout_features, corpus)
        knowledge, rate = Scout(crf, self, 0.0).initial_knowledge(empty, scheme, corpus)
        return Pretrained(knowledge, lessons, Scout(crf, self, rate))


@dataclass(frozen=True)
class Scout:
    """`usual_rate` is the share of the training text that it placed inside entities."""

    crf: Crf
    settings: GradedKnowledge
    usual_rate: float

    def initial_knowledge(
        self, empty: KnowledgeBase, scheme: TagScheme, corpus: Corpus
    ) -> tuple[KnowledgeBase, float]:
        pairs, rate = self._survey(empty, scheme, corpus, examples=False)
        return empty.updated(pair._replace(prior=pair.strength) for pair in pairs), rate

    def reader(self, crf: Crf) -> Crf:
        return self.crf

    def expand(
        self, knowledge: KnowledgeBase, crf: Crf, scheme: TagScheme, corpus: Corpus
    ) -> tuple[KnowledgeBase, list[Round]]:
        """Algorithm 1 in one round: a second would see the same and add nothing."""
        number = 1 + knowledge.last_round
        pairs, rate = self._survey(knowledge, scheme, corpus, examples=True)
        if rate < self.settings.min_mention_rate * self.usual_rate:
            note = (
                f"skipped, since this text has {rate / self.usual_rate:.0%} of the "
                "training text's rate of mentions and seems to be about something else"
            )
            return knowledge, [Round(number, [], [], note)]
        added: list[Pair] = []
        regraded: list[Pair] = []
        kept: list[Pair] = []
        for seen in pairs:
            known = knowledge.get(seen.key, seen.value)
            pair = seen._replace(round=number)
            if known is None:
                added.append(pair)
            elif known.status == LEARNED and (
                not known.round or pair.count > known.count
            ):
                pair = self._temper(pair, known)
                (
                    kept
                    if knowledge.grade(pair) == knowledge.grade(known)
                    else regraded
                ).append(pair)
        return knowledge.updated([*added, *regraded, *kept]), [
            Round(number, added, regraded)
        ]

    def _survey(
        self,
        knowledge: KnowledgeBase,
        scheme: TagScheme,
        corpus: Corpus,
        *,
        examples: bool,
    ) -> tuple[list[Pair], float]:
        tally, inside = Tally(knowledge.types, len(scheme.labels)), 0.0
        for i, sheet in enumerate(corpus):
            marginals = scheme.pool(self.crf.lattice(sheet).marginals())
            tally.add(i, sheet, marginals)
            inside += float((marginals[:, 0] < 0.5).sum())
        counts = tally.votes.sum(axis=1).round()
        labels = tally.votes[:, 1:].argmax(axis=1).tolist()
        strengths = (tally.votes[:, 1:].max(axis=1) / counts).round(4).tolist()
        frequent = np.flatnonzero(counts >= self.settings.min_count)
        pairs = [
            pair._replace(
                tag=scheme.labels[labels[i]],
                strength=strengths[i],
                count=int(counts[i]),
            )
            for i, pair in tally.spell(frequent, corpus, examples=examples)
        ]
        return pairs, inside / max(1, corpus.n_tokens)

    def _temper(self, pair: Pair, known: Pair) -> Pair:
        """A few sightings move a pair only a little from where training left it."""
        if known.prior is None or known.tag != pair.tag:
            return pair
        share = pair.count / (pair.count + self.settings.prior_weight)
        strength = share * pair.strength + (1 - share) * known.prior
        return pair._replace(strength=round(strength, 4), prior=known.prior)

    def to_data(self) -> dict[str, Any]:
        return {
            "method": "graded",
            "crf": self.crf.to_data(),
            "settings": vars(self.settings),
            "usual_rate": self.usual_rate,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Scout":
        crf = Crf.from_data(data["crf"], ())
        return cls(crf, GradedKnowledge(**data["settings"]), data["usual_rate"])


def _folds(corpus: Corpus) -> list[list[list[int]]]:
    """Deal the categories, each a list of batches, into folds that all have labels.

    With too few categories, the folds are slices of the text.
    """
    categories: dict[str, list[int]] = {}
    for i, batch in enumerate(corpus.batches):
        categories.setdefault(batch.category, []).append(i)
    taught = {
        i
        for i, batch in enumerate(corpus.batches)
        if batch.labels and len(batch.labels.spans)
    }
    groups = [group for group in categories.values() if taught.intersection(group)]
    if len(groups) < 2:
        order = sorted(range(len(corpus)), key=lambda i: i not in taught)
        n_slices = min(FOLDS, len(taught))
        groups = [order[i::n_slices] for i in range(n_slices)]
    n_folds = min(FOLDS, len(groups))
    return [groups[i::n_folds] for i in range(n_folds)]
