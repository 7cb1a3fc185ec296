"""Predictions as columns beside the user's own, for a DataFrame or streamed from a file."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.data import ReadOptions, iter_unrated, rating_label
from hetero_sentiment.formats import model_folder
from hetero_sentiment.inference.predictor import ROWS_AT_ONCE, Predictor

_DECIMALS = 7

Rows = tuple[pd.DataFrame, pd.DataFrame]
"""Some rows as they came, and as `user`, `product`, `text` and `date`."""


def with_predictions(predictor: Predictor, rows: Rows) -> pd.DataFrame:
    original, reviews = rows
    probabilities, ratings = predictor.probabilities(reviews), predictor.scale.ratings
    whole = (ratings == ratings.round()).all()
    columns = {
        "predicted": (ratings.astype(np.int64) if whole else ratings)[probabilities.argmax(1)],
        "expected": (probabilities @ ratings).round(_DECIMALS),
    }
    for rating, column in zip(ratings, probabilities.round(_DECIMALS).T, strict=True):
        columns[f"p_{rating_label(rating)}"] = column
    for name in columns.keys() & set(original.columns):  # An earlier prediction's columns are kept.
        spare = f"input_{name}"
        while spare in original.columns:
            spare = f"input_{spare}"
        original = original.rename(columns={name: spare})
    return pd.concat([original, pd.DataFrame(columns, index=original.index)], axis=1)


def predict_file(
    folder: Path, source: str, read: ReadOptions, *, device: str, ray: bool, ray_address: str | None
) -> Iterator[pd.DataFrame]:
    """Every row of `source`, in order and a piece at a time, from this process or from Ray's workers."""
    pieces = iter_unrated(source, read, rows=ROWS_AT_ONCE)
    if not ray and not ray_address:
        return map(_worker(folder, device), pieces)
    from hsent_core.cluster import map_on_ray

    model_folder.load(folder, "cpu")  # A bad folder fails here, with our message, and not on a worker.
    return map_on_ray(partial(_worker, folder.resolve(), device), pieces, address=ray_address)


def _worker(folder: Path, device: str) -> Callable[[Rows], pd.DataFrame]:
    return partial(with_predictions, model_folder.load(folder, device)[0])
