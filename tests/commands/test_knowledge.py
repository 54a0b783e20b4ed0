import csv
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_kcrf.errors import InputError
from spacy_kcrf.knowledge.base import Pair
from spacy_kcrf.knowledge.wording import pair_name, read_pair_name


def knowledge_of(model):
    return spacy.load(model).get_pipe("kcrf_tagger").knowledge


def edit(path, change):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with Path(path).open("w", encoding="cp1252", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(change(rows))


@pytest.fixture(params=["kcrf", "kcrf_paper"])
def expanded(request, cli, trained, root):
    trained(request.param).to_disk("base")
    said = cli(
        "expand-knowledge",
        root / "assets/reviews.jsonl",
        "--model",
        "base",
        "-o",
        "expanded",
    )
    assert "Round 1: added" in said.stderr
    return knowledge_of("expanded")


def test_the_command_expands_as_the_component_does(expanded, texts):
    nlp = spacy.load("base")
    tagger = nlp.get_pipe("kcrf_tagger")
    assert len(tagger.knowledge) < len(expanded)
    tagger.expand(nlp.pipe(texts))
    assert {pair[:6] for pair in tagger.knowledge} == {pair[:6] for pair in expanded}


def test_list_export_edit_and_load(cli, expanded):
    added = next(
        p for p in expanded if p.round and p.key == ("WORD",) and p.value.isalpha()
    )
    listed = cli(
        "knowledge", "--model", "expanded", "--added", "--search", added.value
    ).stdout
    assert f"the word '{added.value}'" in listed and added.example in listed

    cli("knowledge", "--model", "expanded", "--export", "all.csv")
    cli("knowledge", "--model", "expanded", "--load", "all.csv", "-o", "same")
    assert list(knowledge_of("same")) == list(expanded)

    cli(
        "knowledge",
        "--model",
        "expanded",
        "--search",
        added.value,
        "--export",
        "some.csv",
    )
    new = {"pair": "word Zorbit", "strength": "0,9"}
    edit(
        "some.csv",
        lambda rows: [
            new,
            *(r for r in rows if r["pair"] != f"WORD {added.value}"),
            rows[0] | {"pair": "WORD quillo"},
        ],
    )
    cli("knowledge", "--model", "expanded", "--load", "some.csv", "-o", "edited")
    changed = {(p.value, p.status) for p in set(knowledge_of("edited")) - set(expanded)}
    assert changed >= {("zorbit", "pinned"), ("quillo", "pinned")}
    assert changed <= {
        ("zorbit", "pinned"),
        ("quillo", "pinned"),
        (added.value, "removed"),
    }


def test_a_deleted_row_removes_its_pair_and_no_other(cli):
    cli("knowledge", "--search", "ipad", "--type", "word", "--export", "k.csv")
    edit("k.csv", lambda rows: [row for row in rows if row["pair"] != "WORD ipad"])
    cli("knowledge", "--load", "k.csv", "-o", "edited")
    assert [
        (p.value, p.status) for p in knowledge_of("edited") if p.status != "learned"
    ] == [("ipad", "removed")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("WORD ipad,high,", "strength must be"),
        ("WORD ipad,,PHONE", "not one of"),
        ("NAME ipad,,", "no type"),
        ("WORD ipad air,,", "one token"),
    ],
)
def test_a_bad_edit_is_named_by_its_line(cli, row, message):
    Path("k.csv").write_text(f"pair,strength,tag\nWORD mac,1,\n{row}\n")
    with pytest.raises(InputError, match=f"line 3.*{message}"):
        cli("knowledge", "--load", "k.csv", "-o", "edited")
    assert not Path("edited").exists()


def test_it_never_replaces_its_input_or_a_users_folder(cli, root):
    reviews = root / "assets/reviews.jsonl"
    cli("expand-knowledge", reviews, "-o", "mine")
    with pytest.raises(InputError, match="would replace"):
        cli("expand-knowledge", reviews, "--model", "mine", "-o", "mine")
    with pytest.raises(InputError, match="not an earlier output"):
        cli("expand-knowledge", reviews, "-o", "mine/vocab")


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_a_pairs_name_reads_back(parts):
    pair = Pair(("DEP", *parts[1:]), parts[0], "X")
    assert read_pair_name(pair_name(pair)) == pair[:2]
