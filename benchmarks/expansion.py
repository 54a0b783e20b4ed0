"""What expansion gains on new categories, and what odd input to it costs.

Run as `python -m benchmarks.expansion DATA_DIR SETS_DIR`. The model is kcrf.cfg, and
its training saw no text of the three categories. SETS_DIR gives the off-topic text.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from warnings import warn

import typer

from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.knowledge.edits import weight
from spacy_kcrf.records import Review
from spacy_kcrf.sets.ensemble import rank_by_ensemble
from spacy_kcrf.sets.expansion import expand
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.parsing import load_indexing_pipeline
from spacy_kcrf.tagger import KcrfTagger

from .cer import DEFAULT_CACHE, OUT_OF_DOMAIN, Data, categories, mean, new_tagger, of
from .tables import print_table

# What a user of each category would think of first.
SEEDS = {
    "headphones": ["iPod", "iPhone", "iPad"],
    "mouse": ["Windows 7", "Mac", "laptop"],
    "remote_control": ["TV", "DVD player", "receiver"],
}
OFF_TOPIC_TEXTS = 3000
SHOWN = 10

Adapt = Callable[[str], KcrfTagger]


@cache
def set_of(data: Data, category: str) -> list:
    texts = (review.text for review in of(data.reviews, category))
    index = SetIndex.from_docs(load_indexing_pipeline(None, "names").pipe(texts))
    names = expand(index, rank_by_ensemble, {"": SEEDS[category]}, notify=warn)[""]
    return [*SEEDS[category], *names]


def with_set(data: Data, tagger: KcrfTagger, category: str) -> KcrfTagger:
    copy = new_tagger(tagger.crf_model)
    copy.add_names(set_of(data, category))
    return copy


def ways(
    data: Data, base: KcrfTagger, off_topic: dict[str, list[Review]]
) -> dict[str, Adapt]:
    def own(category: str) -> list[Review]:
        return of(data.reviews, category)

    def once(category: str) -> KcrfTagger:
        return data.expanded(base, own(category))

    return {
        "nothing": lambda c: base,
        "the category's reviews": once,
        "the same, twice": lambda c: data.expanded(once(c), own(c)),
        "50 of them": lambda c: data.expanded(base, own(c)[:50]),
        "1,000 copies of one": lambda c: data.expanded(base, own(c)[:1] * 1000),
        **{
            f"off-topic text: {name}": lambda c, texts=texts: data.expanded(base, texts)
            for name, texts in off_topic.items()
        },
        "a set from three seeds": lambda c: with_set(data, base, c),
        "the reviews, then the set": lambda c: with_set(data, once(c), c),
    }


def rows(data: Data, adaptations: dict[str, Adapt]) -> Iterator[list]:
    for name, adapt in adaptations.items():
        scores = data.score_adapted(adapt, of(data.test, *OUT_OF_DOMAIN))
        row = mean(scores)
        each = [scores[category].exact.fscore for category in OUT_OF_DOMAIN]
        yield [name, row["exact_p"], row["exact_r"], row["exact_f"], *each]


def learned(data: Data, base: KcrfTagger) -> Iterator[list]:
    for category in OUT_OF_DOMAIN:
        known, grown = (
            base.knowledge,
            data.expanded(base, of(data.reviews, category)).knowledge,
        )
        risen = [
            pair
            for pair in sorted(grown, key=weight, reverse=True)
            if not (old := known.get(*pair[:2])) or known.grade(old) < grown.grade(pair)
        ]
        yield [
            category,
            *(
                ", ".join([p.value for p in risen if p.key == (name,)][:SHOWN])
                for name in known.types.names
            ),
        ]


def main(data_dir: Path, sets_dir: Path, cache: Path = DEFAULT_CACHE) -> None:
    data = Data(data_dir, cache)
    base = data.fit(
        "kcrf", data.train, unlabelled=data.unlabelled_file(categories(data.train))
    )
    off_topic = {
        name: list(
            islice(read_reviews(sets_dir / name / "corpus.jsonl.gz"), OFF_TOPIC_TEXTS)
        )
        for name in ("fewnerd", "cars")
    }
    header = ["expanded on", "P", "R", "exact F1", *OUT_OF_DOMAIN]
    print_table("kcrf.cfg", header, rows(data, ways(data, base, off_topic)))
    print_table(
        "The bundled model", header, rows(data, ways(data, new_tagger(), off_topic))
    )
    print_table(
        "Learned", ["category", *base.knowledge.types.names], learned(data, base)
    )


if __name__ == "__main__":
    typer.run(main)
