"""The knowledge base, and the two ways of selecting and expanding it."""
