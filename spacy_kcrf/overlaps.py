"""Which spans reach `doc.ents`, where a token has room for only one."""

from collections.abc import Callable, Sequence

from spacy import registry
from spacy.language import Language
from spacy.pipeline import EntityRecognizer, EntityRuler, SpanRuler
from spacy.tokens import Doc, Span, SpanGroup

# (pipeline, entities so far, new spans that do not overlap) -> the new doc.ents
OverlapPolicy = Callable[[Language, Sequence[Span], Sequence[Span]], Sequence[Span]]
UNIT_MOVE = 4  # the U of BILUO, in the transition system of spaCy's ner


def displace_statistical_entities(
    nlp: Language, entities: Sequence[Span], spans: Sequence[Span]
) -> list[Span]:
    """New spans win against a statistical `ner`'s labels, and lose to all else."""
    owners = {i: entity for entity in entities for i in range(entity.start, entity.end)}
    displaced: set[Span] = set()
    placed = []
    for span in spans:
        rivals = {owners[i] for i in range(span.start, span.end) if i in owners}
        if all(_is_statistical(nlp, rival) for rival in rivals):
            displaced |= rivals
            placed.append(span)
    return [entity for entity in entities if entity not in displaced] + placed


@registry.misc("spacy_kcrf.displace_statistical_entities.v1")
def make_displace_statistical_entities() -> OverlapPolicy:
    return displace_statistical_entities


def write_spans(
    nlp: Language,
    doc: Doc,
    group: SpanGroup,
    entities: Sequence[Span],
    policy: OverlapPolicy,
) -> None:
    """Store `group` under its name, and offer `entities` to `doc.ents`."""
    earlier = doc.spans.data.get(group.name)
    doc.spans.data[group.name] = group
    if earlier:  # a second pass replaces the entities of the first
        doc.ents = policy(nlp, list(set(doc.ents) - set(earlier)), entities)
    elif entities:
        doc.ents = policy(nlp, doc.ents, entities)


def _is_statistical(nlp: Language, entity: Span) -> bool:
    predicted = False
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, EntityRecognizer):
            # Far quicker than `pipe.labels`, which lists every transition.
            predicted |= entity.label_ in pipe.moves.labels.get(UNIT_MOVE, ())
        elif isinstance(pipe, EntityRuler | SpanRuler):
            if entity.label_ in pipe.labels:
                return False
        elif entity in entity.doc.spans.get(getattr(pipe, "spans_key", ""), ()):
            return False
    return predicted
