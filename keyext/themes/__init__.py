"""Themes: clusters of vectors, and of the documents of a corpus."""
