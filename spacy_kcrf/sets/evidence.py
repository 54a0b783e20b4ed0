"""The evidence on a name that the ensemble weighs: a named row of numbers per clue."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .arrays import Floats, Ints, best, item_rows
from .index import SetIndex
from .profiles import Profiles, Vectors
from .query import Query, Seed, name_numbers
from .traits import FORMS, PRIORS, read_forms
from .views import VIEWS

POOL_SIZE = 1500
TYPICAL_RANK = 20  # the similarity at this rank is a view's unit
FEEDBACK_NAMES = 30
FEEDBACK_WEIGHT = 0.4
LOCAL_VIEWS = ("near_words", "patterns", "arcs")

Clues = dict[str, Floats]


class Evidence:
    """The pool of names that are most like the seeds, and the clues about them."""

    def __init__(self, index: SetIndex, query: Query) -> None:
        self.index = index
        self.query = query
        self.seed_vectors = {view: self._vectors(view, query.seeds) for view in VIEWS}
        similarities = [
            similarity_to_all(index.profiles[view], vectors)
            for view, vectors in self.seed_vectors.items()
        ]
        self.pool = _choose_pool(similarities, query.known_names)
        self.similarities = np.array([row[self.pool] for row in similarities])
        self.rivals = index.traits.rivals[self.pool]

    @cached_property
    def from_seeds(self) -> Clues:
        weights = np.ones(len(self.query.seeds))
        among_seeds = [leave_one_out(v, weights) for v in self.seed_vectors.values()]
        overlap = self.rivals[:, name_numbers(self.query.seeds)].sum(axis=1)
        return {
            **_view_clues("seeds", self.similarities, np.array(among_seeds), weights),
            **dict(zip(PRIORS, self.index.traits.priors[:, self.pool], strict=True)),
            **self._frequency_clues(),
            "overlaps_a_seed": np.minimum(overlap, 1),
            "like_a_negative": self._likeness_to_negatives(),
        }

    def first_round(self) -> Clues:
        return self.from_seeds | self._form_clues(self._seed_forms.mean(axis=1))

    def second_round(self, scores: Floats) -> Clues:
        """The clues once the first round's best names have joined the seeds."""
        chosen = best(scores, FEEDBACK_NAMES)
        names, seed_count = self.pool[chosen], len(self.query.seeds)
        weights = np.repeat([1, FEEDBACK_WEIGHT], [seed_count, len(names)])
        similarities, among_group = [], []
        for view, profiles in self.index.profiles.items():
            joined = profiles.of_names(names)
            group = _stack([self.seed_vectors[view], joined], [0, seed_count])
            similarities.append(self._similarity_to_pool(view, group, weights))
            among_group.append(leave_one_out(group, weights))
            similarities[-1][chosen] = among_group[-1][seed_count:]  # no self-praise
        forms = np.hstack([self._seed_forms, self.index.traits.forms[:, names]])
        return {
            **self.from_seeds,
            **self._form_clues(np.average(forms, axis=1, weights=weights)),
            **_view_clues(
                "group", np.array(similarities), np.array(among_group), weights
            ),
            "overlaps_a_better_name": self._overlap_with_better(scores),
        }

    def _vectors(self, view: str, seeds: Sequence[Seed]) -> Vectors:
        profiles = self.index.profiles[view]
        vectors = [
            profiles.of_features(self.index.views.read(view, seed.mentions).keys)
            if seed.name is None
            else profiles.of_names(np.array([seed.name]))
            for seed in seeds
        ]
        return _stack(vectors, range(len(seeds)))

    @cached_property
    def _seed_forms(self) -> Floats:
        return np.column_stack(
            [
                read_forms(self.index.tokens, seed.mentions).mean(axis=1)
                if seed.name is None
                else self.index.traits.forms[:, seed.name]
                for seed in self.query.seeds
            ]
        )

    def _frequency_clues(self) -> Clues:
        """A context that one mention shares with the seeds may well be chance."""
        counts = self.index.names.counts[self.pool]
        usual = np.mean([np.log(len(s.mentions.starts)) for s in self.query.seeds])
        scaled = _scale(self.similarities, _unit(self.similarities))
        contexts = scaled[[view in LOCAL_VIEWS for view in VIEWS]].sum(axis=0)
        return {
            "seeds.repeated_contexts": (1 - counts**-0.5) * contexts,
            "differs.seen_once": (counts == 1) * usual,
        }

    def _form_clues(self, typical: Floats) -> Clues:
        gaps = abs(self.index.traits.forms[:, self.pool] - typical[:, None])
        return {f"differs.{form}": gap for form, gap in zip(FORMS, gaps, strict=True)}

    def _similarity_to_pool(self, view: str, group: Vectors, weights: Floats) -> Floats:
        profiles = self.index.profiles[view]
        return profiles.by_name[self.pool] @ centroid(profiles, group, weights)

    def _likeness_to_negatives(self) -> Floats:
        """By how much a name is closer to the negatives than to the seeds."""
        seeds, negatives = self.query
        if not negatives:
            return np.zeros(len(self.pool))
        weights = np.full(len(negatives), len(seeds) / len(negatives))
        against = [
            self._similarity_to_pool(view, self._vectors(view, negatives), weights)
            for view in VIEWS
        ]
        unit = _unit(np.maximum(self.similarities, against))
        gaps = _scale(np.array(against), unit) - _scale(self.similarities, unit)
        return np.maximum(gaps, 0).sum(axis=0)

    def _overlap_with_better(self, scores: Floats) -> Floats:
        rivals = self.rivals[:, self.pool]
        rows = item_rows(rivals.indptr)
        better = scores[rivals.indices] > scores[rows]
        overlap = np.zeros(len(self.pool), np.float32)
        np.maximum.at(overlap, rows[better], np.minimum(rivals.data[better], 1))
        return overlap


