"""Whole commands beside spaCy's `ner`, on one core: small, usual and ten times that.

Run as `python -m benchmarks.speed DATA_DIR`, on an idle machine with two cores.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import typer

from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.pipelines import blank_pipeline, load_parser

from .cer import DEFAULT_CACHE, NOT_PARSING
from .tables import cpu_seconds, print_table

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SHORT_REVIEW = "Works great in my Galaxy S4, but my Nikon D90 would not format it."
# The peers read the same files, and write nothing.
PEER = """
import collections, sys, spacy
from spacy_kcrf.files.reviews import read_reviews
nlp = {load}
texts = (review.text for review in read_reviews(sys.argv[1]))
collections.deque(nlp.pipe(texts, batch_size=64), 0)
"""
NOT_NER = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
NER = PEER.format(load=f"spacy.load('en_core_web_sm', exclude={NOT_NER})")
TOKENIZER = PEER.format(load="spacy.blank('en')")


class Run(NamedTuple):
    seconds: float
    megabytes: int


def run(*arguments: object, repeats: int = 1) -> Run:
    """The quickest run of a new Python process, by the wall clock."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            env=os.environ | ONE_THREAD,
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{arguments} failed")
        runs.append(Run(time.perf_counter() - start, usage.ru_maxrss // 1024))
    return min(runs)


def command(*arguments: object, repeats: int = 1) -> Run:
    return run("-m", "spacy_kcrf", *arguments, repeats=repeats)


def write_copies(source: Path, path: Path, copies: int, step: int = 1) -> Path:
    """Each copy's long words are respelled, so that new strings keep arriving."""
    with path.open("w") as file:
        for copy in range(copies):
            for i, review in enumerate(read_reviews(source)):
                if i % step == 0:
                    mark = chr(ord("a") + copy) if copy else ""
                    words = (
                        w[0] + mark + w[1:] if len(w) > 7 else w
                        for w in review.text.split(" ")
                    )
                    record = {
                        "text": " ".join(words),
                        "product": f"{review.product}{mark}",
                    }
                    file.write(json.dumps(record) + "\n")
    return path


def against_ner(folder: Path, out: Path, rates: dict[str, float]) -> Iterator[list]:
    tokenizer = blank_pipeline().tokenizer
    tokens = sum(len(tokenizer(review.text)) for review in read_reviews(folder))
    tag = ("tag", folder, "-o", out / "tagged.jsonl")
    ner = run("-c", NER, folder)
    for name, result in (
        ("spaCy ner", ner),
        ("spaCy's tokenizer", run("-c", TOKENIZER, folder, repeats=3)),
        ("tag", command(*tag, repeats=2)),
        ("tag --workers 2", command(*tag, "--workers", 2, repeats=2)),
        ("tag --fast", command(*tag, "--fast", repeats=3)),
        ("tag --fast --workers 2", command(*tag, "--fast", "--workers", 2, repeats=3)),
    ):
        rates.setdefault(name, tokens / result.seconds)
        yield [
            name,
            f"{result.seconds:.2f}",
            f"{tokens / result.seconds:,.0f}",
            f"{ner.seconds / result.seconds:.1f}x",
        ]


def one_review(out: Path) -> Iterator[list]:
    (out / "one.txt").write_text(SHORT_REVIEW)
    spacy = run("-c", "import spacy", repeats=7).seconds
    yield ["python -c 'import spacy'", spacy, ""]
    for arguments in (["tag", "--fast"], ["tag"], ["report", "-o", out / "one.html"]):
        seconds = command(*arguments, out / "one.txt", repeats=7).seconds
        yield [
            " ".join(map(str, arguments[:2])).removesuffix(" -o"),
            seconds,
            f"{seconds / spacy:.2f}x",
        ]
    for arguments in (["knowledge"], ["--help"]):
        seconds = command(*arguments, repeats=7).seconds
        yield [arguments[0], seconds, f"{seconds / spacy:.2f}x"]


def component(folder: Path, rates: dict[str, float]) -> Iterator[list]:
    nlp = load_parser(exclude=NOT_PARSING)
    tagger = nlp.add_pipe("kcrf_tagger")
    nlp.disable_pipe("kcrf_tagger")
    tagger(nlp(SHORT_REVIEW))

    def times() -> tuple[float, float]:
        start = time.perf_counter()
        doc = nlp(SHORT_REVIEW)
        parsed = time.perf_counter()
        tagger(doc)
        return parsed - start, time.perf_counter() - parsed

    parse, tag = map(median, zip(*(times() for _ in range(500)), strict=True))
    yield [
        "nlp(text), one short review",
        parse * 1000,
        tag * 1000,
        f"{tag / parse:.1%}",
    ]
    texts, docs = [review.text for review in read_reviews(folder)], []
    parse = cpu_seconds(lambda: docs.extend(nlp.pipe(texts, batch_size=64)))
    tag = cpu_seconds(lambda: deque(tagger.pipe(docs), 0))
    rates["bundled, everything parsed"] = sum(map(len, docs)) / (parse + tag)
    yield [
        f"nlp.pipe, {len(docs):,} reviews",
        round(parse * 1000),
        round(tag * 1000),
        f"{tag / parse:.1%}",
    ]


def scaling(data_dir: Path, out: Path) -> Iterator[list]:
    for arguments, step in (
        (["tag", "--fast", "-o", out / "tagged.jsonl"], 1),
        (["tag", "-o", out / "tagged.jsonl"], 1),
        (["report", "--fast", "-o", out / "report.html"], 1),
        (["expand-knowledge", "-o", out / "expanded"], 1),
        (["index", "-o", out / "index"], 10),
    ):
        row = [" ".join(map(str, arguments[:-2]))]
        for copies in (1, 10):
            path = write_copies(
                data_dir / "reviews", out / "copies.jsonl", copies, step
            )
            result = command(*arguments, path)
            with path.open() as file:
                row += [
                    f"{sum(1 for _ in file):,}",
                    f"{result.seconds:.1f}",
                    result.megabytes,
                ]
        yield row


def other_commands(data_dir: Path, out: Path) -> Iterator[list]:
    train, dev = out / "train.spacy", out / "dev.spacy"
    yield [
        "convert, train/",
        *command("convert", data_dir / "train", "-o", train, "--dev", dev),
    ]
    for config in ("kcrf_paper", "kcrf"):
        paths = ["--paths.train", train, "--paths.dev", dev, "-o", out / config]
        yield [
            f"spacy train {config}.cfg",
            *run("-m", "spacy", "train", f"configs/{config}.cfg", *paths),
        ]
    yield [
        "evaluate, test/",
        *command("evaluate", data_dir / "test", "--errors", out / "errors.jsonl"),
    ]
    yield ["knowledge --export", *command("knowledge", "--export", out / "k.csv")]
    yield [
        "knowledge --load",
        *command("knowledge", "--load", out / "k.csv", "-o", out / "edited"),
    ]


def main(data_dir: Path, cache: Path = DEFAULT_CACHE, scale: bool = True) -> None:
    rates: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        command("tag", data_dir / "fresh", "-o", out / "tagged.jsonl")  # compiles
        print_table(
            "A cold start", ["command", "seconds", "to import spacy"], one_review(out)
        )
        if scale:  # first, since a child's peak memory starts at its parent's
            header = ["command", *(["reviews", "seconds", "MB"] * 2)]
            print_table("Ten times the input", header, scaling(data_dir, out))
        print_table(
            "Other commands",
            ["command", "seconds", "MB"],
            other_commands(data_dir, out),
        )
        for name in ("reviews", "fresh"):
            header = ["command", "seconds", "tokens/s", "to ner"]
            print_table(f"{name}/", header, against_ner(data_dir / name, out, rates))
        header = ["call", "parser, ms", "tagger, ms", "added"]
        print_table("The component", header, component(data_dir / "fresh", rates))
    cache.mkdir(parents=True, exist_ok=True)
    (cache / "speed.json").write_text(json.dumps(rates))


if __name__ == "__main__":
    typer.run(main)
