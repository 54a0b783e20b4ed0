import pickle

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_kcrf.errors import SavedDataError
from spacy_kcrf.pipelines import blank_pipeline

SPAWN = """
import multiprocessing, pickle, sys, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    texts = pickle.load(open("texts", "rb"))
    docs = spacy.load("saved").pipe(texts, n_process=2, batch_size=8)
    print([[(s.text, s._.verdict) for s in doc.spans["kcrf"]] for doc in docs])
"""


@pytest.fixture(scope="module", params=["kcrf", "kcrf_paper"])
def nlp(request, trained, texts):
    nlp = trained(request.param)
    tagger = nlp.get_pipe("kcrf_tagger")
    tagger.expand(nlp.pipe(texts))
    tagger.threshold = 0.12
    return nlp


def test_every_way_of_saving_keeps_the_results(nlp, texts, found, tmp_path):
    expected, knowledge = (
        found(nlp.pipe(texts[:60])),
        list(nlp.get_pipe("kcrf_tagger").knowledge),
    )
    assert any(expected) and any(pair.round for pair in knowledge)
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(
        nlp.to_bytes()
    )
    for copy in (spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert found(copy.pipe(texts[:60])) == expected
        assert list(copy.get_pipe("kcrf_tagger").knowledge) == knowledge
    stored = DocBin(docs=nlp.pipe(texts[:60])).to_bytes()
    assert (
        found(DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)) == expected
    )


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes(nlp, texts, python, tmp_path, method):
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "texts").write_bytes(pickle.dumps(texts[:30]))
    (tmp_path / "run.py").write_text(SPAWN)
    expected = [
        [(s.text, s._.verdict) for s in doc.spans["kcrf"]]
        for doc in nlp.pipe(texts[:30])
    ]
    assert python("run.py", method, cwd=tmp_path).strip() == str(expected)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda saved: saved[:-100], "truncated or altered"),
        (lambda saved: saved[:999] + bytes([saved[999] ^ 1]) + saved[1000:], "altered"),
        (lambda saved: saved.replace(b"tagger 1", b"tagger 2", 1), "Upgrade"),
        (lambda saved: b"", "not a saved tagger"),
    ],
)
def test_a_saved_pipeline_has_its_own_checked_copy(tmp_path, damage, message):
    nlp = blank_pipeline()
    nlp.add_pipe("kcrf_tagger")
    nlp.to_disk(tmp_path)
    path = tmp_path / "kcrf_tagger/model.kcrf"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SavedDataError, match=message):
        spacy.load(tmp_path)
    path.unlink()
    with pytest.raises(SavedDataError, match="missing"):
        spacy.load(tmp_path)
