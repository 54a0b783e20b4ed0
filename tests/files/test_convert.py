import pytest
import spacy
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_kcrf.cli import app
from spacy_kcrf.errors import InputError
from spacy_kcrf.examples import labelled_docs, split_reviews
from spacy_kcrf.files.labelled import review_line
from spacy_kcrf.records import Mention, Review


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def convert(folder, reviews, *options, output="train.spacy"):
    path = folder / "cards.jsonl"
    path.write_text("".join(review_line(review) + "\n" for review in reviews), "utf-8")
    arguments = ["convert", path, "-o", folder / output, *options]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def load(path, nlp):
    return list(DocBin().from_disk(path).get_docs(nlp.vocab))


def test_entities_verdicts_and_gaps_survive_the_file(tmp_path, nlp):
    mentions = (Mention(5, 7, "X", "works"), Mention(12, 15, "X"))
    review = Review(1, "Fits S3.Not D90. maybe 👍", None, mentions, ((17, 22),))
    convert(tmp_path, [review, Review(2, ""), Review(3, "a\0b")])
    doc, *others = load(tmp_path / "train.spacy", nlp)
    assert [span.text for span in doc.spans["kcrf"]] == ["S3", "D90"]
    assert [t.ent_iob_ for t in doc] == ["O", "B", "O", "O", "B", "O", "", "O"]
    assert doc.spans["kcrf"].attrs == {
        "verdicts": ["works", None],
        "category": "cards",
        "offsets": [[5, 7, "X"], [12, 15, "X"]],
    }
    assert [other.text for other in others] == ["", "a\0b"]


def test_spans_off_token_boundaries_are_aligned_and_counted(nlp):
    spans = [(2, 13, "works"), (13, 15, None), (15, 17, "fails"), (17, 19, None)]
    mentions = tuple(Mention(start, end, "X", v) for start, end, v in spans)
    messages = []
    review = Review("r1", "myKindle Fire  S3S4", None, mentions)
    (doc,) = labelled_docs(nlp, [review], messages.append)
    assert [span.text for span in doc.ents] == ["myKindle Fire", "S3S4"]
    assert doc.spans["kcrf"].attrs["verdicts"] == ["works", "fails"]
    (message,) = messages
    assert message.startswith("2 span(s)")
    assert "2 with no token of their own" in message
    assert "'Kindle Fire' in review r1" in message


def test_equal_texts_stay_on_one_side(tmp_path, nlp):
    reviews = [
        Review(n, f"S4 fits {n % 20}", None, (Mention(0, 2, "X"),) * (n % 2))
        for n in range(60)
    ]
    convert(tmp_path, reviews, "--dev", tmp_path / "dev.spacy")
    train, dev = (load(tmp_path / name, nlp) for name in ("train.spacy", "dev.spacy"))
    assert (len(train), len(dev)) == (48, 12)
    assert not {doc.text for doc in train} & {doc.text for doc in dev}
    assert any(doc.ents for doc in dev)
    assert split_reviews(reviews, 0.2, seed=1) != split_reviews(reviews, 0.2, seed=0)


LABELLED = [Review(1, "S4", None, (Mention(0, 2, "X"),))]


@pytest.mark.parametrize(
    ("reviews", "options", "message"),
    [
        ([Review(1, "Fits")], [], "no labelled entity"),
        ([], [], "no labelled entity"),
        (LABELLED, ["--dev", "dev.spacy"], "at least two different texts"),
        (LABELLED, ["--dev", "train.spacy"], "the same file"),
        (LABELLED, ["--dev", "cards.jsonl"], "also an input"),
        (LABELLED, ["--dev", "dev.bin"], "must end in .spacy"),
        (LABELLED, ["--dev-share", "20"], "between 0 and 1"),
        (LABELLED, ["--lang", "klingon"], "--lang klingon"),
        (LABELLED, ["--max-length", "1"], "Review 1 has 2 characters"),
    ],
)
def test_a_failure_keeps_the_old_output(
    tmp_path, monkeypatch, reviews, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.spacy").write_text("earlier")
    with pytest.raises(InputError, match=message):
        convert(tmp_path, reviews, *options)
    assert (tmp_path / "train.spacy").read_text() == "earlier"
