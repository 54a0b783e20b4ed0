"""A knowledge-based CRF tagger and a set expander for spaCy.

Every `spacy.blank()` on the machine imports this package, so it imports nothing.
"""
