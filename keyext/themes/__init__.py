"""The themes of a corpus: clusters of its documents, named by what they share."""
