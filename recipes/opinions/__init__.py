"""Fits the shipped opinion taggers. docs/opinion-model.md explains the stages."""
