"""Predictions as columns beside the user's own, for texts, a DataFrame or a file of any size."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.storage import model_folder
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.reading import iter_unrated
from hetero_sentiment.reviews.sources import Source

ROWS_AT_ONCE = 2048
_DECIMALS = 7

Rows = tuple[pd.DataFrame, pd.DataFrame]
"""Some rows as they came, and as `user`, `product`, `text` and `date`."""

log = logging.getLogger(__name__)


def rows_to_predict(
    predictor: Predictor, source: Source, read: ReadOptions, conventions: Conventions, warned: set[str]
) -> Iterator[Rows]:
    """The source in pieces, with warnings of what the model cannot use. `warned` keeps each to one time."""
    for number, rows in enumerate(iter_unrated(source, read, rows=ROWS_AT_ONCE, conventions=conventions)):
        for kind, message in () if number else _warnings(predictor, rows, read):
            if kind not in warned:
                warned.add(kind)
                log.warning("%s", message)
        yield rows


def _warnings(predictor: Predictor, rows: Rows, read: ReadOptions) -> Iterator[tuple[str, str]]:
    (original, reviews), has = rows, predictor.family.has
    unused = ["rating_col", "rating_scale", "rating_order", "unrated"] + ["date_col", "date_order"] * (
        not has("dates")
    )
    unused += ["user_col", "product_col"] * (not has("graph")) + ["text_col"] * (not has("text"))
    for name in (name for name in unused if getattr(read, name) is not None):
        yield name, f"This model's predictions make no use of --{name.replace('_', '-')}, so it is ignored."
    if not has("graph") or original.shape[1] == 1:
        return
    strangers = []
    for side in SIDES:
        if side not in reviews.attrs["columns"]:
            yield side, f"There is no {side} column (--{side}-col), so each {side} counts as new."
        ids = set(reviews[side].tolist()) - {""}
        if ids and not any(name in predictor.graph.ids[side] for name in ids):
            strangers.append(f"{len(ids):,} of {len(ids):,} {side}s")
    if strangers:
        where = f" in the first {ROWS_AT_ONCE:,} rows" * (len(reviews) == ROWS_AT_ONCE)
        advice = "If it should know them, check that the ids are spelt as in training."
        yield "strangers", f"{' and '.join(strangers)}{where} are unknown to the model. {advice}"


def predictions(predictor: Predictor, reviews: pd.DataFrame) -> dict[str, np.ndarray]:
    """The columns `predicted` and `expected`, and a `p_<rating>` for each class."""
    probabilities, ratings = predictor.probabilities(reviews), predictor.scale.ratings
    whole = (ratings == ratings.round()).all()
    columns = {
        "predicted": (ratings.astype(np.int64) if whole else ratings)[probabilities.argmax(1)],
        "expected": (probabilities @ ratings).round(_DECIMALS),
    }
    for rating, column in zip(ratings, probabilities.round(_DECIMALS).T, strict=True):
        columns[f"p_{rating_label(rating)}"] = column
    return columns


def with_predictions(predictor: Predictor, rows: Rows) -> pd.DataFrame:
    original, reviews = rows
    columns = predictions(predictor, reviews)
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
    shared = ray or bool(ray_address)
    predictor, record = model_folder.load(folder, "cpu" if shared else device)
    pieces = rows_to_predict(predictor, source, read, record.conventions, set())
    if not shared:
        return map(partial(with_predictions, predictor), pieces)
    from hsent_core.workers import map_on_ray

    worker = partial(_worker, folder.resolve(), device)
    return map_on_ray(worker, pieces, address=ray_address, gpu=device == "cuda")


def _worker(folder: Path, device: str) -> Callable[[Rows], pd.DataFrame]:
    return partial(with_predictions, model_folder.load(folder, device)[0])
