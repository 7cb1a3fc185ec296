"""Choosing the reviews to score, so that none that a model learnt from counts as a test."""

import logging

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.splits import SPLITS, fingerprints
from hetero_sentiment.reviews.table import Reviews
from hsent_core.errors import DataError, UsageError

log = logging.getLogger(__name__)


def rows_of_split(reviews: Reviews, split: str, remembered: dict[str, np.ndarray]) -> pd.DataFrame:
    """A file's own split column is honoured. Without one, a review that the model never met is a test."""
    if split not in SPLITS:
        raise UsageError(f'There is no split "{split}". Choose from {", ".join(SPLITS)}.')
    table = reviews.table
    prints = fingerprints(table)
    was = {name: np.isin(prints, remembered[name]) for name in SPLITS}
    learnt = np.any([was[name] for name in SPLITS[: SPLITS.index(split)]], axis=0)
    marked = (table["split"] == split).to_numpy()
    # The model may have been split otherwise than the file is, as by --split-by.
    is_redivided = (was[split] & ~marked & (table["split"] == "train")).any()
    if (table["split"] == "").all() or is_redivided or (not marked.any() and split == "dev"):
        chosen = ~learnt if split == "test" else was[split] & ~learnt
    else:
        chosen = marked & ~learnt
        if left_out := (marked & learnt).sum():
            log.warning("Left out %d %s reviews that the model was trained or tuned on.", left_out, split)
    if not chosen.any():
        raise DataError(
            f"{reviews.name} has no {split} reviews for this model. Pass other reviews, or another --split."
        )
    return table[chosen]
