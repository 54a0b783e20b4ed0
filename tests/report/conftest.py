import re

import pytest

from spacy_kcrf.records import Mention, Review

VERDICT_SIGNS = {"+": "works", "-": "fails", "?": "unknown", "": None}


@pytest.fixture(scope="session")
def tagged():
    """Make reviews from texts such as "Fits my [iPad]+ but no [Nexus 7]-"."""

    def tagged(*texts, product="Card"):
        reviews = []
        for number, marked in enumerate(texts, 1):
            text, *parts = re.split(r"\[(.*?)\]([-+?]?)", marked)
            mentions = []
            for name, sign, after in zip(*[iter(parts)] * 3, strict=True):
                end = len(text + name)
                mentions.append(Mention(len(text), end, "X", VERDICT_SIGNS[sign]))
                text += name + after
            reviews.append(Review(f"r{number}", text, product, tuple(mentions)))
        return reviews

    return tagged
