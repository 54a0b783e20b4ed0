import csv
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from spacy_kcrf.report import Report, Tally, build_report, table, tally
from spacy_kcrf.report.table import failure_risk


def counts(report):
    return [(r.product, r.device, r.works, r.fails, r.unknown) for r in report.rows]


def test_a_review_counts_once_for_a_device(tagged):
    reviews = tagged(
        "My [Galaxy S4]+ took it. Then the [S4]- lost it. Sad [S4]?.",
        "For a [galaxy s4]? and the [Galaxy S4]+ is happy, as is my [phone].",
        "Cheap.",
    )
    report = build_report(reviews + tagged("[Galaxy S4]+", product="Case"))
    assert counts(report) == [
        ("Card", "Galaxy S4", 1, 1, 0),
        ("Card", "phone", 0, 0, 1),
        ("Case", "Galaxy S4", 1, 0, 0),
    ]
    assert report.reviews == {"Card": 3, "Case": 1}
    assert report.rows[0].sentences["fails"] == [("r1", "Then the S4 lost it.", 9, 11)]


def test_one_failure_in_one_ranks_below_thirty_in_forty(tagged):
    texts = [
        "[iPad]-",
        *["[Xbox]+"] * 99,
        *["[Nikon D90]-"] * 30,
        *["[Nikon D90]+"] * 10,
    ]
    rows = build_report(tagged(*texts)).rows
    assert [(row.device, row.likely_incompatible) for row in rows] == [
        ("Nikon D90", True),
        ("iPad", False),
        ("Xbox", False),
    ]


@pytest.mark.parametrize(("works", "fails"), [(0, 1), (10, 30), (500, 3), (9, 0)])
def test_risk_is_the_wilson_bound(works, fails):
    interval = binomtest(fails, works + fails + 2).proportion_ci(method="wilson")
    assert failure_risk(works, fails) == pytest.approx(interval.low, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Fine.Works in my [S3].Buy it", "Works in my S3."),
        ("Hi<br /><br />A [Tab 10.1] took it<br />Bye", "A Tab 10.1 took it"),
        ("Fine! [iPad] too\nBye", "iPad too"),
        ("Fine.[Xbox] too", "Xbox too"),
        ("word " * 99 + "[S3]" + " word" * 99, f"…{'word ' * 39}S3{' word' * 39}…"),
    ],
    ids=range(5),
)
def test_the_sentence_around_a_mention(tagged, text, sentence):
    (review,) = tagged(text)
    (mention,) = review.mentions
    found = tally.sentence_around(review, mention)
    assert found.text == sentence
    assert (
        found.text[found.start : found.end] == review.text[mention.start : mention.end]
    )


CLAIMS = st.sampled_from(["[S4]+", "[Galaxy S4]+", "[S4]-", "[phone]?", "[iPad]", "no"])


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.lists(CLAIMS, max_size=2).map(" ".join)), st.integers(1, 5))
def test_batches_merge_into_the_same_report(tagged, texts, size):
    reviews = tagged(*texts)
    whole = build_report(reviews)
    with pytest.MonkeyPatch.context() as patch:
        for module in (tally, table):
            patch.setattr(module, "MAX_SENTENCES", 2)
        merged = Tally()
        for start in range(0, len(reviews), size):
            merged.merge(pickle.loads(pickle.dumps(Tally.of(reviews[start:][:size]))))
        report = Report.from_tally(merged)
    assert counts(report) == counts(whole)
    assert [row.sentences for row in report.rows] == [
        {verdict: found[:2] for verdict, found in row.sentences.items()}
        for row in whole.rows
    ]


def test_a_few_failures_among_many_successes_are_no_incompatibility(tagged):
    rows = build_report(
        tagged(*["[iPad]-", *["[iPad]+"] * 3] * 50, *["[Wii]-"] * 2)
    ).rows
    assert [(r.device, r.likely_incompatible) for r in rows] == [
        ("Wii", True),
        ("iPad", False),
    ]


def test_an_alias_can_leave_a_name_out(tagged):
    report = build_report(tagged("[WR9]- and [iPad]+"), aliases={"wr9": "(ignore)"})
    assert counts(report) == [("Card", "iPad", 1, 0, 0)]


def test_csv_and_json_hold_the_same_table(tagged, tmp_path):
    report = build_report(tagged("A [Café X1]- fails.", "[Café X1]-", product="=1+1"))
    report.write(tmp_path / "a.CSV")
    report.write(tmp_path / "a.json")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig") as file:
        (cells,) = csv.DictReader(file)
    (row,) = json.loads((tmp_path / "a.json").read_text("utf-8"))["rows"]
    assert (cells.pop("product"), row["product"]) == ("'=1+1", "=1+1")
    assert cells == {name: str(row[name]) for name in cells}
    assert (row["device"], row["fails"], row["likely_incompatible"]) == (
        "Café X1",
        2,
        True,
    )
    assert row["sentences"]["fails"][0] == {
        "review": "r1",
        "text": "A Café X1 fails.",
        "start": 2,
        "end": 9,
    }
