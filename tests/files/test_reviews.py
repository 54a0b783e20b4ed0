import csv
import gzip
import io
import json
import sys
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_kcrf.errors import InputError
from spacy_kcrf.files import json_records, sources
from spacy_kcrf.files.reviews import (
    Columns,
    check_length,
    read_reviews,
    refuse_overwriting,
    review_files,
)
from spacy_kcrf.records import Review

HEADER = ["Review ID", "ASIN", "reviewText"]
ROWS = [
    ["a", "Café card", 'It’s "fine" in my S4; truly, it is.'],
    ["b", "B02", "Two lines.\nDead in a Nikon D90 – €9 lost."],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in RECORDS)


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(records):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_reviews(path, **options))

    return read


CLEAN = delimited([HEADER, *ROWS])
TITLED = [["Reviews"], ["Exported", "in May"], [], HEADER, ROWS[0], [""] * 3, ROWS[1]]
FILES = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.CSV": delimited([HEADER, *ROWS], ";").encode("cp1252"),
    "unicode.txt": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "titled.csv": delimited(TITLED, ";"),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "tabs.tsv.gz": gzip.compress(delimited([HEADER, *ROWS], "\t").encode()),
    "lines.jsonl": JSON_LINES,
    "lines.json": "\n" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "powershell.jsonl": JSON_LINES.encode("utf-16"),
    "array.json": json.dumps(RECORDS, indent=2),
    "envelope.json": json.dumps({"count": 2, "reviews": RECORDS}),
    "book.xlsx": workbook([["Notes"], ["comment"], ["no review"]], TITLED),
    "sheets.xlsx": workbook([HEADER, ROWS[0]], [HEADER, ROWS[1]]),
    "table.parquet": parquet(RECORDS),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_reviews(read, name):
    assert [[r.id, r.product, r.text] for r in read(name, FILES[name])] == ROWS


@pytest.mark.parametrize("name", FILES)
def test_standard_input_needs_no_file_name(monkeypatch, name):
    content = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [[r.id, r.product, r.text] for r in read_reviews("-")] == ROWS


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    texts=st.lists(
        st.text('a é£’",;\t|\\\n\r👍=', max_size=12), min_size=1, max_size=4
    ),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_a_table(tmp_path_factory, texts, delimiter, encoding):
    path = tmp_path_factory.mktemp("table") / "reviews.csv"
    rows = [["id", "text"], *enumerate(texts)]
    path.write_bytes(delimited(rows, delimiter).encode(encoding))
    assert [review.text for review in read_reviews(path)] == texts


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    texts=st.lists(st.text(max_size=30), max_size=5),
    indent=st.sampled_from([None, 1]),
    piece=st.integers(1, 40),
)
def test_json_is_read_whatever_the_window(tmp_path_factory, texts, indent, piece):
    path = tmp_path_factory.mktemp("json") / "reviews.json"
    records = [{"stars": -1.5e3, "ok": True, "text": text} for text in texts]
    path.write_text(json.dumps(records, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "PIECE_LENGTH", piece)
        assert [review.text for review in read_reviews(path)] == texts


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "One, two\n\n[3] four\r\n", ["One, two", "[3] four"]),
        ("a.txt", "Sorry, review, late\nFits\n", ["Sorry, review, late", "Fits"]),
        ("a.csv", 'Review\nOne, two\n"3, 4"\n', ["One, two", "3, 4"]),
        ("a.tsv", 'id\ttext\n1\t"Ace" card\n2\t"5 in\n', ['"Ace" card', '"5 in']),
        ("a.json", '["One", "Two"]', ["One", "Two"]),
        ("a.jsonl", '{"review": {"text": "One"}}', ["One"]),
        ("a.jsonl", '{"stars": 1}\n{"Body": "Two"}', ["", "Two"]),
        ("a.jsonl", '{"text": "a\\u0000b"}', ["a\0b"]),
        (
            "a.csv",
            b"text\n" + b"ok\n" * 40_000 + b"caf\xe9",
            [*["ok"] * 40_000, "café"],
        ),
    ],
    ids=range(9),
)
def test_texts(read, name, content, texts):
    assert [review.text for review in read(name, content)] == texts


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt"])
def test_a_million_characters_are_one_review(read, name):
    text = "Fits, é. " * 111_112
    contents = {"a.csv": f'id,text\n1,"{text}"', "a.jsonl": json.dumps({"text": text})}
    content = contents.get(name, text)
    assert [review.text for review in read(name, content)] == [text]


def test_rows_with_no_text_are_kept_and_counted(read):
    messages = []
    reviews = read("a.csv", "id,text\n1,\n,\n2,Fits\n", notify=messages.append)
    assert [(review.id, review.text) for review in reviews] == [
        ("1", ""),
        ("2", "Fits"),
    ]
    assert "1 of 2 rows have no text" in messages[0]


