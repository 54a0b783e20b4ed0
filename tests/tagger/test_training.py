import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_kcrf import defaults
from spacy_kcrf.errors import InputError, PipelineError
from spacy_kcrf.pipelines import blank_pipeline, load_parser


def example(nlp, text, **annotations):
    return Example.from_dict(nlp.make_doc(text), annotations)


@pytest.mark.parametrize("config", ["crf_no_deps", "crf", "kcrf_paper", "kcrf"])
def test_each_config_learns(trained, examples_of, held_out, config):
    nlp = trained(config)
    scores = nlp.evaluate(examples_of(nlp, held_out))
    assert scores["paper_f"] >= scores["ents_f"] > 0.55


def test_the_best_config_is_the_factorys_default(settings_of):
    assert defaults.TAGGER | settings_of("kcrf") == defaults.TAGGER
    assert set(defaults.TAGGER) - set(settings_of("kcrf")) == {"overlaps", "scorer"}


@pytest.mark.parametrize("tag_scheme", ["io", "bio", "biluo"])
def test_any_labels_and_language_replace_the_bundled_model(tag_scheme):
    nlp = spacy.blank("de")
    nlp.add_pipe("kcrf_tagger", config={"tag_scheme": tag_scheme})
    people, towns = ["Anna", "Jonas", "Mia", "Paul"], ["Ulm", "Bad Ems", "Kiel"]
    examples = [
        example(
            nlp,
            f"{who} wohnt in {where}.",
            entities=[
                (0, len(who), "PER"),
                (len(who) + 10, len(who + where) + 10, "LOC"),
            ],
        )
        for who in people
        for where in towns
    ]
    nlp.initialize(lambda: examples)
    doc = nlp("Lena wohnt in Bonn.")
    assert [(e.text, e.label_, e._.verdict) for e in doc.ents] == [
        ("Lena", "PER", None),
        ("Bonn", "LOC", None),
    ]
    assert nlp.pipe_labels["kcrf_tagger"] == ["LOC", "PER"]


@pytest.mark.parametrize(("tag", "expected"), [("-", ["pad"]), ("O", [])])
def test_a_missing_label_is_not_outside(tag, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("kcrf_tagger", config={"knowledge": None})
    known = [example(nlp, "fits my pad", entities=["O", "O", "U-X"]) for _ in range(4)]
    rest = [example(nlp, "fits my pad", entities=["O", "O", tag]) for _ in range(40)]
    nlp.initialize(lambda: known + rest)
    assert [e.text for e in nlp("fits my pad").ents] == expected


def test_a_span_group_serves_as_labels_unless_its_spans_overlap():
    nlp = spacy.blank("en")
    nlp.add_pipe("kcrf_tagger")
    spans = [(8, 11, "X")]
    nlp.initialize(lambda: [example(nlp, "fits my pad", spans={"kcrf": spans})] * 9)
    assert [e.label_ for e in nlp("fits my pad").ents] == ["X"]
    spans.append((5, 11, "X"))
    with pytest.raises(InputError, match=r"example 1.*overlap"):
        nlp.initialize(lambda: [example(nlp, "fits my pad", spans={"kcrf": spans})])


def test_labels_on_other_tokens_are_aligned_and_counted():
    nlp = spacy.blank("en")
    nlp.add_pipe("kcrf_tagger")
    gold = Doc(nlp.vocab, ["fits", "my", "Kindle"], [True, False, False])
    gold.ents = [Span(gold, 2, 3, "X")]
    with pytest.warns(UserWarning, match="9 span"):
        nlp.initialize(lambda: [Example(nlp.make_doc(gold.text), gold)] * 9)
    assert [e.text for e in nlp(gold.text).ents] == ["myKindle"]


def test_no_entities_is_an_error_but_no_data_keeps_the_bundled_model():
    nlp = blank_pipeline()
    nlp.add_pipe("kcrf_tagger")
    with pytest.raises(InputError, match="has a labelled entity"):
        nlp.initialize(lambda: [example(nlp, "Nice.", entities=[])])
    nlp.initialize()
    assert nlp("It works with my iPad.").ents


def test_streamed_examples_are_refused(labelled, examples_of):
    nlp = blank_pipeline()
    nlp.add_pipe("kcrf_tagger")
    nlp.config["training"]["max_epochs"] = -1
    with pytest.raises(PipelineError, match="only 100 examples"):
        nlp.initialize(lambda: examples_of(nlp, labelled))


def test_arcs_need_a_trained_parser(labelled, examples_of, settings_of):
    nlp = blank_pipeline()
    tagger = nlp.add_pipe("kcrf_tagger", config=settings_of("crf"))
    examples = examples_of(nlp, labelled)
    with pytest.raises(PipelineError, match="has none"):
        tagger.initialize(lambda: examples)
    nlp.add_pipe("parser", first=True).add_label("dobj")
    nlp.add_pipe("tagger", first=True).add_label("NN")
    with pytest.raises(PipelineError, match="untrained"):
        nlp.initialize(lambda: examples)


def test_training_is_repeatable_and_leaves_the_examples_alone(
    trained, labelled, examples_of
):
    nlp = load_parser()
    tagger = nlp.add_pipe("kcrf_tagger")
    examples = examples_of(nlp, labelled)
    tagger.initialize(lambda: examples)
    assert not examples[0].predicted.has_annotation("DEP")
    assert tagger.to_bytes() == trained("kcrf").get_pipe("kcrf_tagger").to_bytes()


def test_unlabelled_reviews_give_knowledge_but_leave_no_sentence(
    labelled, held_out, examples_of, root
):
    nlp = blank_pipeline()
    tagger = nlp.add_pipe("kcrf_tagger")
    unlabelled = root / "assets/reviews.jsonl"
    tagger.initialize(lambda: examples_of(nlp, labelled), unlabelled=unlabelled)
    assert nlp.evaluate(examples_of(nlp, held_out))["ents_f"] > 0.6
    assert tagger.knowledge.get(("WORD",), "touchpad")
    assert not any(pair.example for pair in tagger.knowledge)


@pytest.mark.parametrize("setting", [{"dropout": 1.0}, {"epochs": 0}, {"c1": -1.0}])
def test_an_optimizer_that_cannot_learn_is_refused(setting):
    with pytest.raises(PipelineError, match="0 <= dropout < 1"):
        spacy.blank("en").add_pipe("kcrf_tagger", config={"optimizer": setting})
