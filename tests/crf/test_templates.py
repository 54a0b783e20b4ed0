import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_kcrf import defaults
from spacy_kcrf.crf.lexicon import Lexicon
from spacy_kcrf.crf.sheet import Sheet
from spacy_kcrf.crf.templates import Templates
from spacy_kcrf.crf.tokens import Tokens
from spacy_kcrf.errors import PipelineError
from spacy_kcrf.pipelines import blank_pipeline

DEP = "relation[0] word[marker] word[gov]"


def sheet_of(*docs):
    parsed = docs[0].has_annotation("DEP")
    return Sheet.build(
        Tokens.from_docs(docs, parsed=parsed), Lexicon({"with", "in", "it"})
    )


def read(doc, template, word):
    sheet, templates = sheet_of(doc), Templates([template])
    places = templates.apply(sheet).places[:, [t.text for t in doc].index(word)]
    return [
        sheet.spell(atom.column, places[atom.place])
        for row in templates.rows
        for atom in row.atoms
    ]


@pytest.mark.parametrize("word", ["phone", "tablet"])
def test_prepositions_collapse_and_conjuncts_share_the_arc(parser, word):
    doc = parser("It works with my phone and my tablet.")
    assert read(doc, DEP, word) == ["nmod", "with", "works"]


def test_universal_dependencies_give_the_same_arc(parser):
    doc = Doc(
        parser.vocab,
        ["works", "with", "phone"],
        heads=[0, 2, 0],
        deps=["ROOT", "case", "nmod"],
        pos=["VERB", "ADP", "NOUN"],
    )
    assert read(doc, f"{DEP} tag[0]", "phone") == ["nmod", "with", "works", "NOUN"]


def test_phrases_and_lists_are_found_with_no_parse():
    doc = blank_pipeline()("Fine. Works in my Galaxy S4 and the Nikon D90 camera in it")
    template = "word[start] word[cue] word[list] word[first] word[last]"
    assert read(doc, template, "D90") == ["works", "works", "galaxy", "nikon", "camera"]
    assert read(doc, "word[-2..-1]", "in") == ["<edge>", "works"]


@given(st.lists(st.text("aB1 .-,\n\0😀", max_size=15), min_size=1, max_size=4))
def test_a_docs_features_do_not_depend_on_its_batch(parser, texts):
    templates = Templates([*defaults.WORDS, *defaults.PHRASES])
    docs = [parser.make_doc(text) for text in texts]
    alone = [
        templates.apply(
            Sheet.build(Tokens.from_docs([doc], parsed=False), Lexicon(()))
        ).keys
        for doc in docs
    ]
    packed = Tokens.from_docs(docs, parsed=False).pack()
    together = templates.apply(Sheet.build(packed.unpack(), Lexicon(()))).keys
    assert np.array_equal(together, np.hstack(alone))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("lemma[0]", "one of the columns"),
        ("word[boss]", "Unknown anchor"),
        ("", "empty"),
    ],
)
def test_a_bad_template_is_named(template, message):
    with pytest.raises(PipelineError, match=message):
        Templates([template])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("my S3.Works", ["my", "S3", ".", "Works"]),
        ("iPad<br />Great", ["iPad", "<br />", "Great"]),
        ("Mac&amp;PC", ["Mac", "&amp;", "PC"]),
        ("Note 10.1 (2014)", ["Note", "10.1", "(", "2014", ")"]),
    ],
)
def test_the_tokenizer_mends_reviews(parser, text, words):
    assert [token.text for token in parser.make_doc(text)] == words


@given(
    st.lists(
        st.sampled_from(
            ["<br />", "<br", "/>", " ", "\n", "&amp;", "S3", ".", "n't", "é"]
        )
    )
)
def test_the_tokenizer_never_changes_the_text(parser, pieces):
    assert parser.make_doc("".join(pieces)).text == "".join(pieces)


@given(st.text("abkmgGSUs1 .'$°C-/<>&;", max_size=30))
def test_the_tokenizers_short_cuts_change_no_token(parser, unhurried, text):
    assert [t.text for t in parser.make_doc(text)] == [t.text for t in unhurried(text)]


@pytest.fixture(scope="module")
def unhurried():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spacy_kcrf.tokenizer.PLAIN_WORD", "(?!)")
        patch.setattr("spacy_kcrf.tokenizer.SUFFIX_START", "")
        return blank_pipeline().tokenizer
