"""Auxiliary treebanks: where their conventions differ from a corpus, and how to map them."""
