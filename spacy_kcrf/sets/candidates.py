"""Candidate finders: which spans of a Doc might be names."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from ..errors import PipelineError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

CandidateFinder = Callable[["Doc"], Iterable["Span"]]

PROPER_NOUNS = "PROPER_NOUNS"  # the label of the paper's candidates

# The finders spell a Doc with one letter a token, and match patterns against that:
#   C  capitalised, or a proper noun      N  noun      A  adjective      D  number
#   j  may join the parts of a name       -  glues its neighbours        w  other word
LETTERS = {"PROPN": "C", "NOUN": "N", "X": "N", "ADJ": "A", "NUM": "D"}
JOINERS = {"of", "for", "the", "and", "&", "in", "on", "to", "a", "at", "'s", "’s", "'"}
GLUE = {"-", "–"}
CAPITALISED = re.compile(r"(?:[DNAw]-)*C(?:-[CDNAwj]|[CD])*")
NOUN_PHRASE = re.compile(r"(?:[CDNAwj]-|[CNA])*(?:N|C|(?<=-)D)D?(?!-)")
PROPER_NOUN_RUN = re.compile("C(?:-?[CD])*")  # spaCy splits the one word "CR-V"
JOINT = re.compile("j{1,2}")
MAX_PARTS = 3


def find_proper_nouns(doc: "Doc") -> Iterator["Span"]:
    """The paper's rule: a run of NNP, NNPS and CD; a first CD starts with a letter."""
    for run in PROPER_NOUN_RUN.finditer("".join(map(_paper_letter, doc))):
        span = doc[run.start() : run.end()]
        span.label_ = PROPER_NOUNS
        yield span


def find_names(doc: "Doc") -> Iterator["Span"]:
    """The paper's runs; capitalised runs, also joined by small words; noun phrases."""
    letters = "".join(map(_letter, doc))
    bounds = {*_capitalised_names(letters), *_noun_phrases(letters)}
    for span in find_proper_nouns(doc):
        bounds.discard((span.start, span.end))
        yield span
    yield from (doc[start:end] for start, end in sorted(bounds))


def find_entities(doc: "Doc") -> Iterable["Span"]:
    return doc.ents


def find_span_group(doc: "Doc", spans_key: str = "kcrf") -> Iterable["Span"]:
    if spans_key not in doc.spans:
        raise PipelineError(
            f"Candidates are to come from doc.spans[{spans_key!r}], which the text "
            f"that starts {doc.text[:40]!r} lacks. Add the component that writes it."
        )
    return doc.spans[spans_key]


FINDERS: dict[str, CandidateFinder] = {
    "names": find_names,
    "proper-nouns": find_proper_nouns,
    "entities": find_entities,
    "kcrf": find_span_group,
}


def _paper_letter(token: "Token") -> str:
    tag = token.tag_
    if tag not in ("NNP", "NNPS", "CD") or not token.text[0].isalnum():
        return _glue_letter(token)
    return "D" if tag == "CD" and not token.text[0].isalpha() else "C"


def _glue_letter(token: "Token") -> str:
    is_inner_hyphen = token.text in GLUE and token.i and not token.whitespace_
    return "-" if is_inner_hyphen and not token.nbor(-1).whitespace_ else " "


def _letter(token: "Token") -> str:
    text = token.text
    if text in JOINERS:
        return "j"
    if not text[0].isalnum() or token.like_url:
        return _glue_letter(token)
    letter = LETTERS.get(token.pos_, "w")
    if text.islower() or text == "I" or text.isdigit():
        return letter
    if token.is_sent_start and (token.is_title or token.is_stop):
        return letter
    return "C" if text != token.lower_ else letter


def _capitalised_names(letters: str) -> Iterator[tuple[int, int]]:
    runs = [run.span() for run in CAPITALISED.finditer(letters)]
    for first, (start, end) in enumerate(runs):
        yield start, end
        if letters[start - 1 : start] == "D":  # "2 Pallas"
            yield start - 1, end
        for next_start, next_end in runs[first + 1 : first + MAX_PARTS]:
            if not JOINT.fullmatch(letters, end, next_start):
                break
            end = next_end
            yield start, end


def _noun_phrases(letters: str) -> Iterator[tuple[int, int]]:
    for start, end in _noun_runs(letters):
        yield start, end
        if letters[start - 1 : start] == "D" and letters[start] == "C":
            yield start - 1, end
        for cut in range(start + 1, end):  # "severe | heart failure"
            pair = letters[cut - 1 : cut + 1]
            if pair[0] != "-" and pair[1] in "CNA" and pair != "CC":
                yield cut, end
            if pair in ("NN", "N-", "NA"):  # "cocaine | use"
                yield start, cut


def _noun_runs(letters: str) -> Iterator[tuple[int, int]]:
    for phrase in NOUN_PHRASE.finditer(letters):
        start, end = phrase.span()
        yield start, end
        if (noun := letters.find("NA", start, end)) >= 0:  # "heart failure | last year"
            yield start, noun + 1
