import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.cli.package import package
from spacy.tokens import Doc, Span

from spacy_kcrf.errors import PipelineError, SavedDataError
from spacy_kcrf.sets.query import Ranking

SEEDS = ["iPad", "Kindle Fire", "Nexus 7"]
TEXT = "My IPAD2 and my motorola xoom fit."
ENTITIES = [("IPAD2", "TABLET", "iPad 2"), ("motorola xoom", "TABLET", "Motorola Xoom")]


def entities(doc):
    return [(span.text, span.label_, span.id_) for span in doc.ents]


def with_tablets(index_folder, nlp=None, **config):
    nlp = nlp or spacy.blank("en")
    expander = nlp.add_pipe("set_expander", config=config)
    expander.load_index(index_folder).add_set("TABLET", SEEDS)
    return nlp, expander


def test_members_displace_the_statistical_ner(sample_docs):
    nlp = spacy.load("en_core_web_sm")
    expander = nlp.add_pipe("set_expander")
    assert list(nlp("No sets yet.").spans["sets"]) == []
    expander.fit(sample_docs).add_set("TABLET", SEEDS)
    doc = nlp("In Paris I used a Nexus 10.")
    assert entities(doc) == [("Paris", "GPE", ""), ("Nexus 10", "TABLET", "Nexus 10")]
    assert entities(expander(doc)) == entities(nlp(doc.text))
    assert expander.labels == ("TABLET",)


def test_a_users_entity_stays_and_the_group_has_the_member(index_folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "BRAND", "pattern": "motorola"}]
    )
    doc = with_tablets(index_folder, nlp)[0](TEXT)
    assert [span.label_ for span in doc.ents] == ["TABLET", "BRAND"]
    assert [span.text for span in doc.spans["sets"]] == ["IPAD2", "motorola xoom"]


def test_an_everyday_word_matches_only_as_a_name(index_folder):
    nlp, expander = with_tablets(index_folder)
    expander.remove_set("TABLET")
    expander.set_members("CAR", ["Fit", "Yaris"])
    assert [e.text for e in nlp("Will it fit a yaris or a Fit?").ents] == [
        "yaris",
        "Fit",
    ]


@pytest.mark.parametrize("ruler", ["entity_ruler", "span_ruler"])
def test_patterns_load_into_the_rulers(index_folder, ruler):
    nlp = spacy.blank("en")
    config = {"annotate_ents": True} if ruler == "span_ruler" else {}
    nlp.add_pipe(ruler, config=config).add_patterns(
        with_tablets(index_folder)[1].patterns
    )
    assert entities(nlp(TEXT)) == ENTITIES


def through_disk(nlp, folder):
    nlp.to_disk(folder)
    return spacy.load(folder)


def through_bytes(nlp, folder):
    return spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())


@pytest.mark.parametrize("copy", [through_disk, through_bytes])
@pytest.mark.parametrize("save_index", [False, True])
def test_sets_are_saved_and_the_index_on_request(
    index_folder, tmp_path, copy, save_index
):
    nlp, expander = with_tablets(index_folder, save_index=save_index)
    loaded = copy(nlp, tmp_path)
    assert entities(loaded(TEXT)) == ENTITIES
    assert loaded.get_pipe("set_expander").sets == expander.sets
    assert (b"hallway" in nlp.to_bytes()) == save_index
    if save_index:
        assert loaded.get_pipe("set_expander").expand(SEEDS) == expander.expand(SEEDS)
    else:
        with pytest.raises(PipelineError, match="save_index"):
            loaded.get_pipe("set_expander").expand(SEEDS)


def test_saving_again_leaves_no_index_behind(index_folder, tmp_path):
    nlp, expander = with_tablets(index_folder, save_index=True)
    nlp.to_disk(tmp_path)
    expander.to_disk(tmp_path / "set_expander", exclude=["index"])
    (saved,) = (tmp_path / "set_expander").iterdir()
    saved.write_bytes(saved.read_bytes()[:-1])
    with pytest.raises(SavedDataError, match=r"sets\.kcrf"):
        spacy.load(tmp_path)


