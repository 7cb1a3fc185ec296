"""Adding rated reviews to a trained model's graph."""

import logging
from dataclasses import replace

import numpy as np

from hetero_sentiment.data import Reviews, fingerprints, rating_label
from hetero_sentiment.graph.edges import SIDES, node_ids
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.inference.predictor import Predictor
from hetero_sentiment.inference.record import Record
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress

log = logging.getLogger(__name__)


def updated(
    predictor: Predictor, record: Record, reviews: Reviews, progress: Progress
) -> tuple[Predictor, Record]:
    """No weight changes. A review that the graph already has is replaced, so a rating can be corrected."""
    family, scale, old = predictor.family, predictor.scale, predictor.graph.edges
    if not family.inductive or not family.has("graph"):
        raise UsageError("Only a fast or best model with its graph can be updated. Train this one again.")
    table = reviews.table[reviews.table["split"].isin(["", "train"])]
    if held_out := len(reviews.table) - len(table):
        log.warning("Left out %d reviews that are marked dev or test.", held_out)
    if table.empty:
        raise DataError(f"{reviews.name} has only dev and test reviews. Drop its split column to add them.")
    if len(strange := np.setdiff1d(table["rating"], scale.ratings)):
        raise DataError(
            f"{reviews.name} has the rating {rating_label(strange[0])}, which is not on the model's scale "
            f"({', '.join(map(rating_label, scale.ratings))}). Fix the ratings, or train again."
        )
    vectors = None if family.reads_encoder else predictor.vectors(table["text"].tolist(), progress)
    prints = fingerprints(table)
    ids = {
        side: predictor.graph.ids[side].append(node_ids(table[side], prints)[1]).unique() for side in SIDES
    }
    new = predictor.edges(table, vectors, ids)
    replaced = np.isin(old.fingerprint, new.fingerprint)
    graph = ReviewGraph.build(old[~replaced] + new, ids)
    log.info(
        "Added %d reviews, %d users and %d products, and replaced %d reviews",
        len(new) - replaced.sum(),
        *(len(graph.ids[side]) - len(predictor.graph.ids[side]) for side in ("user", "product")),
        replaced.sum(),
    )
    splits = {name: np.setdiff1d(prints, new.fingerprint) for name, prints in record.splits.items()}
    splits["train"] = np.union1d(splits["train"], new.fingerprint)
    opinions = record.opinions and record.opinions.with_reviews(table, progress)
    return replace(predictor, graph=graph), replace(record, splits=splits, opinions=opinions)
