import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_kcrf.cli import app
from spacy_kcrf.errors import InputError
from spacy_kcrf.files.labelled import review_line
from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.files.spreadsheet import write_rows

REVIEWS = Path(__file__).parents[2] / "assets" / "reviews.jsonl"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_every_way_of_running_gives_the_same_report():
    reviews = list(read_reviews(REVIEWS))
    write_rows(Path("export.csv"), ["ID", "Body", "ASIN"], [r[:3] for r in reviews])
    run("report", REVIEWS, "--fast", "-o", "one.json")
    run("tag", REVIEWS, "--fast", "-o", "tagged.jsonl")
    run("report", "tagged.jsonl", "--tagged", "-o", "tagged.json")
    command = ["report", "export.csv", "--fast", "--workers", "2", "-o", "two.json"]
    subprocess.run([sys.executable, "-m", "spacy_kcrf", *command], check=True)
    one, two, tagged = (
        json.loads(Path(f"{name}.json").read_text("utf-8"))
        for name in ("one", "two", "tagged")
    )
    assert one == two == tagged
    assert sum(one["reviews"].values()) == len(reviews)
    assert any("Galaxy" in row["device"] and row["works"] for row in one["rows"])


def test_aliases_title_and_several_outputs(tagged):
    reviews = tagged("My [brick]- died.", "[Nokia 3310]-", product=None)
    Path("cards.jsonl").write_text("\n".join(map(review_line, reviews)))
    Path("names.csv").write_text("Name;Device\nBrick;Nokia 3310\n")
    options = [
        "--aliases",
        "names.csv",
        "--title",
        "Cards",
        "-o",
        "a.html",
        "-o",
        "a.csv",
    ]
    result = run("report", "cards.jsonl", "--tagged", *options)
    assert "2 of 2 reviews name no product" in result.stderr
    assert "'Nokia 3310': 2 of 2 fail" in result.stderr
    assert "<h1>Cards</h1>" in Path("a.html").read_text("utf-8")
    assert '"Nokia 3310",False,0,2,0' in Path("a.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("[]", [], "no review to report on"),
        ('{"text": "a", "spans": []}\n{', [], "line 2"),
        ("[]", ["-o", "in.json"], "also an input"),
        ("[]", ["-o", "a.pdf"], "must end in .html, .csv or .json"),
        ("[]", ["--fast"], "--tagged runs no model"),
    ],
)
def test_a_failure_keeps_the_old_report(content, options, message):
    Path("in.json").write_text(content)
    Path("a.html").write_text("earlier")
    with pytest.raises(InputError, match=message):
        run("report", "in.json", "--tagged", "-o", "a.html", *options)
    assert (Path("a.html").read_text(), Path("in.json").read_text()) == (
        "earlier",
        content,
    )
