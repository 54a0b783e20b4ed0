import math
from dataclasses import replace

import numpy as np
import pytest

from spacy_kcrf.errors import InputError, PipelineError
from spacy_kcrf.knowledge.base import REMOVED
from spacy_kcrf.knowledge.reliable import entropy, select_by_entropy, tag_probabilities
from spacy_kcrf.pipelines import blank_pipeline

WORD = ("WORD",)
NEW_CATEGORY = [
    f"{start} my {name}{end}"
    for name in ("Zorbit", "Quillo")
    for start in (
        "It works great with",
        "Works fine in",
        "I bought this for",
        "I use it with",
    )
    for end in (".", " and it is fast.")
]


def test_entropy_by_the_papers_formulas():
    weights = np.array([[0, math.log(9)], [1.0, 1.0], [math.log(3), 0]])
    probabilities = tag_probabilities(weights)
    np.testing.assert_allclose(probabilities, [[0.1, 0.9], [0.5, 0.5], [0.75, 0.25]])
    np.testing.assert_allclose(
        entropy(probabilities), [0.3251, 0.6931, 0.5623], atol=1e-4
    )
    selected, tags = select_by_entropy(weights, delta=0.6)
    assert (selected.tolist(), tags[selected].tolist()) == ([0, 2], [1, 0])


@pytest.mark.parametrize("config", ["kcrf", "kcrf_paper"])
def test_it_learns_new_names_without_retraining(trained, config):
    nlp = trained(config)
    tagger = nlp.get_pipe("kcrf_tagger")
    before, doc = tagger.crf_model, nlp("The Zorbit sees it.")
    weight = sum(r.weight for r in tagger.explain(doc[1:2], top=None))
    rounds = tagger.expand(nlp.pipe(NEW_CATEGORY))
    pair = tagger.knowledge.get(WORD, "zorbit")
    assert pair in rounds[0].added
    assert (pair.round, pair.tag) == (1, "COMPLEMENT")
    assert pair.count >= 4 and "my Zorbit" in pair.example
    assert sum(r.weight for r in tagger.explain(doc[1:2], top=None)) > weight
    assert tagger.crf_model.crf is before.crf
    assert before.knowledge.get(WORD, "zorbit") is None


@pytest.mark.parametrize("config", ["kcrf", "kcrf_paper"])
def test_repeats_and_second_runs_change_nothing(trained, config):
    once, again = trained(config), trained(config)
    once.get_pipe("kcrf_tagger").expand(once.pipe(NEW_CATEGORY))
    tagger = again.get_pipe("kcrf_tagger")
    tagger.expand(again.pipe(NEW_CATEGORY + NEW_CATEGORY[:1] * 100))
    rounds = tagger.expand(again.pipe(NEW_CATEGORY))
    assert not any(round_.added or round_.regraded for round_ in rounds)
    assert list(tagger.knowledge) == list(once.get_pipe("kcrf_tagger").knowledge)


@pytest.mark.parametrize("config", ["kcrf", "kcrf_paper"])
def test_a_removed_pair_stays_out(trained, config):
    nlp = trained(config)
    tagger = nlp.get_pipe("kcrf_tagger")
    tagger.expand(nlp.pipe(NEW_CATEGORY[:4]))
    tagger.update_knowledge(
        [tagger.knowledge.get(WORD, "zorbit")._replace(status=REMOVED)]
    )
    tagger.expand(nlp.pipe(NEW_CATEGORY))
    assert tagger.knowledge.get(WORD, "zorbit").status == REMOVED
    assert not any(
        "the word 'zorbit'" in r.feature
        for r in tagger.explain(nlp("my Zorbit")[1:], top=None)
    )


def test_a_round_that_drifts_is_undone(trained, texts):
    nlp = trained("kcrf_paper")
    tagger = nlp.get_pipe("kcrf_tagger")
    model = tagger.crf_model
    tagger.crf_model = replace(
        model, expander=replace(model.expander, max_growth=1.001)
    )
    (round_,) = tagger.expand(nlp.pipe(texts))
    assert "undone" in round_.note
    assert tagger.knowledge is model.knowledge


def test_text_about_something_else_is_skipped():
    nlp = blank_pipeline()
    tagger = nlp.add_pipe("kcrf_tagger")
    before = tagger.crf_model
    (round_,) = tagger.expand(
        nlp.pipe(
            f"The phone rang at {hour}, and a camera crew arrived."
            for hour in range(24)
        )
    )
    assert "something else" in round_.note
    assert tagger.crf_model is before


def test_text_with_other_words_is_skipped():
    nlp = blank_pipeline()
    tagger = nlp.add_pipe("kcrf_tagger")
    before = tagger.crf_model
    (round_,) = tagger.expand(
        nlp.pipe(f"Funktioniert seit {n} Wochen with my iPad." for n in range(24))
    )
    assert "unlike the training text" in round_.note
    assert tagger.crf_model is before


def test_expanding_one_pipeline_leaves_another_alone():
    first, second = blank_pipeline(), blank_pipeline()
    tagger, other = first.add_pipe("kcrf_tagger"), second.add_pipe("kcrf_tagger")
    tagger.expand(first.pipe(NEW_CATEGORY))
    assert tagger.knowledge.get(WORD, "zorbit") and not other.knowledge.get(
        WORD, "zorbit"
    )


def test_an_expanded_set_becomes_word_knowledge(trained, texts):
    nlp = trained("kcrf")
    expander, tagger = nlp.add_pipe("set_expander"), nlp.get_pipe("kcrf_tagger")
    names = expander.fit(nlp.pipe(texts)).expand(["iPad Air", "Kindle Fire"], top=5)
    pairs = tagger.add_names([*names, "the Zorbit 7"])
    words = {pair.value for pair in pairs}
    assert {"zorbit", names[0].text.split()[0].lower()} <= words
    assert not words & {"the", "7"}
    assert any(
        "the word 'zorbit'" in r.feature and r.weight > 0
        for r in tagger.explain(nlp("my Zorbit")[1:], top=None)
    )


def test_bad_input(trained):
    paper = trained("kcrf_paper")
    tagger = paper.get_pipe("kcrf_tagger")
    with pytest.raises(InputError, match="no text"):
        tagger.expand([])
    with pytest.raises(InputError, match=r"nlp\.pipe"):
        tagger.expand(["a string"])
    with pytest.raises(PipelineError, match="has none"):
        tagger.expand([paper.make_doc("no parse")])
    with pytest.raises(PipelineError, match="no knowledge base"):
        trained("crf").get_pipe("kcrf_tagger").expand([])
