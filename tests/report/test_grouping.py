from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_kcrf.errors import InputError
from spacy_kcrf.report import group_names, read_aliases

NAMED = [
    ["Samsung Galaxy S4", "galaxy s4", "Galaxy S 4 phone", "S4", "SGS4", "GalaxyS4"],
    ["Galaxy S3", "Samsung SIII", "Verizon Galaxy S III", "Samsnug Galaxy S3 16GB"],
    ["Galaxy S4 Mini"],
    ["Galaxy S4 case"],
    ["Galaxy S8"],
    ["Galaxy S8+", "Galaxy S8 Plus"],
    ["Galaxy Tab S4"],
    ["Galaxy Tab 2 7.0", '7" Galaxy Tab 2'],
    ["Galaxy Tab 2 10.1"],
    ["Galaxy Note", "Note"],
    ["Samsung Galaxy Note II", "Note 2", "note2 phone"],
    ["iPad", "Apple iPad", "i-pads", "iPad tablet"],
    ["iPad mini", "mini iPad"],
    ["iPad 4", "4th generation iPad"],
    ["iPhone 4"],
    ["iPhone 4S", "4s"],
    ["iPhone"],
    ["iPhone earbuds"],
    ["Nexus 7", "Asus Nexus 7", "Google Nexus 7 tablet"],
    ["Nexus"],
    ["Galaxy Nexus"],
    ["GoPro Hero 3 Black", "Go Pro Hero3 Black Edition"],
    ["GoPro Hero 3 Silver"],
    ["HTC Hero"],
    ["GoPro Hero"],
    ["Canon EOS Rebel T3i", "Canon T3i DSLR", "T3i camera"],
    ["Canon S100"],
    ["Nikon S100"],
    ["S100"],
    ["Nokia Lumia 520", "Nokia 520", "Lumia 520 Windows phone"],
    ["Dell Inspiron 1520"],
    ["Dell Latitude 1520"],
    ["Zorblax H4n", "H4n recorder"],
    ["Windows 7", "Win7", "Windows 7 64-bit"],
    ["Windows 7 laptop"],
    ["Android", "Android OS"],
    ["Android devices"],
    ["Android phone", "android smartphones"],
    ["Android tablet"],
    ["Sony"],
    ["Sony TV", '42" Sony television'],
    ["Sony Blu-ray player", "sony bluray"],
    ["Roku", "Roku box"],
    ["Roku remote"],
    ["Yamaha board"],
    ["AT&T Tilt", "AT&amp;T Tilt phone"],
]
GENERIC = [
    ["phone", "Phones", "cell phone", "smartphone"],
    ["tablet"],
    ["mobile device"],
    ["TV", "tvs", "television"],
    ["MP3 player"],
    ["board", "boards"],
    ["baby"],
    ["baby monitor"],
    ["9V adapter"],
]


def rows(devices):
    grouped = {}
    for name, device in devices.items():
        grouped.setdefault(device, set()).add(name)
    return grouped


def test_one_device_is_one_row_and_models_stay_apart():
    grouped = rows(group_names(Counter(n for names in NAMED + GENERIC for n in names)))
    for generic, expected in [(False, NAMED), (True, GENERIC)]:
        found = [names for d, names in grouped.items() if d.generic == generic]
        assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


def test_a_row_takes_its_fullest_common_spelling():
    counts = {"S4": 50, "galaxy s4": 30, "Galaxy S4": 20, "Samsung Galaxy S4": 1}
    assert group_names(counts)["S4"].name == "Galaxy S4"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=12) | st.sampled_from(NAMED[0] + GENERIC[0])))
def test_any_names_are_grouped_whatever_their_order(names):
    devices = group_names(Counter(names))
    assert devices.keys() == set(names)
    assert devices == group_names(Counter(reversed(names)))


@pytest.mark.parametrize(
    ("aliases", "expected"),
    [
        (
            {"THE brick": "Galaxy S4"},
            {"Galaxy S4": {"the brick", "S4", "Samsung Galaxy S4"}},
        ),
        (
            {"s-4": "Audi S4"},
            {"Audi S4": {"S4"}, "Samsung Galaxy S4": {"Samsung Galaxy S4"}},
        ),
        ({"cell": "Cell"}, {"Cell": {"cell"}, "phone": {"phone"}}),
    ],
)
def test_aliases_join_and_split(aliases, expected):
    counts = Counter(["the brick", "S4", "Samsung Galaxy S4", "cell", "phone"])
    found = {d.name: names for d, names in rows(group_names(counts, aliases)).items()}
    assert {title: found[title] for title in expected} == expected


@pytest.mark.parametrize(
    ("lines", "message"),
    [("S4,A\ns 4,B\n", "line 3: .* on line 2"), ("S4\n", "line 2: give both")],
)
def test_a_bad_alias_is_named_by_its_line(tmp_path, lines, message):
    (tmp_path / "aliases.csv").write_text("Name,Device\n" + lines)
    with pytest.raises(InputError, match=message):
        read_aliases(tmp_path / "aliases.csv")
