import json
import sys
from pathlib import Path

import pytest

from spacy_kcrf.errors import InputError
from spacy_kcrf.files.labelled import read_labelled
from spacy_kcrf.scoring import by_category, mean_row


@pytest.fixture
def encoder(tmp_path, texts):
    """A BERT that is small enough to learn the sample from nothing, in seconds."""
    pytest.importorskip("torch", reason="needs the distill extra")
    transformers = pytest.importorskip("transformers")
    words = sorted({w for text in texts for w in text.lower().split() if w.isalnum()})
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    (tmp_path / "vocab.txt").write_text("\n".join(special + words), "utf-8")
    tokenizer = transformers.BertTokenizerFast.from_pretrained(tmp_path)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=256,
        num_hidden_layers=1,
        num_attention_heads=4,
        intermediate_size=256,
    )
    transformers.set_seed(0)
    for part in (tokenizer, transformers.BertModel(config)):
        part.save_pretrained(tmp_path / "encoder")
    return tmp_path / "encoder"


def test_a_teacher_labels_what_is_new(cli, root, encoder, labelled, held_out):
    gold, reviews = root / "assets/labelled.jsonl", root / "assets/test.jsonl"
    Path("excluded.jsonl").write_text(json.dumps({"text": held_out[0].text}))
    teach = ["teach", gold, reviews, "--exclude", "excluded.jsonl"]
    tuning = ["--encoder", encoder, "--epochs", 20, "--learn-rate", 0.002]
    cli(*teach, *tuning, "--save-teacher", "teacher", "-o", "taught.jsonl")
    cli(*teach, "--teacher", "teacher", "-o", "again.jsonl")

    taught = list(read_labelled("taught.jsonl"))
    assert taught == list(read_labelled("again.jsonl"))
    assert taught[: len(labelled)] == labelled
    new = taught[len(labelled) :]
    assert [r.text for r in new] == [r.text for r in held_out[1:]]
    scores = by_category(zip(held_out[1:], new, strict=True))[0]
    assert mean_row(scores.values())["paper_f"] > 0.4
    assert all(m.verdict for review in new for m in review.mentions)
    cli("convert", "taught.jsonl", "-o", "taught.spacy")


def test_the_missing_extra_is_named(cli, root, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "spacy_kcrf.distill.teacher", raising=False)
    files = [root / "assets/labelled.jsonl", root / "assets/reviews.jsonl"]
    with pytest.raises(InputError, match="`distill` extra"):
        cli("teach", *files, "-o", "taught.jsonl")


def test_there_must_be_something_new_to_label(cli, root):
    gold = root / "assets/labelled.jsonl"
    with pytest.raises(InputError, match="no review that is not labelled"):
        cli("teach", gold, gold, "-o", "taught.jsonl")
