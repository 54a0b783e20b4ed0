import math

import pytest
import spacy
from spacy.tokens import Span

from spacy_kcrf.crf.tokens import Tokens
from spacy_kcrf.errors import PipelineError
from spacy_kcrf.pipelines import blank_pipeline, load_parser

TEXT = "Works great in my Galaxy S4, but my Nikon D90 would not format it."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("kcrf_tagger")
    return nlp


def test_it_works_with_no_training(nlp):
    doc = nlp(TEXT)
    assert [(s.text, s.label_, s._.verdict) for s in doc.spans["kcrf"]] == [
        ("Galaxy S4", "COMPLEMENT", "works"),
        ("Nikon D90", "COMPLEMENT", "fails"),
    ]
    assert [e._.verdict for e in doc.ents if e.label_ == "COMPLEMENT"] == [
        "works",
        "fails",
    ]
    assert all(
        0.3 < s._.kcrf_score <= 1 and 1 / 3 < s._.verdict_score <= 1
        for s in doc.spans["kcrf"]
    )
    assert doc[:2]._.verdict is None
    assert not nlp.analyze_pipes()["problems"]["kcrf_tagger"]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("It does not work with my iPad.", ["fails"]),
        ("It worked in my Galaxy S3 for a week, then it died.", ["fails"]),
        ("No problems with my iPad.", ["works"]),
        ("I bought this for my wife's tablet.", ["unknown"]),
    ],
)
def test_verdicts(nlp, text, verdicts):
    doc = nlp(text)
    assert [span._.verdict for span in doc.spans["kcrf"]] == verdicts


def test_values_stay_with_their_span_when_the_group_is_edited(nlp):
    doc = nlp(TEXT)
    group = doc.spans["kcrf"]
    group[0], group[1] = group[1], group[0]
    assert [span._.verdict for span in group] == ["fails", "works"]


def test_one_by_one_is_the_same_as_in_batches(nlp, texts, found):
    assert found(map(nlp, texts[:40])) == found(nlp.pipe(texts[:40]))


@pytest.mark.parametrize("config", ["kcrf", "kcrf_paper"])
def test_odd_texts(trained, found, config):
    odd = ["", " ", "\0", "😀\0 works with my iPad 😀", "\n\n", "." * 500]
    assert any(found(trained(config).pipe(odd))[3])


def test_a_million_characters():
    nlp = blank_pipeline()
    nlp.add_pipe("kcrf_tagger")
    doc = nlp("It works great with my iPad. " * 34_000)
    assert len(doc.ents) == 34_000
    assert doc.ents[-1]._.verdict == "works"


def test_it_displaces_the_statistical_ner_but_not_a_users_entities():
    nlp = load_parser()
    text = "It works great with my Samsung Galaxy Note 3 and my Kindle Fire."
    assert any(
        "3" in entity.text or "Samsung" in entity.text for entity in nlp(text).ents
    )
    nlp.add_pipe("entity_ruler", before="ner").add_patterns(
        [{"label": "MINE", "pattern": "Kindle"}]
    )
    tagger = nlp.add_pipe("kcrf_tagger")
    doc = tagger(nlp(text))  # a second pass changes nothing
    assert [(e.text, e.label_) for e in doc.ents] == [
        ("Samsung Galaxy Note 3", "COMPLEMENT"),
        ("Kindle", "MINE"),
    ]
    assert [s.text for s in doc.spans["kcrf"]] == [
        "Samsung Galaxy Note 3",
        "Kindle Fire",
    ]


def test_the_threshold_trades_recall_for_precision(trained, texts):
    nlp, counts = trained("kcrf", parser=False), []
    for nlp.get_pipe("kcrf_tagger").threshold in (0.02, 0.3, 0.9, 1):
        counts.append(sum(len(doc.ents) for doc in nlp.pipe(texts)))
    assert counts[0] > counts[1] > counts[2] > counts[3] == 0
    with pytest.raises(PipelineError, match="from 0 to 1"):
        nlp.get_pipe("kcrf_tagger").threshold = 30


def test_the_papers_model_needs_a_parse(trained):
    with pytest.raises(PipelineError, match="Put a tagger and a parser before it"):
        trained("kcrf_paper", parser=False)(TEXT)


def test_a_parser_that_comes_later_is_an_error():
    nlp = load_parser()
    nlp.add_pipe("kcrf_tagger", first=True)
    with pytest.raises(PipelineError, match="after='parser'"):
        nlp(TEXT)


@pytest.mark.parametrize(
    ("lang", "config"), [("de", {}), ("en", {"features": ["word[0]"]})]
)
def test_the_bundled_model_does_not_stand_in_for_another(lang, config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("kcrf_tagger", config=config)
    with pytest.raises(PipelineError, match="untrained"):
        nlp(TEXT)


@pytest.mark.parametrize("config", ["kcrf", "kcrf_paper"])
def test_an_explanation_adds_up_to_the_spans_log_odds(trained, config):
    nlp = trained(config)
    tagger, doc = nlp.get_pipe("kcrf_tagger"), nlp("iPad")
    tagger.add_names(["iPad"])
    reasons = tagger.explain(Span(doc, 0, 1), top=None)
    model = tagger.crf_model
    outside, inside = model.crf.lattice(
        model.sheet(Tokens.from_docs([doc], parsed=True))
    ).marginals()[0, :2]
    assert sum(reason.weight for reason in reasons) == pytest.approx(
        math.log(inside / outside), abs=1e-4
    )
    assert any(r.from_knowledge and "the word 'ipad'" in r.feature for r in reasons)
    assert [abs(r.weight) for r in reasons] == sorted(
        (abs(r.weight) for r in reasons), reverse=True
    )


def test_spacy_imports_little_of_it(python):
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = set(python("-c", code).split())
    assert "spacy_kcrf.tagger" in loaded
    assert not loaded & {"numba", "scipy.sparse", "pycrfsuite", "spacy_kcrf.model"}


def test_no_span_starts_or_ends_with_white_space(nlp):
    text = "Works with my Galaxy S4 but not with my iPad Air.".replace(" ", "\xa0")
    doc = nlp(text)
    assert [span.text for span in doc.spans["kcrf"]] == ["Galaxy\xa0S4", "iPad\xa0Air"]
