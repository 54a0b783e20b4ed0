"""What users saved with a release must open in every later one.

stored/format-N holds what that format's first release made of assets/. Never
rewrite those files: a new format gets a new folder, and a migration.
"""

import json
from pathlib import Path

import pytest

from spacy_kcrf.pipelines import load_parser

TEXTS = [
    "It works with my Galaxy S4, but not with my iPad.",
    "I bought this for my Kindle Fire.",
]
FOLDERS = sorted(Path(__file__).parent.glob("stored/format-*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("config", ["kcrf", "kcrf_paper"])
def test_a_tagger_opens_whole(folder, expected, config, texts):
    nlp = load_parser(exclude=["ner"])
    tagger = nlp.add_pipe("kcrf_tagger", config={"threshold": 0.3})
    tagger.from_disk(folder / config)
    spans = [
        [span.text, span._.verdict, span._.kcrf_score]
        for doc in nlp.pipe(TEXTS)
        for span in doc.spans["kcrf"]
    ]
    assert spans == [pytest.approx(row, abs=1e-4) for row in expected[config]["spans"]]
    assert len(tagger.knowledge) == expected[config]["pairs"]
    assert tagger.knowledge.get(("WORD",), "zorbit").status == "pinned"
    assert tagger.expand(nlp.pipe(texts))[0].number > 1


def test_an_index_and_its_sets_open_whole(folder, expected):
    nlp = load_parser(exclude=["ner"])
    expander = nlp.add_pipe("set_expander").from_disk(folder / "sets")
    for name in expected["index"]:
        assert [(e.text, e.label_) for e in nlp(name).ents] == [(name, "PHONE")]
    ranked = expander.load_index(folder / "index").expand(["Galaxy S4"], top=10)
    assert set(expected["index"]) <= {name.text for name in ranked}
