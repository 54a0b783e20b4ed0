"""Docs to integer arrays, arrays to features, features to scores and spans."""
