"""Set expansion: candidates, the corpus index, and a module per ranking method."""
