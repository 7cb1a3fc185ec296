"""Adding rated reviews to a trained model's graph."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from hetero_sentiment.graph.attribute_nodes import review_ids
from hetero_sentiment.graph.edges import SIDES, node_ids
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.ratings.families.rated import Rated
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.reviews.identity import identities, match, superseded
from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.side_tables import Asked
from hetero_sentiment.reviews.splits import fingerprints
from hetero_sentiment.reviews.table import Reviews
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress

log = logging.getLogger(__name__)


def updated(
    predictor: Predictor, record: Record, reviews: Reviews, asked: Asked, progress: Progress
) -> tuple[Predictor, Record]:
    """No weight changes. A review that the graph already has takes the new row's rating."""
    family, old = predictor.family, predictor.graph.edges
    if not isinstance(family, Rated) or not family.has("graph"):
        raise UsageError("Only a fast or best model with its graph can be updated. Train this one again.")
    table = _training_rows(reviews, predictor)
    rows = identities(table, by_day=record.conventions.by_day)
    kept = ~superseded(rows.assign(split=""))
    table, rows = table[kept], rows[kept].reset_index(drop=True)
    named = review_ids(table, fingerprints(table))
    attributes = tuple(
        one if one.owner == "review" else one.knowing(asked.cells(one.name, table, named).to_dict())
        for one in predictor.graph.attributes
    )
    same = match(rows, pd.DataFrame({"fingerprint": old.fingerprint, "day": old.day, "rating": old.rating}))
    known, ratings = same >= 0, old.rating.copy()
    ratings[same[known]] = rows["rating"][known]
    edges, ids, table = replace(old, rating=ratings), predictor.graph.ids, table[~known]
    opinions = record.opinions
    if len(table):
        prints = fingerprints(table)
        ids = {side: ids[side].append(node_ids(table[side], prints)[1]).unique() for side in SIDES}
        vectors = None if family.reads_encoder else predictor.vectors(table["text"].tolist(), progress)
        new = predictor.edges(table, vectors, ids).bare()
        opinions = opinions and opinions.with_reviews(table, progress)
        edges += replace(new, **opinions.edge_data(prints)) if opinions else new
    graph = ReviewGraph.build(edges, ids, attributes)
    log.info(
        "Added %d reviews, %d users and %d products. %d reviews were there already, and %d were corrected",
        len(table),
        *(len(graph.ids[side]) - len(predictor.graph.ids[side]) for side in SIDES),
        known.sum() + (~kept).sum(),
        (ratings != old.rating).sum(),
    )
    base = old.fingerprint if record.base is None else record.base
    splits = {name: np.setdiff1d(prints, rows["fingerprint"]) for name, prints in record.splits.items()}
    splits["train"] = np.union1d(splits["train"], rows["fingerprint"])
    return replace(predictor, graph=graph), replace(record, splits=splits, opinions=opinions, base=base)


def _training_rows(reviews: Reviews, predictor: Predictor) -> pd.DataFrame:
    table, scale = reviews.table[reviews.table["split"].isin(["", "train"])], predictor.scale.ratings
    if held_out := len(reviews.table) - len(table):
        log.warning("Left out %d reviews that are marked dev or test.", held_out)
    if table.empty:
        raise DataError(f"{reviews.name} has only dev and test reviews. Drop its split column to add them.")
    if len(strange := np.setdiff1d(table["rating"], scale)):
        raise DataError(
            f"{reviews.name} has the rating {rating_label(strange[0])}, which is not on the model's scale "
            f"({', '.join(map(rating_label, scale))}). Fix the ratings, or train again."
        )
    return table