def test_half_an_emoji_is_replaced_and_counted(read):
    messages = []
    (review,) = read("a.jsonl", '{"text": "a\\ud83d b"}', notify=messages.append)
    assert review.text == "a\ufffd b"
    assert "1 broken character" in messages[0]


def test_named_columns_win(read):
    columns = Columns(text="Avis", id="n", product="item")
    content = "N;avis;text;item;asin;Category\n7;Bien;no;Carte;B1;cards\n"
    assert read("a.csv", content, columns=columns) == [
        Review("7", "Bien", "Carte", category="cards")
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,body\na,b\n", 'several columns.*"text", "body".*--text-column'),
        ("a.csv", "text,text\na,b\n", "several columns"),
        ("a.csv", "kind,note\nreview,Fits\n", 'are: "kind", "note".*--text-column'),
        ("a.jsonl", '{"note": "Fits"}', 'columns are: "note"'),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c,d\n', "line 4: this row has 3 cell"),
        ("a.csv", "id,text\n1,a\nb\n", "line 3: this row has 1 cell"),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "line 3: this row is malformed"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": b}\n', "line 3: .* not valid JSON"),
        ("a.jsonl", '{"text": "a\n{"text": "b"}\n', "line 1: .* not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n7\n', "line 2: expected an object"),
        ("a.jsonl", '{"text": ["a"]}', "line 1: the text is not a string"),
        ("a.json", '[{"text": "a"},\n', "ends inside an array"),
        ("a.jsonl", '{"a":' * 101 + "1" + "}" * 101, "limit of 100 levels"),
        ("a.json", "[" * 100_000, "limit of 100 levels"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cut short"),
        ("a.xlsx", FILES["book.xlsx"][:999], "not a readable .xlsx"),
        ("a.parquet", FILES["table.parquet"][:99], "not a readable Parquet"),
        ("a.csv", "text\nОтлично работает в телефоне".encode("cp1251"), "as UTF-8"),
        ("a.csv", CLEAN.encode("utf-16-le"), "byte-order mark"),
        ("a.txt", "café\n".encode() * 20_000 + b"caf\xe9", "line 20001: these bytes"),
    ],
    ids=range(20),
)
def test_bad_input_names_cause_and_place(read, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        read(name, content)
    assert name in str(error.value)


def test_a_missing_named_column_lists_the_others(read):
    with pytest.raises(InputError, match=r'no column "sku".*"ASIN".*--product-column'):
        read("a.csv", CLEAN, columns=Columns(product="sku"))


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_a_record_past_the_limit_is_refused(read, name):
    content = '{"text": "a"}\n{"text": "' if name == "a.jsonl" else "a\n"
    with pytest.raises(InputError, match=r"line 2: .* limit of 32,000,000"):
        read(name, content + "a" * (sources.MAX_RECORD_LENGTH + 1))


def test_a_folder_gives_distinct_ids_and_skips_drafts(tmp_path):
    for name in [
        "b/x.txt",
        "a/x.txt",
        ".partial-1/x.txt",
        ".x.txt",
        "~$x.xlsx",
        "x.pdf",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Fits\n")
    messages = []
    reviews = list(read_reviews(tmp_path, notify=messages.append))
    assert [(r.id, r.category) for r in reviews] == [
        ("a/x.txt:1", "x"),
        ("b/x.txt:1", "x"),
    ]
    assert "x.pdf" in messages[0]
    assert reviews == [
        review
        for file in review_files(tmp_path)
        for review in read_reviews(file, within=tmp_path)
    ]


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    path, texts = tmp_path / name, ["Fits my phone. " * 100] * 5000
    path.write_text(
        json.dumps(texts) if name == "a.json" else "\n".join(["text", *texts])
    )
    next(read_reviews(path))  # imports
    tracemalloc.start()
    count = sum(1 for _ in read_reviews(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == len(texts)
    assert peak < path.stat().st_size / 4


def test_a_long_review_is_refused_by_its_id():
    check_length(Review("r7", "abc"), 3)
    with pytest.raises(InputError, match=r"r7.*--max-length.*nlp\.max_length"):
        check_length(Review("r7", "abcd"), 3)


def test_an_output_may_not_be_an_input(tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "link.csv").symlink_to("a.csv")
    refuse_overwriting(tmp_path / "a.html", tmp_path)
    with pytest.raises(InputError, match="also an input"):
        refuse_overwriting(tmp_path / "link.csv", tmp_path / "a.csv")
    with pytest.raises(InputError, match="inside the input folder"):
        refuse_overwriting(tmp_path / "b.csv", tmp_path)
