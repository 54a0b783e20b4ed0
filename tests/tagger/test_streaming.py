import pytest
import spacy

from spacy_kcrf import cascade, pipelines, streaming
from spacy_kcrf.errors import InputError
from spacy_kcrf.records import Review
from spacy_kcrf.streaming import ReviewTagger, tag_reviews


def spans(reviews):
    return [
        [(m.start, m.end, m.label, m.verdict, round(m.score, 6)) for m in r.mentions]
        for r in reviews
    ]


@pytest.fixture(scope="module")
def bundled():
    nlp = pipelines.load_parser(exclude=["ner"])
    nlp.add_pipe("kcrf_tagger")
    return nlp


def test_fast_is_the_component_with_no_parser(texts, found):
    nlp = pipelines.blank_pipeline()
    nlp.add_pipe("kcrf_tagger")
    odd = [
        "",
        " ",
        "  two  spaces in\tmy iPad<br />x <br  /> <br",
        "\0😀 fits my iPad",
        "don't\n",
    ]
    assert spans(tag_reviews(texts + odd, fast=True)) == found(nlp.pipe(texts + odd))


def test_one_review_is_interpreted_to_the_same_result(texts):
    together = spans(tag_reviews(texts, fast=True))
    assert [spans(tag_reviews([text], fast=True))[0] for text in texts[:6]] == together[
        :6
    ]


def test_the_cascade_parses_little_and_agrees_with_parsing_everything(
    bundled, texts, found, monkeypatch
):
    parsed, run_pipes = [], streaming.run_pipes

    def counting(pipes, docs):
        docs = list(docs)
        parsed.extend(map(len, docs))
        return run_pipes(pipes, docs)

    monkeypatch.setattr(streaming, "run_pipes", counting)
    docs = list(bundled.pipe(texts))
    ours, full = (
        {(i, *span[:3]) for i, doc in enumerate(side) for span in doc}
        for side in (spans(tag_reviews(texts)), found(docs))
    )
    assert len(ours & full) > 0.97 * len(ours | full)
    assert 0 < sum(parsed) < 0.3 * sum(map(len, docs))


def test_a_doubtful_sentence_gets_the_full_models_answer(bundled, found, monkeypatch):
    monkeypatch.setattr(cascade, "DOUBT", 30)
    texts = [
        "Nice.",
        "It works with my iPad and my Nexus 7.",
        "",
        "My Mac saw it at once.",
    ]
    assert spans(tag_reviews(texts)) == found(bundled.pipe(texts))


def test_batches_workers_and_reloads_do_not_change_the_result(texts, monkeypatch):
    expected = [[span[:4] for span in doc] for doc in spans(tag_reviews(texts))]
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 5000)
    monkeypatch.setattr(pipelines, "MAX_NEW_STRINGS", 1500)
    for workers in (1, 2):
        assert [
            [span[:4] for span in doc]
            for doc in spans(tag_reviews(texts, workers=workers))
        ] == expected


def test_the_string_store_does_not_grow_for_ever(monkeypatch):
    monkeypatch.setattr(pipelines, "MAX_NEW_STRINGS", 1000)
    tagger, sizes = ReviewTagger.load(None, fast=True), []
    for batch in range(12):
        tagger([Review(0, " ".join(f"w{batch}x{i}" for i in range(400)))])
        sizes.append(len(tagger.pipeline().vocab.strings))
    assert max(sizes) < sizes[0] + 2000


def test_only_the_needed_pipes_are_loaded():
    assert ReviewTagger.load(None).pipeline().component_names == [
        "tok2vec",
        "tagger",
        "parser",
    ]
    assert ReviewTagger.load(None, fast=True).pipeline().component_names == []


def test_with_no_parser_installed_it_says_so(monkeypatch):
    monkeypatch.setattr("spacy_kcrf.loading.DEFAULT_PARSER", "xx_not_installed")
    said = []
    tagger = ReviewTagger.load(None, notify=said.append)
    assert tagger([Review(0, "It works with my iPad.")])[0].mentions
    assert len(said) == 1 and "parser-free" in said[0]


def test_a_long_text_is_refused_by_its_id():
    review = Review("big", "a " * spacy.blank("en").max_length)
    with pytest.raises(InputError, match=r"Review big.*--max-length"):
        list(tag_reviews([review], fast=True))
    assert list(tag_reviews([review], fast=True, max_length=10**7)) == [review]
