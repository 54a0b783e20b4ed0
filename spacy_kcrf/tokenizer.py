"""spaCy's tokenizer, mended for markup and run-together sentences in reviews."""

import re
from collections.abc import Callable

from spacy import util
from spacy.language import Language
from spacy.symbols import NORM, ORTH
from spacy.tokenizer import Tokenizer

# "<br />" holds a space, so it arrives in two halves that a special case rejoins.
MARKUP = [r"</?[A-Za-z]{1,6}/?>", r"<(?:br|BR)\b", r"/>", r"&#?\w{2,8};"]
MARKUP_MEANINGS = {
    "<br />": "\n",
    "<BR />": "\n",
    "<br/>": "\n",
    "<br>": "\n",
    "&amp;": "&",
    "&quot;": '"',
    "&#34;": '"',
}
SUFFIXES = [r"(?<=[A-Z])(?<!\.[A-Z])\."]  # the full stop of "iPhone 4S."
INFIXES = [
    r"(?:(?<=\w\w)|(?<=\d))\.(?=[A-Z]|[a-z]{2}|[-*(\[<&])",  # "S3.Works"
    r"(?<=\w)\.(?=[A-Z][a-z]|[<&])",  # "Moto G.Works", but not "U.S.A."
    r"(?<=[)\]>;\"])\.(?!\.)",
    r"[!?]+|[;()\[\]\"]|--+",
    r"(?<=\w),(?=[A-Za-z<&])|(?<=[A-Za-z]),",
    r"(?<=[A-Za-z])/(?=\d)|(?<=\d)/(?=\d+[A-Za-z])",  # "4S/5", "4/4S"
    # spaCy looks for no suffix after an infix: "fine.It's".
    r"(?<=\w)(?=(?:n['’]{1,2}t|['’]{1,2}(?:s|ve|m|ll|d|re))\b)",
]
# spaCy's own pattern takes "phone.it" for a web address.
WEB_ADDRESS = r"(?i)(?:https?://|www\.|[\w.@-]+\.(?:com|net|org|gov|edu)\b)[^<>]*$"
# Two short cuts that change no token. In English, no rule splits a run of letters,
# and no suffix starts with a letter unless it follows a digit.
PLAIN_WORD = r"[A-Za-z]+\Z"
SUFFIX_START = r"(?:(?![A-Za-z])|(?<=[0-9]))"
CACHED_CHUNKS = 200_000
TOKENIZER = {"tokenizer": {"@tokenizers": "spacy_kcrf.ReviewTokenizer.v1"}}


def review_tokenizer(nlp: Language) -> Tokenizer:
    """Build the tokenizer for `nlp`'s language. It never changes the text."""
    defaults = nlp.Defaults
    rules = {
        text: tokens
        for text, tokens in defaults.tokenizer_exceptions.items()
        if not re.fullmatch(r"[a-z]\.", text)  # "moto g." ends a sentence
    }
    for markup, meaning in MARKUP_MEANINGS.items():
        rules[markup] = [{ORTH: markup, NORM: meaning}]
    prefixes = [*MARKUP, *(defaults.prefixes or ())]
    suffixes = [*MARKUP, *SUFFIXES, *(defaults.suffixes or ())]
    infixes = [*MARKUP, *(defaults.infixes or ()), *INFIXES]
    suffix, token_match = util.compile_suffix_regex(suffixes), defaults.token_match
    if nlp.lang == "en":
        suffix = re.compile(f"{SUFFIX_START}(?:{suffix.pattern})")
        token_match = re.compile(PLAIN_WORD).match
    return Tokenizer(
        nlp.vocab,
        rules=rules,
        prefix_search=util.compile_prefix_regex(prefixes).search,
        suffix_search=suffix.search,
        infix_finditer=util.compile_infix_regex(infixes).finditer,
        token_match=token_match,
        url_match=re.compile(WEB_ADDRESS).match,
        max_cache_size=CACHED_CHUNKS,
    )


@util.registry.tokenizers("spacy_kcrf.ReviewTokenizer.v1")
def create_review_tokenizer() -> Callable[[Language], Tokenizer]:
    return review_tokenizer
