import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_kcrf.errors import InputError, PipelineError
from spacy_kcrf.sets.expansion import expand
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.methods import METHODS
from spacy_kcrf.sets.query import Ranking
from spacy_kcrf.sets.spelling import name_key

SEEDS = ["iPad", "Kindle Fire", "Nexus 7"]
TABLETS = {"LG G Pad", "Motorola Xoom", "Asus Transformer", "Nexus 10", "Acer Iconia"}
ENSEMBLE = METHODS["ensemble"]


def grow(index, seeds=SEEDS, method=ENSEMBLE, notify=pytest.fail, **options):
    return expand(index, method, {"": seeds}, notify=notify, **options)[""]


def texts(candidates):
    return [candidate.text for candidate in candidates]


def test_the_default_finds_tablets_and_stops_before_other_nouns(index):
    found = texts(grow(index))
    assert set(found) >= TABLETS
    assert not [name for name in found if name.islower() or " and " in name]


def test_the_default_finds_lower_case_names(index):
    found = texts(grow(index, ["daughter", "son"], top=5))
    assert found[0] == "wife" and "husband" in found


def test_a_shared_number_is_no_shared_head_word(index):
    nexus_5, nexus_10, iphone_5 = (
        index.views.read("head_word", index.tokens.find(name)).keys[0]
        for name in ("Nexus 5", "Nexus 10", "iPhone 5")
    )
    assert nexus_10 == nexus_5 != iphone_5


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_results_are_ordered_explained_and_repeatable(index, index_folder, method):
    found = grow(index, method=method, top=10)
    scores = [name.score for name in found]
    assert len(found) == 10 and scores == sorted(scores, reverse=True)
    assert not set(SEEDS) & set(texts(found))
    assert all(name.text in name.example and name.count > 0 for name in found)
    assert found[0].contexts
    shouted = [seed.upper() for seed in SEEDS]
    assert grow(SetIndex.from_disk(index_folder), shouted, method, top=10) == found


def test_negatives_push_their_like_down(index):
    phones = ["Galaxy S4", "iPhone 5", "Galaxy S5"]
    before = [name for name in texts(grow(index, top=99)) if name not in phones]
    after = texts(grow(index, negatives=phones, top=99))
    assert not set(phones) & set(after)
    assert after.index("iPhone 6") > before.index("iPhone 6")


def test_each_name_goes_to_one_class(index):
    classes = {"TABLET": SEEDS, "PHONE": ["Galaxy S4", "iPhone 5", "LG G3"]}
    found = expand(index, ENSEMBLE, classes, top=30, notify=pytest.fail)
    tablets, phones = (set(texts(names)) for names in found.values())
    assert "Motorola Xoom" in tablets and "Galaxy S5" in phones
    assert not tablets & phones


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_seed_need_not_be_a_candidate(index, method):
    assert index.names.number("Transformer") is None
    assert grow(index, ["transformer"], method, top=1)[0].score > 0


def test_a_missing_seed_is_named_with_the_nearest_spellings(index):
    messages = []
    assert grow(index, [*SEEDS, "Motorolla Xom"], notify=messages.append) == grow(index)
    assert len(messages) == 1
    assert "'Motorolla Xom'" in messages[0] and "'Motorola Xoom'" in messages[0]


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        (["Kindel Fire"], {}, "No seed was found.*'Kindle Fire'"),
        ([], {}, "at least one"),
        ("iPad", {}, "list of names"),
        (["?!"], {}, "letter or a digit"),
        (["iPad"], {"negatives": ["IPAD"]}, "both a seed and a negative"),
        (["iPad"], {"top": 0}, "at least 1"),
    ],
)
def test_bad_queries_are_refused(index, seeds, options, message):
    with pytest.raises(InputError, match=message):
        grow(index, seeds, **options)


def test_a_method_must_score_every_name(index):
    with pytest.raises(PipelineError, match="each of the"):
        grow(index, method=lambda index, query: Ranking(np.ones(3)))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.data())
def test_tiny_corpora_give_finite_scores_or_a_clear_error(sample_docs, data):
    numbers = data.draw(st.lists(st.integers(0, 299), min_size=1, max_size=3))
    docs = [sample_docs[number] for number in numbers]
    words = [token.text for doc in docs for token in doc if token.is_alpha]
    seeds = data.draw(st.lists(st.sampled_from(words or ["x"]), min_size=1, max_size=3))
    for method in METHODS.values():
        try:
            found = grow(SetIndex.from_docs(docs), seeds, method)
        except InputError as error:
            assert "stop words" in str(error) or "no candidate" in str(error)
        else:
            assert np.isfinite([name.score for name in found]).all()
            assert not {*map(name_key, seeds)} & {*map(name_key, texts(found))}
