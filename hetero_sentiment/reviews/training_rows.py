"""The rows that a model may learn from and be scored on: each review once, in one split."""

import logging

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.reviews.identity import identities, superseded
from hetero_sentiment.reviews.splits import SPLITS, assign_splits, fingerprints, text_keys

_COPIED_WORDS = 25  # So long a text is a copy, whoever signed it.

log = logging.getLogger(__name__)


def divided(table: pd.DataFrame, *, by: str, seed: int) -> tuple[pd.DataFrame, NDArray[np.uint64]]:
    """Split after split, whatever the file's order; and the fingerprints of held-out copies left out."""
    table = table.assign(fingerprint=fingerprints(table))
    if (repeated := superseded(identities(table))).any():
        log.warning("%d rows are repeated or corrected by a later row, and are left out.", repeated.sum())
    table = table[~repeated]
    if (leaked := _also_in_an_earlier_split(table) & (by == "random")).any():
        log.warning("Left out %d dev or test reviews that an earlier split has too.", leaked.sum())
    copies = np.setdiff1d(fingerprints(table)[leaked], fingerprints(table)[~leaked])
    table = assign_splits(table[~leaked], by=by, seed=seed)
    split = pd.Categorical(table["split"], SPLITS).codes
    return table.iloc[np.lexsort((table["rating"], table["date"], table["fingerprint"], split))], copies


def _also_in_an_earlier_split(table: pd.DataFrame) -> NDArray[np.bool_]:
    """By the file's own split: the same review, or the same long text under other ids."""
    split = pd.Series(pd.Categorical(table["split"].mask(table["split"] == "", "train"), SPLITS).codes)
    if not split.any():
        return np.zeros(len(table), bool)
    words, texts = text_keys(table)
    of_review, of_text = (split.groupby(keys).transform("min") for keys in (fingerprints(table), texts))
    return ((of_review < split) | ((of_text < split) & (words >= _COPIED_WORDS))).to_numpy()
