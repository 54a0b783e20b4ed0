"""The bundled model and kcrf.cfg beside their peers, on test/.

Run as `python -m benchmarks.accuracy DATA_DIR`, after `spacy project run bundle`,
which leaves the teacher and its labels. The teacher needs the `distill` extra.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

from spacy_kcrf.crf.tokens import Tokens
from spacy_kcrf.examples import Aligner
from spacy_kcrf.files.labelled import read_labelled
from spacy_kcrf.model import Model
from spacy_kcrf.records import VERDICTS, Review
from spacy_kcrf.scoring import Scores, by_category
from spacy_kcrf.streaming import tag_reviews
from spacy_kcrf.tagger import KcrfTagger

from .cer import (
    DEFAULT_CACHE,
    OUT_OF_DOMAIN,
    ByCategory,
    Data,
    mean,
    new_tagger,
    score_docs,
)
from .peers import teacher_labels, trained_ner
from .tables import cpu_seconds, print_table

SIZES = (50, 100, 200, 400, 800, 1200)


def systems(
    data: Data, plain: KcrfTagger, teacher: Path, taught: Path
) -> Iterator[tuple[str, ByCategory]]:
    def score(tagged: list[Review] | Iterator[Review]) -> ByCategory:
        return by_category(zip(data.test, tagged, strict=True))[0]

    bundled = new_tagger()
    yield "bundled, everything parsed", data.score(bundled, data.test)
    yield "tag", score(tag_reviews(data.test))
    yield "tag --fast", score(tag_reviews(data.test, fast=True))
    yield "bundled, expanded per category", data.score_expanded(bundled, data.test)
    yield "kcrf.cfg, no teacher", data.score(plain, data.test)
    yield "kcrf.cfg, no teacher, no parser", data.score(plain, data.test, parsed=False)
    yield "kcrf.cfg, no teacher, expanded", data.score_expanded(plain, data.test)
    texts, rates = [review.text for review in data.test], {}
    tokens = sum(map(len, data.docs(data.test)))

    def timed(name: str, results: Iterator) -> list:
        done: list = []
        rates[name] = tokens / cpu_seconds(lambda: done.extend(results))
        (data.cache / "peer-speed.json").write_text(json.dumps(rates))
        return done

    gold = {review.text for review in data.train}
    silver = [review for review in read_labelled(taught) if review.text not in gold]
    for name, folder, options in (
        ("spaCy ner", "ner", {}),
        ("spaCy ner, vectors", "ner-vectors", {"vectors": True}),
        (
            "spaCy ner, vectors, taught",
            "ner-taught",
            {"vectors": True, "taught": silver},
        ),
    ):
        ner = trained_ner(data, folder, **options)
        yield name, score_docs(data.test, timed(name, ner.pipe(texts, batch_size=64)))
    yield "the teacher", score(timed("the teacher", teacher_labels(teacher, data.test)))


def verdicts_on_gold(data: Data, model: Model, gold: list[Review]) -> dict[str, float]:
    scores, align = Scores(), Aligner()
    for review, doc in zip(gold, data.docs(gold, parsed=False), strict=True):
        spans, wanted, _ = align(doc, review)
        if spans:
            rows = np.array([(span.start, span.end, 0) for span in spans])
            sheet = model.sheet(Tokens.from_docs([doc], parsed=False))
            given = model.verdicts.predict(sheet, rows).argmax(axis=1)
            scores.verdicts.update(
                zip(wanted, (VERDICTS[i] for i in given), strict=True)
            )
    return scores.verdict_f1()


def learning_curve(data: Data, whole: KcrfTagger) -> Iterator[list]:
    shuffled = random.Random(0).sample(data.train, len(data.train))
    for size in SIZES:
        ours = whole
        if size < len(shuffled):
            ours = data.fit("kcrf", shuffled[:size], unlabelled=data.unlabelled_file())
        paper = data.fit("kcrf_paper", shuffled[:size])
        yield [
            size,
            *(
                mean(data.score(tagger, data.test))["exact_f"]
                for tagger in (ours, paper)
            ),
        ]


def main(
    data_dir: Path,
    teacher: Path = Path("training/teacher"),
    taught: Path = Path("corpus/bundle/taught.jsonl"),
    cache: Path = DEFAULT_CACHE,
) -> None:
    data, exact = Data(data_dir, cache), {}
    plain = data.fit("kcrf", data.train, unlabelled=data.unlabelled_file())

    def rows() -> Iterator[list]:
        for name, scores in systems(data, plain, teacher, taught):
            row = mean(scores)
            exact[name] = row["exact_f"]
            unseen = mean(scores, OUT_OF_DOMAIN)["exact_f"]
            yield [
                name,
                row["exact_p"],
                row["exact_r"],
                row["exact_f"],
                unseen,
                row["paper_f"],
            ]

    print_table(
        "Spans", ["system", "P", "R", "exact F1", "out-of-domain", "paper F1"], rows()
    )
    (cache / "accuracy.json").write_text(json.dumps(exact))
    models = {
        "bundled": new_tagger().crf_model,
        "kcrf.cfg, no teacher": plain.crf_model,
    }
    print_table(
        "Verdict F1 on gold spans",
        ["system", *VERDICTS, "macro"],
        (
            [name, *verdicts_on_gold(data, m, data.test).values()]
            for name, m in models.items()
        ),
    )
    print_table(
        "Exact F1 by labelled reviews",
        ["reviews", "kcrf", "kcrf_paper"],
        learning_curve(data, plain),
    )


if __name__ == "__main__":
    typer.run(main)