def centroid(profiles: Profiles, group: Vectors, weights: Floats) -> Floats:
    total = np.zeros(len(profiles.features), np.float32)
    np.add.at(total, group.columns, (group.values * weights[group.rows]).astype("f"))
    return total


def similarity_to_all(profiles: Profiles, group: Vectors) -> Floats:
    """Each name's summed cosine to a group, read from the group's features only."""
    columns, places = np.unique(group.columns, return_inverse=True)
    total = np.bincount(places, group.values).astype(np.float32)
    return profiles.by_feature[columns].T @ total


def leave_one_out(group: Vectors, weights: Floats) -> Floats:
    """Each member's weighted sum of cosines to the other members."""
    weighted = group.values * weights[group.rows]
    others = np.bincount(group.columns, weighted)[group.columns] - weighted
    return np.bincount(group.rows, group.values * others, len(weights)).astype(float)


def _choose_pool(similarities: list[Floats], known: Ints) -> Ints:
    total = np.zeros(len(similarities[0]), np.float32)
    for row in similarities:
        row[known] = 0
        total += np.sqrt(row / max(row.max(), np.float32(1e-9)))
    total[known] = -np.inf
    return np.sort(best(total, POOL_SIZE))


def _view_clues(
    source: str, similarities: Floats, among_members: Floats, weights: Floats
) -> Clues:
    """Each view's likeness, and the same as far as the members agree in that view."""
    unit = _unit(similarities)
    scaled = _scale(similarities, unit)
    agreement = np.average(_scale(among_members, unit), axis=1, weights=weights)
    clues: Clues = {f"{source}.agreed": agreement @ scaled}
    for view, row, agreed in zip(VIEWS, scaled, agreement, strict=True):
        clues |= {f"{source}.{view}": row, f"{source}.agreed.{view}": agreed * row}
    return clues


def _unit(similarities: Floats) -> Floats:
    leaders = np.sort(similarities)[:, -TYPICAL_RANK:]
    return leaders[:, :1] + 0.01 * leaders[:, -1:] + 1e-9


def _scale(similarities: Floats, unit: Floats) -> Floats:
    return np.sqrt(np.clip(similarities / unit, 0, 2))


def _stack(parts: Sequence[Vectors], first_rows: Sequence[int]) -> Vectors:
    moved = [
        part._replace(rows=part.rows + first)
        for part, first in zip(parts, first_rows, strict=True)
    ]
    return Vectors(*map(np.concatenate, zip(*moved, strict=True)))
