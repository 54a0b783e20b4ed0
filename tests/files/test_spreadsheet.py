import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_kcrf.errors import InputError
from spacy_kcrf.files.spreadsheet import read_rows, write_rows


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("=+-@' \t\r\n\",;aé", max_size=5))
def test_no_cell_is_a_formula_and_each_is_read_back(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("sheet") / "table.csv"
    write_rows(path, ["count", "name"], [[-1, text]])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, (count, cell) = csv.reader(file)
    assert count == "-1"
    assert not cell.startswith(("\t", "\r"))
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert list(read_rows(path, ["name"])) == [(2, {"count": "-1", "name": text})]


def test_a_table_as_people_save_it(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"My list\r\n\r\n Name ;NOTE\r\nla cam\xe9ra;ok\r\n;\r\nbrick\r\n")
    assert list(read_rows(path, ["name"])) == [
        (4, {"name": "la caméra", "note": "ok"}),
        (6, {"name": "brick", "note": ""}),
    ]
    with pytest.raises(InputError, match="no column named device"):
        list(read_rows(path, ["name", "device"]))
