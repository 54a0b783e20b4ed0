"""Finding the members of sets in a Doc: here, or by spaCy's rulers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from .results import Member

Sets = Mapping[str, Sequence[Member]]


class MemberMatcher:
    def __init__(self, nlp: Language, sets: Sets) -> None:
        self.labels = list(sets)
        self.matchers: dict[str, PhraseMatcher] = {}
        self.meanings: dict[int, tuple[str, str]] = {}
        for label, name, attribute, words in _phrases(nlp, sets):
            if attribute not in self.matchers:
                self.matchers[attribute] = PhraseMatcher(nlp.vocab, attr=attribute)
            key = repr((label, name))
            self.matchers[attribute].add(key, [Doc(nlp.vocab, words=list(words))])
            self.meanings[nlp.vocab.strings[key]] = label, name

    def __call__(self, doc: Doc) -> list[Span]:
        """Of one set's overlapping matches, the longest. `Span.id_` is the member."""
        found: dict[str, list[Span]] = {label: [] for label in self.labels}
        for matcher in self.matchers.values():
            for key, start, end in matcher(doc):
                label, name = self.meanings[key]
                found[label].append(Span(doc, start, end, label=label, span_id=name))
        longest = [span for spans in found.values() for span in filter_spans(spans)]
        return sorted(longest, key=lambda span: span.start)


def ruler_patterns(nlp: Language, sets: Sets) -> list[dict[str, Any]]:
    """Token patterns, which keep their case rule whatever the ruler's settings."""
    return [
        {"label": label, "pattern": [{attribute: word} for word in words], "id": name}
        for label, name, attribute, words in _phrases(nlp, sets)
    ]


def _phrases(
    nlp: Language, sets: Sets
) -> Iterator[tuple[str, str, str, Sequence[str]]]:
    for label, members in sets.items():
        for member in members:
            attribute, texts = "ORTH", list(member.variants)
            if not member.exact_case:  # case can change how a text is split
                attribute, texts = "LOWER", texts + [text.lower() for text in texts]
            splits = (
                tuple(
                    t.text if member.exact_case else t.lower_
                    for t in nlp.make_doc(text)
                )
                for text in texts
            )
            for words in dict.fromkeys(splits):
                yield label, member.text, attribute, words
