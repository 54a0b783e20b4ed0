"""The review data, its cached parses, and training and scoring on it."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_kcrf.batching import Repeats
from spacy_kcrf.examples import labelled_docs, span_mentions
from spacy_kcrf.files.labelled import read_labelled, review_line
from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.model import Model
from spacy_kcrf.pipelines import blank_pipeline, load_parser
from spacy_kcrf.records import Review
from spacy_kcrf.scoring import Scores, by_category, mean_row
from spacy_kcrf.tagger import KcrfTagger

CONFIGS = Path(__file__).parents[1] / "configs"
DEFAULT_CACHE = Path("results/cache")
OUT_OF_DOMAIN = ("headphones", "mouse", "remote_control")
NOT_PARSING = ["ner", "lemmatizer", "senter", "attribute_ruler"]

ByCategory = dict[str, Scores]


class Data:
    """A folder with train/, test/, reviews/ and fresh/, a file per category in each."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder, self.cache = folder, cache
        cache.mkdir(parents=True, exist_ok=True)
        self.parser = load_parser(exclude=NOT_PARSING)
        self.train = list(read_labelled(folder / "train"))
        self.test = list(read_labelled(folder / "test"))
        self.reviews = list(read_reviews(folder / "reviews"))

    @cached_property
    def _parses(self) -> dict[str, Doc]:
        path = self.cache / "reviews.spacy"
        if not path.exists():
            texts = {r.text: None for r in (*self.reviews, *self.train, *self.test)}
            attrs = ["ORTH", "TAG", "DEP", "HEAD"]
            DocBin(attrs, docs=self.parser.pipe(texts, batch_size=64)).to_disk(path)
        texts = {r.text: None for r in (*self.reviews, *self.train, *self.test)}
        docs = DocBin().from_disk(path).get_docs(self.parser.vocab)
        return dict(zip(texts, docs, strict=True))

    def docs(self, reviews: Iterable[Review], *, parsed: bool = True) -> list[Doc]:
        if parsed:
            return [self._parses[review.text] for review in reviews]
        return [self.parser.make_doc(review.text) for review in reviews]

    def unlabelled_file(self, categories: Iterable[str] | None = None) -> Path:
        """Write the reviews that training may read: none from test/ or fresh/."""
        chosen = sorted(categories or {r.category or "" for r in self.reviews})
        path = self.cache / f"unlabelled-{'-'.join(name[:3] for name in chosen)}.jsonl"
        kept_out = (*self.test, *read_reviews(self.folder / "fresh"))
        repeats = Repeats(review.text for review in kept_out)
        allowed = (
            r for r in self.reviews if r.category in chosen and repeats.is_new(r.text)
        )
        path.write_text(
            "".join(review_line(r, with_category=True) + "\n" for r in allowed), "utf-8"
        )
        return path

    def fit(
        self,
        config: str,
        labelled: Sequence[Review],
        *,
        unlabelled: Path | None = None,
        parsed: bool = True,
        **overrides: Any,
    ) -> KcrfTagger:
        """Train one of configs/ on the cached parses. `a__b=1` overrides `a.b`."""
        prefix = "components.kcrf_tagger."
        changes = {prefix + k.replace("__", "."): v for k, v in overrides.items()}
        loaded = spacy.util.load_config(CONFIGS / f"{config}.cfg", changes)
        settings = dict(loaded["components"]["kcrf_tagger"])
        tagger = new_tagger(**{k: v for k, v in settings.items() if k != "factory"})
        pairs = zip(
            self.docs(labelled, parsed=parsed),
            labelled_docs(self.parser, labelled),
            strict=True,
        )
        examples = [Example(*pair) for pair in pairs]
        with warnings.catch_warnings(action="ignore"):
            tagger.initialize(lambda: examples, unlabelled=unlabelled)
        return tagger

    def expanded(self, tagger: KcrfTagger, reviews: Iterable[Review]) -> KcrfTagger:
        copy = new_tagger(tagger.crf_model, threshold=tagger.threshold)
        copy.expand(self.docs(reviews, parsed=copy.crf_model.expansion_needs_parse))
        return copy

    def score(
        self, tagger: KcrfTagger, gold: Sequence[Review], *, parsed: bool = True
    ) -> ByCategory:
        return score_docs(gold, tagger.pipe(self.docs(gold, parsed=parsed)))

    def score_adapted(
        self,
        adapt: Callable[[str], KcrfTagger],
        gold: Sequence[Review],
        *,
        parsed: bool = True,
    ) -> ByCategory:
        """Score each category with the tagger that `adapt` makes for it."""
        return {
            category: self.score(adapt(category), of(gold, category), parsed=parsed)[
                category
            ]
            for category in categories(gold)
        }

    def score_expanded(
        self, tagger: KcrfTagger, gold: Sequence[Review], *, parsed: bool = True
    ) -> ByCategory:
        return self.score_adapted(
            lambda c: self.expanded(tagger, of(self.reviews, c)), gold, parsed=parsed
        )


def new_tagger(model: Model | None = None, **settings: Any) -> KcrfTagger:
    tagger = blank_pipeline().add_pipe("kcrf_tagger", config=settings)
    if model:
        tagger.crf_model = model
    return tagger


def categories(reviews: Iterable[Review]) -> list[str]:
    return sorted({review.category or "" for review in reviews})


def of(reviews: Iterable[Review], *chosen: str) -> list[Review]:
    return [review for review in reviews if review.category in chosen]


def score_docs(gold: Sequence[Review], docs: Iterable[Doc]) -> ByCategory:
    """Score the tagger's span group, or the entities of a Doc that has none."""
    tagged = (
        review._replace(mentions=span_mentions(doc.spans.get("kcrf", doc.ents)))
        for review, doc in zip(gold, docs, strict=True)
    )
    return by_category(zip(gold, tagged, strict=True))[0]


def mean(
    scores: Mapping[str, Scores], only: Iterable[str] | None = None
) -> dict[str, float]:
    return mean_row(scores[name] for name in only or scores)
