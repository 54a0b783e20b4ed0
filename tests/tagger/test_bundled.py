"""These fail if the code and the bundled model drift apart. Then rebuild it."""

import json
from pathlib import Path

import pytest

from spacy_kcrf.defaults import TAGGER
from spacy_kcrf.model import BUNDLED, bundled_model
from spacy_kcrf.pipelines import blank_pipeline, load_parser
from spacy_kcrf.tagger import BUNDLED_LABELS

EXPECTED = Path(__file__).parents[1] / "stored/bundled.json"


def test_it_was_trained_with_the_default_settings():
    model = bundled_model()
    assert model.scheme.labels == BUNDLED_LABELS
    assert model.scheme.name == TAGGER["tag_scheme"]
    assert model.parser_free.templates.texts == TAGGER["features"]
    assert model.crf.templates.texts == TAGGER["features"] + TAGGER["parse_features"]
    assert model.verdicts.features.mention == TAGGER["verdict_features"]["mention"]
    assert model.verdicts.features.context == TAGGER["verdict_features"]["context"]
    assert vars(model.expander.settings).items() <= TAGGER["knowledge"].items()
    assert list(map(len, model.lexicon.classes.centres)) == TAGGER["word_classes"]


def test_it_is_small_and_holds_no_sentence():
    assert BUNDLED.stat().st_size < 8_000_000
    pairs = list(bundled_model().knowledge)
    assert len(pairs) > 10_000
    assert not any(pair.example or len(pair.value.split()) > 1 for pair in pairs)


@pytest.mark.parametrize("name", ["parsed", "parser-free"])
def test_it_scores_as_when_it_was_built(name, held_out):
    nlp = load_parser() if name == "parsed" else blank_pipeline()
    nlp.add_pipe("kcrf_tagger")
    spans = [
        [span.text, span._.verdict, span._.kcrf_score, span._.verdict_score]
        for doc in nlp.pipe(review.text for review in held_out[:10])
        for span in doc.spans["kcrf"]
    ]
    expected = json.loads(EXPECTED.read_text("utf-8"))[name]
    assert expected and spans == [pytest.approx(row, abs=1e-4) for row in expected]
