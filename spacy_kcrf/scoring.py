"""Precision, recall and F1, exact and by the paper's measure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from spacy.scorer import PRFScore
from spacy.training import Example

from .examples import gold_review, span_mentions
from .records import VERDICTS, Mention, Review


class Mistake(NamedTuple):
    """`kind` is "missed", "spurious", "boundary", "label" or "verdict"."""

    kind: str
    gold: Mention | None
    predicted: Mention | None


class Scores:
    """Counts over reviews. Verdicts are judged on the spans that match exactly."""

    def __init__(self) -> None:
        self.exact, self.paper = PRFScore(), PRFScore()
        self.per_label: dict[str, PRFScore] = defaultdict(PRFScore)
        self.verdicts: Counter[tuple[str, str]] = Counter()

    def add(self, gold: Review, predicted: Sequence[Mention]) -> None:
        predicted = _decidable(gold, predicted)
        true = {mention[:3]: mention for mention in gold.mentions}
        found = {mention[:3]: mention for mention in predicted}
        self.exact.score_set(set(found), set(true))
        for label in {label for _, _, label in (*true, *found)}:
            self.per_label[label].score_set(
                {key for key in found if key[2] == label},
                {key for key in true if key[2] == label},
            )
        for key in true.keys() & found.keys():
            if (wanted := true[key].verdict) and (given := found[key].verdict):
                self.verdicts[wanted, given] += 1
        # The paper: a prediction inside a gold span is a hit.
        hits = [
            (p, g)
            for p in found
            for g in true
            if g[0] <= p[0] and p[1] <= g[1] and p[2] == g[2]
        ]
        self.paper.tp += len(hits)
        self.paper.fp += len(found) - len(hits)
        self.paper.fn += len(true) - len({g for _, g in hits})

    def verdict_f1(self) -> dict[str, float]:
        """The F1 of each verdict that occurs, and their mean as "macro"."""
        scores = {}
        for verdict in VERDICTS:
            total = sum(n * pair.count(verdict) for pair, n in self.verdicts.items())
            if total:
                scores[verdict] = 2 * self.verdicts[verdict, verdict] / total
        return {**scores, "macro": fmean(scores.values())} if scores else {}

    def row(self) -> dict[str, float]:
        return {
            f"{measure}_{name}": value
            for measure, score in (("exact", self.exact), ("paper", self.paper))
            for name, value in score.to_dict().items()
        }


def by_category(
    pairs: Iterable[tuple[Review, Review]],
) -> tuple[dict[str, Scores], Scores]:
    """Score (gold, tagged) reviews for each category, and all together."""
    categories: dict[str, Scores] = defaultdict(Scores)
    pooled = Scores()
    for gold, tagged in pairs:
        categories[gold.category or ""].add(gold, tagged.mentions)
        pooled.add(gold, tagged.mentions)
    return dict(categories), pooled


def mean_row(scores: Iterable[Scores]) -> dict[str, float]:
    """The mean over categories, but for those with nothing to find and none found."""
    everything = list(scores)
    rows = [s.row() for s in everything if len(s.exact)] or [Scores().row()]
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


def mistakes(gold: Review, predicted: Sequence[Mention]) -> Iterator[Mistake]:
    predicted = _decidable(gold, predicted)
    for true in gold.mentions:
        rivals = [found for found in predicted if _overlap(true, found)]
        if not rivals:
            yield Mistake("missed", true, None)
        for found in rivals:
            if found[:2] != true[:2]:
                yield Mistake("boundary", true, found)
            elif found.label != true.label:
                yield Mistake("label", true, found)
            elif true.verdict and found.verdict and found.verdict != true.verdict:
                yield Mistake("verdict", true, found)
    for found in predicted:
        if not any(_overlap(true, found) for true in gold.mentions):
            yield Mistake("spurious", None, found)


def score_examples(
    examples: Iterable[Example], *, spans_key: str, **_: Any
) -> dict[str, Any]:
    """The scorer of `kcrf_tagger`. `spacy evaluate` shows the `ents_` scores."""
    scores = Scores()
    for number, example in enumerate(examples, 1):
        spans = example.predicted.spans.get(spans_key, ())
        if example.predicted.text != example.reference.text:
            spans = example.get_aligned_spans_x2y(spans)
        scores.add(
            gold_review(example.reference, spans_key, number), span_mentions(spans)
        )
    known = bool(len(scores.exact))
    return {
        **{
            f"ents_{k}": v if known else None for k, v in scores.exact.to_dict().items()
        },
        "ents_per_type": {k: v.to_dict() for k, v in scores.per_label.items()} or None,
        "paper_f": scores.paper.fscore if known else None,
        "verdict_f": scores.verdict_f1().get("macro"),
    }


def _decidable(gold: Review, predicted: Sequence[Mention]) -> list[Mention]:
    """Leave out the predictions on text that nobody labelled."""
    return [
        found
        for found in predicted
        if any(_overlap(found, true) for true in gold.mentions)
        or not any(_overlap(found, stretch) for stretch in gold.unlabelled)
    ]


def _overlap(first: Sequence[Any], second: Sequence[Any]) -> bool:
    return bool(first[0] < second[1] and second[0] < first[1])
