"""Scoring predictions against ratings that the model has not seen."""
