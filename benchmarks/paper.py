"""The KCRF paper's Table 1 on our data, beside spaCy's `ner`, and what it costs.

Run as `python -m benchmarks.paper DATA_DIR`.
"""

import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

import pycrfsuite
import typer
from spacy.tokens import Doc

from spacy_kcrf.batching import unlabelled_batches
from spacy_kcrf.examples import labelled_docs
from spacy_kcrf.tagger import KcrfTagger

from .cer import DEFAULT_CACHE, ByCategory, Data, categories, mean, of, score_docs
from .peers import trained_ner
from .tables import cpu_seconds, print_table

AS_PRINTED = {
    "optimizer__c2": 1.0,
    "knowledge__delta": 0.3,
    "knowledge__reliability": 0.8,
}
NO_GUARDS = {
    "knowledge__purity": None,
    "knowledge__expand_outside": True,
    "knowledge__max_growth": None,
}
VERBS_SHOWN = 8
TIMED_REVIEWS = 6000


def triple(row: dict[str, float], measure: str) -> str:
    return " ".join(f"{row[f'{measure}_{part}']:.2f}".lstrip("0") for part in "prf")


def print_table_one(results: dict[str, ByCategory], names: list[str]) -> None:
    for measure in ("paper", "exact"):
        rows = [
            [name, *(triple(r[name].row(), measure) for r in results.values())]
            for name in names
        ]
        rows.append(["mean", *(triple(mean(r), measure) for r in results.values())])
        rows.append(["mean F1", *(mean(r)[f"{measure}_f"] for r in results.values())])
        print_table(f"P, R and F1: {measure}", ["category", *results], rows)


def learned_verbs(tagger: KcrfTagger) -> str:
    counts: Counter[str] = Counter()
    for pair in tagger.knowledge:
        if pair.round and pair.key[0] == "DEP" and pair.key[3].startswith("VB"):
            counts[f"{pair.value} {pair.key[2]}".strip()] += pair.count
    return ", ".join(verb for verb, _ in counts.most_common(VERBS_SHOWN))


def variants(data: Data, results: dict[str, ByCategory]) -> Iterator[list]:
    def row(name: str, before: ByCategory, after: ByCategory) -> list:
        worst = min(after[c].paper.fscore - before[c].paper.fscore for c in after)
        first, last = mean(before), mean(after)
        return [
            name,
            first["paper_f"],
            last["paper_f"],
            last["paper_r"] - first["paper_r"],
            worst,
        ]

    yield row("kcrf_paper.cfg", results["CRF-Init"], results["KCRF"])
    for name, settings in (
        ("δ = 0.3, c2 = 1, with our guards", AS_PRINTED),
        ("the paper, literally", AS_PRINTED | NO_GUARDS),
    ):
        tagger = data.fit("kcrf_paper", data.train, **settings)
        yield row(
            name, data.score(tagger, data.test), data.score_expanded(tagger, data.test)
        )


def string_features(doc: Doc, known: dict[tuple, str]) -> list[list[str]]:
    """kcrf_paper.cfg's features, as one would write them for python-crfsuite."""
    words = ["<edge>"] * 4 + [token.lower_ for token in doc] + ["<edge>"] * 4
    tags = ["<edge>"] * 4 + [token.tag_ for token in doc] + ["<edge>"] * 4
    items: list[list[str]] = [[] for _ in doc]
    for i, token in enumerate(doc):
        word = words[i + 4]
        items[i] += [f"w{k}={words[i + k]}" for k in range(9)]
        items[i] += [f"t{k}={tags[i + k]}" for k in range(9)]
        items[i] += [
            f"d={sum(map(str.isdigit, word))}",
            f"s={'/' in word or '-' in word}",
        ]
        pairs = [(i, ("WORD",), word)]
        while token.dep_ == "conj":
            token = token.head
        relation, marker, governor = token.dep_, "", token.head
        if relation == "pobj":
            relation, marker, governor = "nmod", governor.lower_, governor.head
        if relation != "ROOT":
            pairs.append((i, ("DEP", relation, marker, governor.tag_), governor.lower_))
            pairs.append((governor.i, ("GOV", relation, marker, tags[i + 4]), word))
        for owner, key, value in pairs:
            if len(key) > 1:
                items[owner].append(f"{key}={value}")
            if tag := known.get((key, value)):
                items[owner].append(f"{tag}:{key}")
    return items


