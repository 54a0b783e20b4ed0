"""From seeds to ranked candidates, by any method."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from ..errors import InputError, PipelineError
from .arrays import Floats, Ints, Spans, best
from .index import SetIndex
from .query import Method, Query, Ranking, Seed, find_seeds, spellings
from .results import Candidate
from .spelling import contradiction, name_key

WITHOUT_CUTOFF = 20
EXAMPLE_REACH = 30  # tokens on either side of the name

Notify = Callable[[str], None]


def expand(
    index: SetIndex,
    method: Method,
    classes: Mapping[str, Iterable[str]],
    *,
    negatives: Iterable[str] = (),
    top: int | None = None,
    notify: Notify,
) -> dict[str, list[Candidate]]:
    """Rank the candidates for each class. Each goes to the class that suits it best."""
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, but is {top}.")
    queries = make_queries(index, classes, negatives, notify)
    rankings = [rank(index, method, query) for query in queries.values()]
    if len(rankings) > 1:
        winners = np.argmax([ranking.scores for ranking in rankings], axis=0)
        for number, ranking in enumerate(rankings):
            ranking.scores[winners != number] = -np.inf
    return {
        label: _candidates(index, ranking, top)
        for label, ranking in zip(queries, rankings, strict=True)
    }


def make_queries(
    index: SetIndex,
    classes: Mapping[str, Iterable[str]],
    negatives: Iterable[str],
    notify: Notify,
) -> dict[str, Query]:
    """A query per class, with the other classes' seeds among its negatives."""
    seeds = {}
    for label, texts in classes.items():
        seeds[label], missing = find_seeds(index, texts)
        if not seeds[label]:
            whose = f" of {label}" if len(classes) > 1 else ""
            cause = " ".join(missing) or "Give at least one."
            raise InputError(f"No seed{whose} was found. {cause}")
        for message in missing:
            notify(message)
    rejected, missing = find_seeds(index, negatives)
    for message in missing:
        notify(message)
    _refuse_contradictions([*seeds.values(), rejected])
    return {
        label: Query(
            own,
            [*rejected, *(s for key in seeds if key != label for s in seeds[key])],
        )
        for label, own in seeds.items()
    }


def rank(index: SetIndex, method: Method, query: Query) -> Ranking:
    ranking = method(index, query)
    scores = np.array(ranking.scores, float)
    if scores.shape != (len(index.names),):
        raise PipelineError(
            f"A method must score each of the {len(index.names)} names, but gave "
            f"scores of shape {scores.shape}."
        )
    scores[query.known_names] = -np.inf
    return ranking._replace(scores=scores)


def describe(index: SetIndex, seed: Seed) -> Candidate:
    """A name that the user vouches for, as a candidate with the score 1."""
    variants = spellings(index, seed)
    example = _examples(index, seed.mentions.take(slice(1)))[0]
    return Candidate(variants[0], 1.0, len(seed.mentions.starts), variants, example, ())


def _examples(index: SetIndex, mentions: Spans) -> list[str]:
    sentences = index.tokens.sentences(mentions)
    starts = np.maximum(sentences.starts, mentions.starts - EXAMPLE_REACH)
    ends = np.clip(sentences.ends, mentions.ends, mentions.ends + EXAMPLE_REACH)
    return list(index.corpus.texts(Spans(starts, ends)))


def _refuse_contradictions(groups: Sequence[Sequence[Seed]]) -> None:
    for first, second in combinations(groups, 2):
        keys = {name_key(seed.text) for seed in first}
        for seed in second:
            if name_key(seed.text) in keys:
                raise contradiction(seed.text)


def _likely(scores: Floats, cutoff: float | None) -> Ints:
    if cutoff is None:
        return best(scores, WITHOUT_CUTOFF)
    return best(scores, int((scores >= cutoff).sum()))


def _candidates(index: SetIndex, ranking: Ranking, top: int | None) -> list[Candidate]:
    scores, explain, cutoff = ranking
    chosen = best(scores, top) if top else _likely(scores, cutoff)
    names = index.names
    contexts = explain(chosen) if explain else [[] for _ in chosen]
    sentences = _examples(index, names.mentions.take(names.mention_edges[chosen]))
    return [
        Candidate(
            text=names.text(name),
            score=float(scores[name]),
            count=int(names.counts[name]),
            variants=tuple(names.variants(name)),
            example=sentences[place],
            contexts=tuple(contexts[place]),
        )
        for place, name in enumerate(chosen.tolist())
    ]
