"""Accuracy, errors and calibration, overall and by the degree of users and products."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.reviews.scale import Floats, Scale

BUCKETS = {"0": 0, "1-2": 1, "3-5": 3, "6-10": 6, "11-20": 11, "21-50": 21, "51+": 51}
"""Each degree bucket's name, and the least degree in it."""
CONFIDENCE_BINS = 15

log = logging.getLogger(__name__)


def scores(probabilities: Floats, truth: Floats, ratings: Floats) -> dict[str, Any]:
    """`probabilities` is (n, classes), `truth` (n,), and `ratings` the rating of each class."""
    error = ratings[probabilities.argmax(1)] - truth
    of_truth = (probabilities * (ratings == truth[:, None])).sum(1)
    confidence = probabilities.max(1)
    overconfidence = np.bincount(confidence_bins(confidence), confidence - (error == 0))
    return {
        "n": len(truth),
        "accuracy": float((error == 0).mean()),
        "rmse": _rms(error),
        "rmse_expected": _rms(probabilities @ ratings - truth),
        "mae": float(np.abs(error).mean()),
        "nll": float(-np.log(of_truth.clip(1e-9)).mean()),
        "ece": float(np.abs(overconfidence).sum() / len(truth)),
    }


def evaluation(
    probabilities: Floats, table: pd.DataFrame, graph: ReviewGraph, scale: Scale
) -> dict[str, Any]:
    """What `hsent evaluate --json` prints. `majority` always answers with the training split's shares."""
    truth = table["rating"].to_numpy(float)
    if len(strange := np.setdiff1d(truth, scale.ratings)):
        log.warning(
            "No training review is rated %s, so the %d such reviews here count as misses.",
            ", ".join(f"{rating:g}" for rating in strange[:5]),
            np.isin(truth, strange).sum(),
        )
    result = scores(probabilities, truth, scale.ratings)
    result["majority"] = scores(np.tile(scale.shares, (len(truth), 1)), truth, scale.ratings)
    error = scale.ratings[probabilities.argmax(1)] - truth
    for side in SIDES:
        buckets = degree_buckets(graph.degrees_of(side, table[side]))
        result[f"by_{side}_degree"] = [
            _bucket(name, error[buckets == number]) for number, name in enumerate(BUCKETS)
        ]
    return result


def degree_buckets(degrees: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.searchsorted(list(BUCKETS.values()), degrees, side="right") - 1


def confidence_bins(confidence: Floats) -> NDArray[np.int64]:
    return np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(np.int64)


def _bucket(name: str, error: Floats) -> dict[str, Any]:
    if not len(error):
        return {"bucket": name, "n": 0, "accuracy": None, "rmse": None}
    return {"bucket": name, "n": len(error), "accuracy": float((error == 0).mean()), "rmse": _rms(error)}


def _rms(error: Floats) -> float:
    return float(np.sqrt((error**2).mean()))
