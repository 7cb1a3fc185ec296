"""The DGL heterograph of users, products and aspects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.graph.backend import dgl
from hetero_sentiment.graph.edges import Edges, Numbers

SIDES = ("user", "product")
OTHER = {"user": "product", "product": "user"}
UNSEEN = 0
"""The node of each side that has no edges, and stands for every id that is not in the graph."""

Relation = tuple[str, str, str]
REVIEWS: dict[str, Relation] = {
    "user": ("product", "reviewed_by", "user"),
    "product": ("user", "writes", "product"),
}
MENTIONS: dict[str, Relation] = {
    "user": ("aspect", "mentioned_by", "user"),
    "product": ("aspect", "said_of", "product"),
}


@dataclass(frozen=True)
class Pairs:
    """The user and product nodes of some reviews."""

    user: Numbers
    product: Numbers

    def __getitem__(self, side: str) -> Numbers:
        return self.user if side == "user" else self.product


class ReviewGraph:
    """Two edges for each training review, and two more for each aspect that it mentions.

    Edges are kept in fingerprint order: nothing depends on the order of the user's file, and the
    first edges of a node are an arbitrary but fixed sample of them.
    """

    def __init__(self, edges: Edges) -> None:
        self.edges = edges[np.argsort(edges.fingerprint, kind="stable")]
        self.ids = {side: self.edges.names(side).unique() for side in SIDES}
        self.pairs = self.locate(self.edges)
        sizes = {side: len(self.ids[side]) + 1 for side in SIDES}
        self.degrees = {side: np.bincount(self.pairs[side], minlength=sizes[side]) for side in SIDES}
        mentions = self.edges.aspects.tocoo()
        ends = {REVIEWS[side]: (self.pairs[OTHER[side]], self.pairs[side]) for side in SIDES}
        self.review_of = {relation: np.arange(len(edges)) for relation in ends}
        if mentions.shape[1]:
            sizes["aspect"] = mentions.shape[1]
            for side, relation in MENTIONS.items():
                ends[relation] = (mentions.col.astype(np.int64), self.pairs[side][mentions.row])
                self.review_of[relation] = mentions.row.astype(np.int64)
        self.heterograph = dgl.heterograph(
            {relation: tuple(map(torch.from_numpy, nodes)) for relation, nodes in ends.items()}, sizes
        )

    def locate(self, reviews: Edges) -> Pairs:
        """The nodes of `reviews`, with `UNSEEN` for an id that is not in the graph."""
        return Pairs(*(self.ids[side].get_indexer(reviews.names(side)) + 1 for side in SIDES))

    def degrees_of(self, side: str, ids: pd.Series) -> Numbers:
        """How many reviews the graph has of each user or product."""
        return self.degrees[side][self.ids[side].get_indexer(ids.to_numpy(object)) + 1]
