"""Rebuilds the rankers that keyext ships."""
