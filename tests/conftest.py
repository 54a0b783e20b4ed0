import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from spacy.training import Example
from typer.testing import CliRunner

from spacy_kcrf.cli import app
from spacy_kcrf.examples import labelled_docs
from spacy_kcrf.files.labelled import read_labelled
from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.pipelines import blank_pipeline, load_parser

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def parser():
    return load_parser()


@pytest.fixture(scope="session")
def texts():
    return [review.text for review in read_reviews(ROOT / "assets/reviews.jsonl")]


@pytest.fixture(scope="session")
def labelled():
    return list(read_labelled(ROOT / "assets/labelled.jsonl"))


@pytest.fixture(scope="session")
def held_out():
    return list(read_labelled(ROOT / "assets/test.jsonl"))


@pytest.fixture(scope="session")
def examples_of():
    def examples_of(nlp, reviews):
        docs = labelled_docs(nlp, reviews)
        return [Example(nlp.make_doc(doc.text), doc) for doc in docs]

    return examples_of


@pytest.fixture(scope="session")
def settings_of():
    def settings_of(config):
        loaded = spacy.util.load_config(ROOT / f"configs/{config}.cfg")
        component = dict(loaded["components"]["kcrf_tagger"])
        del component["factory"]
        return component

    return settings_of


@pytest.fixture(scope="session")
def trained(labelled, examples_of, settings_of):
    """Make a new pipeline whose tagger has learned the sample, by a config."""

    def build(config, parser):
        nlp = load_parser(exclude=["ner"]) if parser else blank_pipeline()
        return nlp, nlp.add_pipe("kcrf_tagger", config=settings_of(config))

    @cache
    def model(config):
        nlp, tagger = build(config, parser=True)
        tagger.initialize(lambda: examples_of(nlp, labelled), nlp=nlp)
        return tagger.crf_model

    def trained(config, parser=True):
        nlp, tagger = build(config, parser)
        tagger.crf_model = model(config)
        return nlp

    return trained


@pytest.fixture(scope="session")
def found():
    """All that a tagger says about some Docs, as plain data."""

    def found(docs):
        return [
            [
                (
                    s.start_char,
                    s.end_char,
                    s.label_,
                    s._.verdict,
                    round(s._.kcrf_score, 6),
                )
                for s in doc.spans["kcrf"]
            ]
            for doc in docs
        ]

    return found


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def cli(*arguments, typed=None):
        result = CliRunner().invoke(
            app, [*map(str, arguments)], typed, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result

    return cli


@pytest.fixture(scope="session")
def python():
    """Run Python in a new process, and return what it printed."""

    def python(*arguments, **options):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            capture_output=True,
            text=True,
            **options,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return python
