"""Mentions to themes: clustering, naming and the codebook."""
