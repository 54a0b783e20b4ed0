import csv
import json
import signal
import subprocess
import sys

import pytest
import spacy
from typer.testing import CliRunner

from spacy_kcrf.cli import app
from spacy_kcrf.errors import InputError, SavedDataError
from spacy_kcrf.sets import parsing
from spacy_kcrf.sets.answers import Answers
from spacy_kcrf.sets.index import SetIndex

SEEDS = ["--seed", "ipad", "--seed", "Kindle Fire", "--seed", "Nexus 7"]


def run(*arguments, typed=None):
    result = CliRunner().invoke(
        app, [*map(str, arguments)], typed, catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def names(result):
    return [record["text"] for record in records(result)]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def corpus(sample_reviews, tmp_path):
    path = tmp_path / "reviews.jsonl"
    path.write_bytes(b"".join(sample_reviews.read_bytes().splitlines(True)[:100]))
    return path


def test_every_way_of_running_gives_the_same_index(corpus, tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(parsing, "BATCH_CHARACTERS", 1000)
    run("index", corpus, "-o", tmp_path / "one")
    run("index", corpus, "-o", tmp_path / "two", "--workers", 2)
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        run("index", corpus, "-o", tmp_path / "dask", "--scheduler", address)
    assert contents(tmp_path / "two") == contents(tmp_path / "one")
    assert contents(tmp_path / "dask") == contents(tmp_path / "one")
    direct = records(run("expand-set", corpus, *SEEDS))
    assert direct and records(run("expand-set", tmp_path / "one", *SEEDS)) == direct


def test_a_failed_run_keeps_the_earlier_index(index, corpus, tmp_path):
    index.to_disk(tmp_path / "index")
    before = contents(tmp_path / "index")
    with pytest.raises(InputError, match=r"Review r001 .* --max-length"):
        run("index", corpus, "-o", tmp_path / "index", "--max-length", 10)
    assert contents(tmp_path / "index") == before


def test_a_saved_index_is_queried_without_spacy(index_folder):
    command = [sys.executable, "-X", "importtime", "-m", "spacy_kcrf", "expand-set"]
    done = subprocess.run(
        [*command, index_folder, *SEEDS, "--top", "3"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and "spacy" not in imported
    fields = ["text", "score", "count", "variants", "example", "contexts", "label"]
    assert [list(record) for record in records(done)] == [fields] * 3


def test_classes_become_ruler_patterns(index_folder):
    phones = ["--class", "PHONE=Galaxy S4", "--class", "PHONE=iPhone 5"]
    options = ["--label", "TABLET", "--not", "Nook HD", "--format", "patterns"]
    nlp = spacy.blank("en")
    patterns = records(run("expand-set", index_folder, *SEEDS, *phones, *options))
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    doc = nlp("An IPAD, a Nook HD, a motorola xoom and a Galaxy S5.")
    assert [(span.text, span.label_) for span in doc.ents] == [
        ("IPAD", "TABLET"),
        ("motorola xoom", "TABLET"),
        ("Galaxy S5", "PHONE"),
    ]


def test_review_text_stays_text(parser, tmp_path):
    texts = ["=1+1 fits my Nexus 7 and my Acer Iconia \x1b[2J.", "It fits my iPad."]
    SetIndex.from_docs(parser.pipe(texts)).to_disk(tmp_path / "index")
    query = ["expand-set", tmp_path / "index", "--seed", "iPad", "--top", 9]
    table = run(*query, "--format", "table").stdout
    assert "Acer Iconia" in table and "[2J" in table and "\x1b" not in table
    run(*query, "-o", tmp_path / "names.csv")
    rows = csv.DictReader((tmp_path / "names.csv").read_text("utf-8-sig").splitlines())
    assert {row["text"]: row for row in rows}["Nexus 7"]["example"].startswith("'=1+1")


def test_answers_are_saved_undone_and_resumed(index_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    query = ["expand-set", index_folder, *SEEDS]
    first = names(run(*query))[0]
    second = names(run(*query, "--seed", first))[0]
    assert names(run(*query, "--interactive", typed="y\nwhat\ny\nu\nn\ns\nq\n")) == [
        first
    ]
    (saved,) = tmp_path.glob("*.answers.csv")
    answers = Answers.read(saved, "TERM")
    assert answers.classes["TERM"][3:] == [first] and answers.rejected == [second]
    third = names(run("expand-set", index_folder, "--answers", saved))[0]
    assert names(run(*query, "--interactive", typed="y\n")) == [first, third]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_loses_no_answer(index_folder, tmp_path, stop):
    saved = tmp_path / "answers.csv"
    command = [sys.executable, "-m", "spacy_kcrf", "expand-set", index_folder, *SEEDS]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*command, "--interactive", "--answers", saved], text=True, **pipes
    ) as process:
        process.stdin.write("y\n")
        process.stdin.flush()
        questions = (line for line in process.stderr if line.startswith("TERM?"))
        accepted, _ = next(questions), next(questions)
        process.send_signal(stop)
        process.communicate()
    assert Answers.read(saved, "TERM").classes["TERM"][3] in accepted


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give some seeds"),
        ([*SEEDS, "--method", "magic"], "not one of ensemble, s-em"),
        ([*SEEDS, "--window", 6], "paper's methods"),
        ([*SEEDS, "--method", "s-em", "--window", 0], "from 1 to"),
        ([*SEEDS, "--candidates", "entities"], "is an index"),
        ([*SEEDS, "--not", "IPAD"], "both a seed"),
        ([*SEEDS, "-o", "names.xlsx"], "Name a .csv or .jsonl"),
        (["--class", "iPad"], "LABEL=NAME"),
    ],
)
def test_bad_options_are_refused(index_folder, options, message):
    with pytest.raises(InputError, match=message):
        run("expand-set", index_folder, *options)


def test_a_retyped_label_is_the_same_class(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("Name;Member;Label\niPad;Yes;TABLET\nNexus 7;y;tablet.\n")
    assert Answers.read(path, "TERM").classes == {"TABLET": ["iPad", "Nexus 7"]}


def test_bad_files_are_refused(index, tmp_path):
    index.to_disk(tmp_path / "index")
    answers = tmp_path / "answers.csv"
    answers.write_text("name,member\niPad,yes\nNexus 7,perhaps\n")
    with pytest.raises(InputError, match="line 3: member must be yes or no"):
        run("expand-set", tmp_path / "index", "--answers", answers)
    (tmp_path / "index" / "corpus.kcrf").unlink()
    with pytest.raises(SavedDataError, match="Build the index again"):
        run("expand-set", tmp_path / "index", *SEEDS)
