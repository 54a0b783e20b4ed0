from itertools import product

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_kcrf.crf.decoding import Lattice
from spacy_kcrf.crf.kernels import interpreted
from spacy_kcrf.crf.keys import KeyNumbering, KeyTable
from spacy_kcrf.crf.lbfgs import Lbfgs
from spacy_kcrf.crf.tags import SCHEMES, TagScheme
from spacy_kcrf.crf.training import Items, fit

seeds = st.integers(0, 2**32 - 1)


@given(seed=seeds, n_tags=st.integers(2, 5))
def test_weights_paths_and_marginals_equal_crfsuites(tmp_path_factory, seed, n_tags):
    rng = np.random.default_rng(seed)
    bounds = np.cumsum([0, *rng.integers(1, 9, 12)])
    tags = rng.permutation(np.arange(bounds[-1]) % n_tags)
    features = rng.integers(1, 2**63, 15, np.uint64)[
        rng.integers(0, 15, (len(tags), 3))
    ]
    owners = np.repeat(np.arange(len(tags)), 3)
    items = Items(features.ravel(), owners, tags, bounds)
    weights, transitions = fit([items], n_tags, Lbfgs(0.0, 0.5, 30, 1))
    lattice = Lattice(weights[features].sum(axis=1, dtype=float), transitions, bounds)

    sequences = np.split(features.astype(str), bounds[1:-1])
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params(
        {
            "c2": 0.5,
            "max_iterations": 30,
            "feature.possible_states": True,
            "feature.possible_transitions": True,
        }
    )
    for sequence, gold in zip(sequences, np.split(tags, bounds[1:-1]), strict=True):
        trainer.append(sequence.tolist(), gold.astype(str).tolist())
    path = str(tmp_path_factory.mktemp("crfsuite") / "model")
    trainer.train(path)
    best, marginals = [], []
    reference = pycrfsuite.Tagger()
    with reference.open(path):
        for sequence in sequences:
            best += map(int, reference.tag(sequence.tolist()))
            marginals += [
                [reference.marginal(str(tag), i) for tag in range(n_tags)]
                for i in range(len(sequence))
            ]
    assert lattice.best_path().tolist() == best
    np.testing.assert_allclose(lattice.marginals(), marginals, atol=1e-4)


@given(seed=seeds, name=st.sampled_from(list(SCHEMES)), length=st.integers(1, 4))
def test_a_spans_score_is_the_probability_of_the_paths_that_hold_it(seed, name, length):
    rng, scheme = np.random.default_rng(seed), TagScheme(name, ["A", "B"])
    scores = rng.normal(0, 2, (length, scheme.size))
    transitions = rng.normal(0, 1, (scheme.size, scheme.size))
    paths = np.array(list(product(range(scheme.size), repeat=length)))
    masses = np.exp(
        scores[np.arange(length), paths].sum(axis=1)
        + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    )
    lattice = Lattice(scores, transitions, np.array([0, length]))
    for threshold in (None, 0.05):
        spans = lattice.spans(scheme, threshold)
        assert (spans.bounds[1:, 0] >= spans.bounds[:-1, 1]).all()
        for row, score in zip(*spans, strict=True):
            start, end, _ = row
            holds = (paths == scheme.encode(row[None], length))[:, start:end].all(
                axis=1
            )
            if start:
                holds &= ~scheme.joins[paths[:, start - 1], paths[:, start]]
            if end < length:
                holds &= ~scheme.joins[paths[:, end - 1], paths[:, end]]
            assert score == pytest.approx(masses[holds].sum() / masses.sum())
            assert score > (threshold or 0)


@given(seed=seeds, length=st.integers(1, 4))
def test_gradients_equal_finite_differences(seed, length):
    rng = np.random.default_rng(seed)
    scores, transitions = rng.normal(size=(length, 3)), rng.normal(size=(3, 3))
    tags = rng.integers(0, 3, length)
    paths = np.array([tags, *product(range(3), repeat=length)])

    def loss():
        totals = scores[np.arange(length), paths].sum(axis=1)
        totals += transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        return np.logaddexp.reduce(totals[1:]) - totals[0]

    gradients = Lattice(scores, transitions, np.array([0, length])).gradients(tags)
    for values, gradient in zip((scores, transitions), gradients, strict=True):
        for place in np.ndindex(values.shape):
            before = loss()
            values[place] += 1e-7
            assert gradient[place] == pytest.approx((loss() - before) / 1e-7, abs=1e-4)


def test_long_and_extreme_sequences_do_not_underflow():
    scores = np.tile([[400.0, -400.0], [-400.0, 400.0]], (50_000, 1))
    lattice = Lattice(scores, np.array([[2.0, -9], [-9, 2]]), np.array([0, 0, 100_000]))
    np.testing.assert_allclose(lattice.marginals(), scores > 0)


@given(
    st.lists(st.integers(1, 2**64 - 2), unique=True),
    st.lists(st.integers(0, 2**64 - 2)),
)
def test_the_key_table_is_a_dict(keys, others):
    table = KeyTable(np.array(keys, np.uint64), np.arange(1, len(keys) + 1))
    expected = {key: i for i, key in enumerate(keys, 1)}
    asked = np.array(keys + others, np.uint64)
    assert table[asked].tolist() == [expected.get(key, 0) for key in keys + others]


@given(st.lists(st.lists(st.integers(0, 40))))
def test_keys_are_numbered_in_the_order_first_seen(batches):
    numbering, expected = KeyNumbering(), {}
    for batch in batches:
        with interpreted():
            numbers = numbering.add(np.array(batch, np.uint64)).tolist()
        assert numbers == [expected.setdefault(key, len(expected)) for key in batch]
