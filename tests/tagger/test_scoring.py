import pytest

from spacy_kcrf.records import Mention, Review
from spacy_kcrf.scoring import Scores, mistakes

GOLD = Review(
    1,
    "x" * 60,
    mentions=(
        Mention(0, 9, "A", "works"),
        Mention(10, 19, "A", "fails"),
        Mention(20, 29, "A", "fails"),
        Mention(30, 33, "A"),
    ),
    unlabelled=((50, 60),),
)
PREDICTED = [
    Mention(0, 9, "A", "works"),
    Mention(10, 19, "A", "works"),
    Mention(22, 29, "A"),  # inside a gold span
    Mention(40, 45, "A"),
    Mention(52, 55, "A"),  # nobody labelled this stretch
]


def test_both_measures():
    scores = Scores()
    scores.add(GOLD, PREDICTED)
    assert scores.exact.to_dict() == pytest.approx({"p": 0.5, "r": 0.5, "f": 0.5})
    assert scores.paper.to_dict() == pytest.approx({"p": 0.75, "r": 0.75, "f": 0.75})
    assert scores.verdict_f1() == pytest.approx(
        {"works": 2 / 3, "fails": 0, "macro": 1 / 3}
    )


def test_each_mistake_has_its_kind():
    kinds = [mistake.kind for mistake in mistakes(GOLD, PREDICTED)]
    assert kinds == ["verdict", "boundary", "missed", "spurious"]
