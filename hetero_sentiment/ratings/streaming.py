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
from hetero_sentiment.reviews.reading import UNRATED, Chunk, stream
from hetero_sentiment.reviews.sources import Source
from hsent_core.errors import DataError
from hsent_core.tables import beside
from hsent_core.workers import Workers

ROWS_AT_ONCE = 2048
_DECIMALS = 7

log = logging.getLogger(__name__)


def chunks_to_predict(
    predictor: Predictor, source: Source, read: ReadOptions, conventions: Conventions, warned: set[str]
) -> Iterator[Chunk]:
    """With warnings of ids that the model cannot use. `warned` keeps each to one time."""
    reads_text = predictor.family.has("text")
    is_optional = not reads_text or getattr(predictor.network, "textless", None)
    wanted = {**UNRATED, "text": None} if is_optional else UNRATED
    for chunk in stream(source, read, wanted, conventions, rows=ROWS_AT_ONCE):
        if chunk.first == 1 and not chunk.columns.keys() & {"text", *SIDES}:
            raise DataError(
                f"{chunk.file} has no text column, and no user or product. Name it with --text-col. "
                f"Its columns are {', '.join(map(str, chunk.flat.columns[:20]))}."
            )
        if chunk.first == 1 and reads_text and "text" not in chunk.columns:
            log.info("There is no text column (--text-col), so the ratings rest on the user and the product")
        if chunk.first == 1 and predictor.family.has("graph") and chunk.given.shape[1] > 1:
            for side in set(SIDES) - warned:
                ids = set(chunk.cells[side].tolist()) - {""}
                if side not in chunk.columns:
                    log.warning("There is no %s column (--%s-col), so each %s counts as new.", *[side] * 3)
                elif any(one.owner == side for one in predictor.graph.attributes):
                    continue  # New ids are what attributes are for.
                elif ids and not any(name in predictor.graph.ids[side] for name in ids):
                    advice = "If it should know them, check that the ids are spelt as in training."
                    log.warning("The first %d %ss are all unknown to the model. %s", len(ids), side, advice)
                else:
                    continue
                warned.add(side)
        yield chunk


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


def with_predictions(predictor: Predictor, chunk: Chunk) -> pd.DataFrame:
    return beside(
        pd.DataFrame(predictions(predictor, chunk.cells), chunk.given.index), chunk.given, first=False
    )


def predict_file(
    folder: Path, source: str, read: ReadOptions, device: str, workers: Workers
) -> Iterator[pd.DataFrame]:
    """Every row of `source`, in order and a chunk at a time."""
    predictor, record = model_folder.load(folder, "cpu" if workers.on_ray else device)
    chunks = chunks_to_predict(predictor, source, read, record.conventions, set())
    if not workers.on_ray:
        return map(partial(with_predictions, predictor), chunks)
    return workers.map_made(partial(_worker, folder.resolve(), device), chunks, gpu=device == "cuda")


def _worker(folder: Path, device: str) -> Callable[[Chunk], pd.DataFrame]:
    return partial(with_predictions, model_folder.load(folder, device)[0])