def test_pickle_and_two_processes(index_folder):
    nlp, expander = with_tablets(index_folder)
    copied = pickle.loads(pickle.dumps(nlp))
    assert entities(copied(TEXT)) == ENTITIES
    assert copied.get_pipe("set_expander").expand(SEEDS) == expander.expand(SEEDS)
    for doc in nlp.pipe([TEXT] * 4, n_process=2, batch_size=1):
        assert entities(doc) == ENTITIES and len(doc.spans["sets"]) == 2


def test_a_config_builds_a_package_without_the_corpus(index_folder, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("set_expander")
    config = nlp.config.copy()
    config["initialize"]["components"]["set_expander"] = {
        "index": str(index_folder),
        "seeds": {"TABLET": SEEDS},
        "members": {"TOOL": ["hex key"]},
    }
    config.to_disk(tmp_path / "config.cfg")
    spacy.cli.app(
        ["assemble", str(tmp_path / "config.cfg"), str(tmp_path / "model")],
        standalone_mode=False,
    )
    (tmp_path / "packages").mkdir()
    package(tmp_path / "model", tmp_path / "packages", name="sets", create_sdist=False)
    (root,) = (tmp_path / "packages").iterdir()
    # An installer would put it there.
    shutil.copy(root / "meta.json", root / "en_sets")
    assert not [
        f for f in root.rglob("*") if f.is_file() and b"hallway" in f.read_bytes()
    ]
    script = (
        "import sys, en_sets\n"
        "print(*en_sets.load()('A Hex Key for my nexus 10').ents, sep='|')\n"
        "print('spacy_kcrf.sets.index' in sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=root, text=True
    )
    assert printed.splitlines() == ["Hex Key|nexus 10", "False"]


@spacy.registry.misc("tests.longest_first.v1")
def make_longest_first():
    return lambda index, query: Ranking(np.array([*map(len, index.names.keys)]))


@spacy.registry.misc("tests.adverbs.v1")
def make_adverbs():
    return lambda doc: (doc[t.i : t.i + 1] for t in doc if t.pos_ == "ADV")


def test_a_user_registers_a_method_and_a_finder(parser):
    config = {
        "method": {"@misc": "tests.longest_first.v1"},
        "candidates": {"@misc": "tests.adverbs.v1"},
    }
    expander = spacy.blank("en").add_pipe("set_expander", config=config)
    expander.fit([parser("It runs slowly. It stops unexpectedly. It beeps loudly.")])
    assert [name.text for name in expander.expand(["slowly"])] == [
        "unexpectedly",
        "loudly",
    ]


@pytest.mark.parametrize(
    ("name", "registered"),
    [
        ("ensemble", {"@misc": "spacy_kcrf.ensemble.v1"}),
        ("s-em", {"@misc": "spacy_kcrf.s_em.v1"}),
        ("bayesian-sets", {"@misc": "spacy_kcrf.bayesian_sets.v1"}),
        ("distr-sim", {"@misc": "spacy_kcrf.distr_sim.v1"}),
        ("distr-sim-freq", {"@misc": "spacy_kcrf.distr_sim.v1", "frequency": True}),
    ],
)
def test_registered_methods_match_the_named_ones(index_folder, name, registered):
    _, expander = with_tablets(index_folder, method=registered)
    assert expander.expand(SEEDS) == expander.expand(SEEDS, method=name)


@pytest.mark.parametrize("candidates", ["entities", "kcrf"])
def test_candidates_from_entities_or_a_span_group(parser, candidates):
    doc = Doc(parser.vocab).from_bytes(
        parser("It fits red cups and blue mugs.").to_bytes()
    )
    expander = spacy.blank("en").add_pipe(
        "set_expander", config={"candidates": candidates}
    )
    spans = [Span(doc, 2, 4, "THING"), Span(doc, 5, 7, "THING")]
    if candidates == "kcrf":
        doc.spans.pop("kcrf", None)
        with pytest.raises(PipelineError, match="Add the component"):
            expander.fit([doc])
        doc.spans["kcrf"] = spans
    else:
        doc.ents = spans
    assert [name.text for name in expander.fit([doc]).expand(["red cups"])] == [
        "blue mugs"
    ]
