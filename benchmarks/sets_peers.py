"""The peers: names ranked by the cosine of their embedding to the seeds' mean."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_kcrf.sets.arrays import Floats
from spacy_kcrf.sets.index import SetIndex
from spacy_kcrf.sets.query import Method, Query, Ranking

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def word2vec_vectors(texts: Sequence[str], docs: list[Doc], cache: Path) -> Floats:
    """The mean of a name's words, by skip-gram vectors trained on the corpus."""
    import spacy
    from gensim.models import KeyedVectors, Word2Vec

    if not cache.exists():
        sentences = [[token.lower_ for token in doc] for doc in docs]
        model = Word2Vec(sentences, sg=1, min_count=1, epochs=10, workers=1, seed=0)
        model.wv.save_word2vec_format(str(cache), binary=True)
    words = KeyedVectors.load_word2vec_format(str(cache), binary=True)
    names = spacy.blank("en").tokenizer.pipe(texts)
    return np.array([words.get_mean_vector([t.lower_ for t in name]) for name in names])


def minilm_vectors(texts: Sequence[str], cache: Path) -> Floats:
    """Mean-pooled embeddings. Only the names that the cache lacks are computed."""
    known = {}
    if cache.exists():
        with np.load(cache) as saved:
            names = saved["names"].tobytes().decode().split("\n")
            known = dict(zip(names, saved["vectors"], strict=True))
    if missing := sorted(set(texts) - set(known), key=len):
        import torch
        from transformers import AutoModel, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(MINILM)
        model = AutoModel.from_pretrained(MINILM).eval()
        missing.sort(key=lambda text: len(tokenizer.tokenize(text)))
        for batch in minibatch(missing, 256):
            inputs = tokenizer(batch, padding=True, return_tensors="pt")
            with torch.inference_mode():
                states = model(**inputs).last_hidden_state
            sums = (states * inputs["attention_mask"][..., None]).sum(dim=1)
            known.update(zip(batch, sums.numpy(), strict=True))
        names = np.frombuffer("\n".join(known).encode(), np.uint8)
        np.savez(cache, names=names, vectors=np.array([*known.values()]))
    return np.array([known[text] for text in texts])


def nearest_names(
    texts: Sequence[str], vectors: Floats, *, proper_only: bool
) -> Method:
    """`texts` are the index's names in order, then the seeds."""
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    rows = {text: row for row, text in enumerate(texts)}

    def rank(index: SetIndex, query: Query) -> Ranking:
        names = index.names
        seeds = units[[rows[seed.text] for seed in query.seeds]]
        scores = units[: len(names)] @ seeds.mean(axis=0)
        if proper_only:
            scores[names.mean(names.is_proper) == 0] = -np.inf
        return Ranking(scores)

    return rank
