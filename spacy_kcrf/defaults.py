"""The settings of `kcrf_tagger`, which are those of configs/kcrf.cfg."""

from typing import Any

SPANS_KEY = "kcrf"

WORDS = [
    "word[0]",
    "word[-1]",
    "word[1]",
    "word[-2]",
    "word[-1] word[0]",
    "word[0] word[1]",
    "word[-2] word[-1]",
    "shape[0]",
    "shape[-1] shape[0]",
    "shape[0] shape[1]",
    "prefix[0]",
    "suffix[0]",
]
CLASSES = [
    "class1[0]",
    "class2[0]",
    "class3[0]",
    "class4[0]",
    "class2[-1]",
    "class2[1]",
    "class3[-1]",
    "class3[1]",
    "class1[-1] class1[0]",
    "class1[0] class1[1]",
]
PHRASES = [
    "word[first-1]",
    "word[first-2] word[first-1]",
    "word[last]",
    "word[first-1] word[last]",
    "stem[cue] word[last]",
    "class3[last]",
    "word[first-1] class2[last]",
    "word[first-2] class2[last]",
    "word[last+1]",
    "word[last+1] word[last+2]",
    "word[list-1]",
    "word[list-2] word[list-1]",
    "stem[cue]",
    "class2[cue]",
    "stem[cue] word[list-2]",
    "stem[cue] class1[last]",
    "stem[next]",
    "stem[-8..-1]",
    "stem[1..5]",
]
KNOWLEDGE = [
    "WORD[0]",
    "WORD[-1]",
    "WORD[1]",
    "WORD[last]",
    "WORD[cue]",
    "WORD[next]",
    "word[first-1] WORD[0]",
    "word[list-2] WORD[0]",
    "word[first-1] CUE[0]",
]
ARCS = [
    "tag[0]",
    "tag[-1] tag[0]",
    "tag[0] tag[1]",
    "dep[0] relation[chunk]",
    "dep[0] word[chunk]",
    "relation[chunk] word[chunk.marker]",
    "relation[chunk] word[chunk.marker] stem[chunk.gov]",
    "relation[chunk] word[chunk.marker] class2[chunk.gov]",
    "word[chunk.marker] word[chunk.determiner]",
    "word[chunk.marker] word[chunk.gov.subject]",
    "relation[chunk] stem[chunk.gov] word[chunk.gov.object]",
    "relation[chunk.gov] stem[chunk.gov.gov]",
    "relation[chunk] word[chunk.marker] WORD[chunk]",
]
# No template reads the word itself, so a strength tells of its contexts alone.
SCOUT = [
    "shape[0]",
    "word[-1]",
    "word[1]",
    "word[first-1]",
    "word[first-2] word[first-1]",
    "word[last+1]",
    "word[list-1]",
    "word[list-2] word[list-1]",
    "stem[cue]",
    "class2[cue]",
    "stem[cue] word[list-2]",
    "stem[next]",
    "stem[-6..-1]",
]
VERDICTS = {
    "mention": [
        "word[list-2] word[list-1]",
        "negation[cue] stem[cue]",
        "stem[cue] word[list-2]",
        "word[last+1] word[last+2]",
        "word[start]",
        "word[end]",
    ],
    "context": [
        "negation[0] stem[0]",
        "stem[-1] stem[0]",
        "negation[0] class2[0]",
        "negation[0] class3[0]",
    ],
}

TAGGER: dict[str, Any] = {
    "spans_key": SPANS_KEY,
    "threshold": 0.25,
    "overlaps": {"@misc": "spacy_kcrf.displace_statistical_entities.v1"},
    "scorer": {"@scorers": "spacy_kcrf.tagger_scorer.v1"},
    "features": [*WORDS, *CLASSES, *PHRASES, *KNOWLEDGE],
    "parse_features": ARCS,
    "verdict_features": VERDICTS,
    "word_classes": [32, 128, 512, 1500],
    "tag_scheme": "bio",
    "optimizer": {
        "@misc": "spacy_kcrf.Ftrl.v1",
        "epochs": 5,
        "learn_rate": 0.025,
        "dropout": 0.2,
        "c1": 0.5,
        "min_count": 2,
        "min_weight": 0.0,
    },
    "knowledge": {
        "@misc": "spacy_kcrf.GradedKnowledge.v1",
        "types": {"WORD": "word[0]", "CUE": "word[cue]"},
        "scout_features": SCOUT,
        "grades": [0.01, 0.03, 0.08, 0.2],
        "min_count": 2,
        "prior_weight": 2.0,
        "min_mention_rate": 0.15,
    },
}
