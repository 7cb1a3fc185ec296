"""The report's figures on how good a model is."""

from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.ratings.evaluation.metrics import confidence_bins, scores
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.reviews.scale import Floats

_PHANTOM_REVIEWS = 5  # Rated like everyone's, so that a baseline makes little of one review.


def usual_ratings(predictor: Predictor, rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """For each side, the scores of answering with the user's, or the product's, training ratings."""
    graph, scale, found = predictor.graph, predictor.scale, {}
    for side in SIDES:
        counts = np.tile(_PHANTOM_REVIEWS * scale.shares, (len(graph.degrees[side]), 1))
        np.add.at(counts, (graph.edges.pairs[side], scale.classes(graph.edges.rating)), 1)
        chosen = counts[graph.ids[side].get_indexer(rows[side].to_numpy(object)) + 1]
        found[side] = scores(chosen / chosen.sum(1, keepdims=True), rows["rating"].to_numpy(), scale.ratings)
    return found


def confusion(probabilities: Floats, truth: Floats, ratings: Floats) -> pd.DataFrame:
    """Counts, with a row for each rating given and a column for each rating predicted."""
    counts = pd.crosstab(truth, ratings[probabilities.argmax(1)])
    return counts.reindex(index=np.union1d(truth, ratings), columns=ratings, fill_value=0)


def reliability(probabilities: Floats, truth: Floats, ratings: Floats) -> pd.DataFrame:
    """For each bin of the top probability that has reviews: `confidence`, `accuracy` and `n`."""
    table = pd.DataFrame({"top": probabilities.max(1), "right": ratings[probabilities.argmax(1)] == truth})
    return table.groupby(confidence_bins(table["top"].to_numpy())).agg(
        confidence=("top", "mean"), accuracy=("right", "mean"), n=("right", "size")
    )
