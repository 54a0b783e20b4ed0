import shutil
from itertools import pairwise

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_kcrf.errors import InputError, PipelineError, SavedDataError
from spacy_kcrf.sets import profiles
from spacy_kcrf.sets.candidates import find_names
from spacy_kcrf.sets.corpus import Corpus
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.spelling import name_key


def packed(index):
    return srsly.msgpack_dumps(dict(index.saved_parts()))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("She studied at the University of Oslo.", "University of Oslo"),
        ("He had severe heart failure last year.", "heart failure"),
        ("We rented a Honda CR-V there.", "Honda CR-V"),
        ("I shop at Marks & Spencer often.", "Marks & Spencer"),
    ],
)
def test_default_candidates(parser, text, name):
    assert name in [span.text for span in find_names(parser(text))]


def test_keys_join_spellings_but_not_different_names():
    assert len(set(map(name_key, ["iPad2", "the ipad 2", "IPAD-2", "ｉPad 2"]))) == 1
    assert len(set(map(name_key, ["C", "C++", "C#", "USB 3.0", "USB 30"]))) == 5


def test_spellings_are_grouped_under_the_commonest(index):
    name = index.names.number("IPAD-2")
    assert index.names.text(name) == "iPad 2"
    assert {"iPad2", "ipad 2"} <= set(index.names.variants(name))


def test_phrase_search_keeps_to_tokens_and_punctuation(index):
    found = set(index.corpus.texts(index.tokens.find("ipad 2")))
    assert {"iPad 2", "iPad2", "ipad 2"} <= found
    assert "iPad, 2" not in found
    assert not len(index.tokens.find("orbit").starts)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.lists(st.integers(0, 40), max_size=4))
def test_any_partition_gives_the_same_index(sample_docs, cuts):
    docs = sample_docs[:40]
    edges = pairwise([0, *sorted(cuts), len(docs)])
    parts = [Corpus.from_docs(docs[start:end], find_names) for start, end in edges]
    assert packed(SetIndex.from_parts(parts)) == packed(SetIndex.from_docs(docs))


def test_features_counted_in_blocks_are_the_same(index, sample_docs, monkeypatch):
    monkeypatch.setattr(profiles, "MENTIONS_AT_ONCE", 97)
    assert packed(SetIndex.from_docs(sample_docs)) == packed(index)


def test_ppmi_rows_have_unit_length():
    rows, counts = np.array([0, 0, 0, 1]), np.array([2, 1, 1, 5])
    found = profiles.unit_ppmi(rows, counts, np.array([1 / 8, 1 / 8, 1 / 2, 1 / 2]))
    assert found == pytest.approx([2 / 5**0.5, 1 / 5**0.5, 0, 1])


def test_an_index_survives_the_disk(index, index_folder):
    assert packed(SetIndex.from_disk(index_folder)) == packed(index)


def test_damage_is_named(index_folder, sample_docs, tmp_path):
    folder = shutil.copytree(index_folder, tmp_path / "index")
    part = folder / "arcs.kcrf"
    part.write_bytes(part.read_bytes()[:-5])
    with pytest.raises(SavedDataError, match=r"arcs\.kcrf is truncated"):
        SetIndex.from_disk(folder)
    SetIndex.from_docs(sample_docs[:5]).to_disk(tmp_path / "other")
    shutil.copy(tmp_path / "other" / "arcs.kcrf", part)
    with pytest.raises(SavedDataError, match="different indexes"):
        SetIndex.from_disk(folder)
    part.unlink()
    with pytest.raises(SavedDataError, match=r"arcs\.kcrf is missing"):
        SetIndex.from_disk(folder)


def test_unusable_corpora_are_refused(parser):
    for docs in ([], [parser("")]):
        with pytest.raises(InputError, match="empty"):
            SetIndex.from_docs(docs)
    with pytest.raises(InputError, match="no candidate"):
        SetIndex.from_docs([parser("It is.")])
    for unparsed in ("Fits my iPad", spacy.blank("en")("Fits my iPad")):
        with pytest.raises(PipelineError, match="'Fits my iPad' is not parsed"):
            SetIndex.from_docs([unparsed])
