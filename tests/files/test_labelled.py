import json

import pytest

from spacy_kcrf.errors import InputError
from spacy_kcrf.files.labelled import read_labelled, review_line
from spacy_kcrf.records import Mention, Review

TEXT = "Fits my Galaxy S4 and iPad"
SPANS = [(8, 17, "X"), (22, 26, "X")]
OURS = [{"start": start, "end": end, "label": label} for start, end, label in SPANS]
DOCCANO = [{"start_offset": s, "end_offset": e, "label": x} for s, e, x in SPANS]


@pytest.fixture
def read(tmp_path):
    def read(content, name="labels.jsonl"):
        if not isinstance(content, str):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (tmp_path / name).write_text(content, "utf-8")
        return list(read_labelled(tmp_path / name))

    return read


def conll(tags):
    pairs = zip(TEXT.split(), tags.split(), strict=True)
    return "-DOCSTART- O\n\n" + "".join(f"{word}\tNN\t{tag}\n" for word, tag in pairs)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ([{"text": TEXT, "spans": OURS[::-1]}], "ours.jsonl"),
        (
            [
                {"text": "Skipped", "spans": [], "answer": "ignore"},
                {"text": TEXT, "spans": OURS, "answer": "accept", "meta": {"a": 1}},
            ],
            "prodigy.jsonl",
        ),
        ([{"id": 1, "text": TEXT, "label": SPANS, "Comments": []}], "doccano.jsonl"),
        ([{"id": 1, "data": TEXT, "label": SPANS, "Comments": []}], "doccano.jsonl"),
        ([{"text": TEXT, "entities": DOCCANO, "relations": []}], "doccano.jsonl"),
        (conll("O O B-X I-X O B-X"), "iob2.conll"),
        (conll("O O I-X I-X O I-X"), "iob1.txt"),
        (conll("O O B-X L-X O U-X"), "biluo.tsv"),
        ("Fits|O my|O Galaxy|NN|B-X S4|I-X and|O iPad|B-X\n", "spacy.iob"),
    ],
    ids=range(9),
)
def test_every_format_gives_the_same_mentions(read, content, name):
    (review,) = read(content, name)
    assert (review.text, review.mentions) == (TEXT, tuple(Mention(*s) for s in SPANS))


def test_adjacent_entities_and_sentences_stay_apart(read):
    reviews = read("S3 B-X\nS4 B-X\n# O\n\nD90 I-X\n", "a.conll")
    assert [[m[:2] for m in r.mentions] for r in reviews] == [
        [(0, 2), (3, 5)],
        [(0, 3)],
    ]


def test_what_tag_writes_is_read_back(read):
    mentions = (Mention(2, 4, "X", "fails", 0.5), Mention(5, 6, "Y"))
    review = Review(7, "👍 S4\u2028é", "Card", mentions, ((0, 1),), "labels")
    line = review_line(review)
    assert len(line.splitlines()) == 1
    assert json.loads(line)["spans"][0]["text"] == "S4"
    assert read(line) == [review]
    assert "product" not in json.loads(review_line(Review(1, "a")))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"end": 23}, "spans 8-23 and 22-26 overlap"),
        ({"end": 99}, "out of range: the text has 26"),
        ({"start": -1}, "out of range"),
        ({"start": 17}, "empty or out of range"),
        ({"start": 1.5}, "whole numbers"),
        ({"text": "Galaxy S3"}, "covers 'Galaxy S4', but its text is 'Galaxy S3'"),
        ({"verdict": "broken"}, "'broken'. Use one of: works, fails, unknown"),
        ({"label": ""}, 'needs a "label"'),
    ],
)
def test_a_bad_span_is_named_by_file_and_line(read, change, message):
    records = [{"text": TEXT, "spans": s} for s in (OURS, [OURS[0] | change, OURS[1]])]
    with pytest.raises(InputError, match=f"labels.jsonl, line 2: .*{message}"):
        read(records)


def test_unlabelled_reviews_are_not_taken_for_reviews_with_no_entity(read):
    with pytest.raises(InputError, match="has no labels"):
        read([{"text": TEXT}])


def test_a_bad_tag_is_named_by_its_line(read):
    with pytest.raises(InputError, match="line 2: expected JSON, or a word"):
        read("my O\nS4 DEVICE\n", "a.conll")
