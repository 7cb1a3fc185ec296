"""Labelled documents, and scoring methods against them."""
