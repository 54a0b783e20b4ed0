from pathlib import Path

import pytest

from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.sets.index import SetIndex

EXTRA = [
    "The case fits my iPad2 and my Zorbit Slate.",
    "My ipad 2 charges overnight in the zebra-striped hallway.",
    "We drove the Honda Jazz, the Yaris and the Fit to the coast.",
    "These do not fit, and they never will fit.",
    "It held my iPad, 2 pens and a ruler.",
]


@pytest.fixture(scope="session")
def sample_reviews():
    return Path(__file__).parents[2] / "assets" / "reviews.jsonl"


@pytest.fixture(scope="session")
def sample_docs(parser, sample_reviews):
    texts = [review.text for review in read_reviews(sample_reviews)]
    return list(parser.pipe([*texts, *EXTRA]))


@pytest.fixture(scope="session")
def index(sample_docs):
    return SetIndex.from_docs(sample_docs)


@pytest.fixture(scope="session")
def index_folder(index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets") / "index"
    index.to_disk(folder)
    return folder
