import pytest

from spacy_kcrf.pipelines import load_parser


@pytest.fixture(scope="session")
def parser():
    return load_parser()