def crfsuite_seconds(data: Data, tagger: KcrfTagger, docs: list[Doc]) -> float:
    known = {pair[:2]: pair.tag for pair in tagger.knowledge}
    trainer = pycrfsuite.Trainer(params={"max_iterations": 20}, verbose=False)
    for doc, gold in zip(
        data.docs(data.train), labelled_docs(data.parser, data.train), strict=True
    ):
        trainer.append(string_features(doc, known), [t.ent_type_ or "O" for t in gold])
    reference = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        with reference.open(f"{folder}/model"):
            return cpu_seconds(
                lambda: [reference.tag(string_features(doc, known)) for doc in docs]
            )


def tagging_seconds(tagger: KcrfTagger, docs: list[Doc]) -> float:
    """Each run gets Docs that were never tagged."""
    runs = [[doc.copy() for doc in docs] for _ in range(3)]
    for doc in (doc for run in runs for doc in run):
        doc.spans.clear()
        doc.set_ents([], default="missing")
    return cpu_seconds(lambda: deque(tagger.pipe(runs.pop()), 0), len(runs))


def costs(data: Data, tagger: KcrfTagger) -> Iterator[list]:
    def parsing(reviews: list) -> float:
        return cpu_seconds(
            lambda: deque(data.parser.pipe((r.text for r in reviews), batch_size=64), 0)
        )

    reviews = data.reviews[:: len(data.reviews) // TIMED_REVIEWS][:TIMED_REVIEWS]
    docs, parse = data.docs(reviews), parsing(reviews)
    ours = tagging_seconds(tagger, docs)
    strings = crfsuite_seconds(data, tagger, docs)
    yield [f"parse {len(docs):,} reviews", parse, ""]
    yield [
        "tag them: strings and python-crfsuite",
        strings,
        f"{strings / parse:.1%} of parsing",
    ]
    yield [
        "tag them: ours",
        ours,
        f"{ours / parse:.2%} of parsing; {strings / ours:.0f}x the strings",
    ]
    model, batches = tagger.crf_model, list(unlabelled_batches(docs, parsed=True))
    seconds = cpu_seconds(lambda: model.expanded(batches))
    each = seconds / len(model.expanded(batches)[1])
    yield ["a round of expansion on them", each, f"{each / parse:.2%} of parsing"]
    parse = parsing(data.train)
    seconds = cpu_seconds(lambda: data.fit("kcrf_paper", data.train))
    yield [
        f"train on {len(data.train):,} parsed reviews",
        seconds,
        f"{seconds / parse:.1f}x parsing them",
    ]


def main(data_dir: Path, cache: Path = DEFAULT_CACHE) -> None:
    data = Data(data_dir, cache)
    names = categories(data.test)
    initial = data.fit("kcrf_paper", data.train)
    expanded = {name: data.expanded(initial, of(data.reviews, name)) for name in names}
    ner = trained_ner(data, "ner")
    results = {
        "CRF(-)DR": data.score(data.fit("crf_no_deps", data.train), data.test),
        "CRF": data.score(data.fit("crf", data.train), data.test),
        "CRF-Init": data.score(initial, data.test),
        "KCRF": data.score_adapted(expanded.__getitem__, data.test),
        "spaCy ner": score_docs(data.test, ner.pipe(r.text for r in data.test)),
    }
    print_table_one(results, names)
    print_table(
        "Context verbs",
        ["category", "learned"],
        ([n, learned_verbs(expanded[n])] for n in names),
    )
    header = [
        "settings",
        "paper F1 before",
        "after",
        "recall gained",
        "worst category's change",
    ]
    print_table("Expansion", header, variants(data, results))
    print_table("Time", ["work", "CPU seconds", ""], costs(data, initial))


if __name__ == "__main__":
    typer.run(main)
