"""Each of the paper's methods, against an example worked from its formulas."""

from math import hypot, log, sqrt
from statistics import median

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from spacy_kcrf.errors import InputError
from spacy_kcrf.sets.bayesian_sets import BayesianSets
from spacy_kcrf.sets.candidates import find_proper_nouns
from spacy_kcrf.sets.distributional import DistributionalSimilarity
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.occurrences import (
    Occurrences,
    WindowMethod,
    median_times_log_frequency,
)
from spacy_kcrf.sets.query import Query, find_seed
from spacy_kcrf.sets.spy_em import SpyEM, choose_spies, reliable_negatives


def occurrences(positive, unlabelled, owners, negative=()):
    width = len(positive[0])
    parts = (positive, negative, unlabelled)
    vectors = [csr_array(np.array(rows, float).reshape(-1, width)) for rows in parts]
    return Occurrences(*vectors, np.array(owners))


def test_candidates_are_runs_of_proper_nouns_and_numbers(parser):
    doc = parser("We moved 3 laptops from Windows 7 to Ubuntu in Oslo.")
    assert [span.text for span in find_proper_nouns(doc)] == [
        "Windows 7",
        "Ubuntu",
        "Oslo",
    ]


@pytest.mark.parametrize(
    ("window", "expected"),
    [(1, []), (2, ["drove", "paris"]), (4, ["drove", "paris", "sunday", "uncle"])],
)
def test_a_vector_holds_the_window_less_stop_words(parser, window, expected):
    class Spy(WindowMethod):
        def score(self, occurrences):
            raise LookupError(occurrences.positive.indices)

    text = "It rained. Our uncle drove from Berlin, to Paris on Sunday morning."
    index = SetIndex.from_docs([parser(text)])
    with pytest.raises(LookupError if expected else InputError) as caught:
        Spy(window=window)(index, Query([find_seed(index, "Berlin")]))
    if expected:
        words = [index.corpus.strings[word].lower() for word in caught.value.args[0]]
        assert sorted(words) == expected


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.floats(0, 1), min_size=1), min_size=1))
def test_ranking_is_median_times_log_frequency(groups):
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    found = median_times_log_frequency(np.concatenate(groups), owners)
    assert found == pytest.approx([median(g) * log(1 + len(g)) for g in groups])


SPY_EXAMPLE = occurrences([[1, 0]] * 3, [[1, 0], [0, 1], [0, 1], [1, 1]], [0, 1, 1, 2])


def test_spies_find_the_reliable_negatives():
    # The word odds are 7/4 and 1/4, and so the threshold is the spy's 7/4.
    spies = np.array([True, False, False])
    found = reliable_negatives(
        SPY_EXAMPLE.positive, spies, SPY_EXAMPLE.unlabelled, 0.15
    )
    assert found.tolist() == [False, True, True, True]
    assert [choose_spies(n, 0.15, 0).sum() for n in (1, 2, 100)] == [0, 1, 15]


def test_s_em():
    # The first word's odds go from 5/2 to 37/16 to 281/122. The second's stay 1/4.
    expected = [281 / 403 * log(2), 1 / 5 * log(3), 281 / 769 * log(2)]
    assert SpyEM().score(SPY_EXAMPLE).names == pytest.approx(expected)


def test_bayesian_sets():
    # The first word has the prior Beta(1.5, 0.5): the seeds move it from 3/4 to 7/8.
    example = occurrences([[2, 0], [1, 1]], [[1, 0], [0, 3]], [0, 1])
    scores = np.array([(7 / 8) / (3 / 4), (1 / 8) / (1 / 4)])
    undamped = BayesianSets(damped=False).score(example).names
    assert undamped == pytest.approx(scores * log(2))
    assert BayesianSets().score(example).names == pytest.approx(
        np.log1p(scores) * log(2)
    )


L = log(3 / 2)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # PMI: the seeds are (L, L, 0); the names (log 3, 0, 0) and (0, 0, log 2).
        ({}, [1 / sqrt(2), 0]),
        ({"frequency": True}, [log(3) / sqrt(2), 0]),
        ({"similarity": "jaccard"}, [L / (log(3) + L), 0]),
        # TF-IDF: (L/2, L/2, 0); then (L, 0, 0) and (0, L/3, 2/3 log 3).
        ({"weighting": "tf-idf"}, [1 / sqrt(2), L / sqrt(2) / hypot(L, 2 * log(3))]),
        (
            {"weighting": "tf-idf", "similarity": "jaccard"},
            [1 / 3, L / 3 / (L + 2 / 3 * log(3))],
        ),
    ],
)
def test_distributional_similarity(options, expected):
    unlabelled = [[1, 0, 0], [1, 0, 0], [0, 2, 4]]
    example = occurrences([[2, 0, 0], [0, 2, 0]], unlabelled, [0, 0, 1])
    found = DistributionalSimilarity(**options).score(example).names
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "method", [SpyEM(), BayesianSets(), DistributionalSimilarity()]
)
def test_a_negative_sinks_the_name_that_shares_its_words(method):
    positive = [[1, 1, 0, 0, 0]] * 4
    unlabelled = [[1, 0, 1, 0, 0], [0, 1, 0, 1, 0], *[[0, 0, 0, 0, 1]] * 4]
    owners = [0, 1, 2, 2, 2, 2]
    first, second, _ = method.score(occurrences(positive, unlabelled, owners)).names
    assert first == pytest.approx(second)
    example = occurrences(positive, unlabelled, owners, [[1, 0, 1, 0, 0]] * 3)
    first, second, _ = method.score(example).names
    assert first < second


@pytest.mark.parametrize(
    "make",
    [
        lambda: SpyEM(window=0),
        lambda: SpyEM(spy_share=15),
        lambda: BayesianSets(concentration=0),
        lambda: DistributionalSimilarity(similarity="dice"),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(InputError):
        make()
