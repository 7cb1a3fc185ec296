"""The DGL heterograph of users, products, attributes and aspects."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from hetero_sentiment.graph.attribute_nodes import Relation, links, node_codes
from hetero_sentiment.graph.backend import dgl
from hetero_sentiment.graph.edges import OTHER, SIDES, Edges, Ids, Numbers, Pairs, node_ids
from hetero_sentiment.reviews.attributes import Attribute, Codes
from hetero_sentiment.reviews.spool import spooled

REVIEWS: dict[str, Relation] = {
    "user": ("product", "reviewed_by", "user"),
    "product": ("user", "writes", "product"),
}
MENTIONS: dict[str, Relation] = {
    "user": ("aspect", "mentioned_by", "user"),
    "product": ("aspect", "said_of", "product"),
}


class ReviewGraph:
    """Two edges for each training review, and two more for each aspect that it mentions.

    It only reads the arrays of `edges`, so they may be memory-mapped.
    """

    def __init__(self, edges: Edges, ids: Ids, attributes: tuple[Attribute, ...] = ()) -> None:
        self.edges, self.ids, self.attributes = edges, ids, attributes
        self.sizes = {side: len(ids[side]) + 1 for side in SIDES}
        """The number of nodes of each type. Node 0 has no edges, and stands for whatever is unseen."""
        self.sizes |= {one.name: len(one.values) + 1 for one in attributes}
        self.degrees = {side: np.bincount(edges.pairs[side], minlength=self.sizes[side]) for side in SIDES}
        self.derived: dict[str, np.ndarray] = {}
        """What a sampler has worked out from the edges. A model folder keeps it, for processes to share."""
        self._mentions = edges.aspects.tocoo()

    @classmethod
    def build(cls, edges: Edges, ids: Ids, attributes: tuple[Attribute, ...] = ()) -> "ReviewGraph":
        """A graph with its edges in fingerprint order, and nodes numbered as they first occur in them.

        So nothing depends on the order of the user's file, and a node's first edges are a fair sample.
        """
        if (edges.fingerprint[1:] < edges.fingerprint[:-1]).any():  # Sorted arrays may stay mapped.
            edges = edges[np.argsort(edges.fingerprint, kind="stable")]
        found = {side: pd.factorize(edges.pairs[side]) for side in SIDES}
        moved = {side: codes + 1 for side, (codes, _) in found.items()}
        renumbered = edges.at({side: spooled([nodes]) for side, nodes in moved.items()})
        used_ids = {side: ids[side][used - 1] for side, (_, used) in found.items()}
        return cls(renumbered.bare(), used_ids, attributes)

    @cached_property
    def attribute_codes(self) -> dict[str, Codes]:
        """For each attribute of users or products, (nodes, width): the values of each node."""
        owned = (one for one in self.attributes if one.owner != "review")
        return {one.name: np.pad(node_codes(one, self.ids[one.owner]), ((1, 0), (0, 0))) for one in owned}

    @property
    def relations(self) -> list[Relation]:
        return self.heterograph.canonical_etypes

    @cached_property
    def heterograph(self) -> Any:
        pairs, mentions, sizes = self.edges.pairs, self._mentions, dict(self.sizes)
        ends = {REVIEWS[side]: (pairs[OTHER[side]], pairs[side]) for side in SIDES}
        if mentions.shape[1]:
            sizes["aspect"] = mentions.shape[1]
            ends |= {MENTIONS[side]: (mentions.col, pairs[side][mentions.row]) for side in SIDES}
        for one in (one for one in self.attributes if one.owner != "review"):
            ends |= links(one, self.attribute_codes[one.name])
        tensors = {
            key: tuple(torch.tensor(end, dtype=torch.int64) for end in both) for key, both in ends.items()
        }
        graph = dgl.heterograph(tensors, {kind: sizes[kind] for kind, *_ in ends}).formats(["coo", "csc"])
        graph.create_formats_()  # Now, and not on first use by several threads at once.
        return graph

    def reviews_of(self, relation: Relation, edges: Numbers) -> Numbers:
        """The row of `self.edges` that each of a relation's edges comes from."""
        return self._mentions.row[edges] if relation[0] == "aspect" else edges

    def degrees_of(self, side: str, ids: pd.Series) -> Numbers:
        """How many reviews the graph has of each user or product."""
        return self.degrees[side][self.ids[side].get_indexer(ids.to_numpy(object)) + 1]


def locate(ids: Ids, table: pd.DataFrame, fingerprints: NDArray[np.uint64]) -> Pairs:
    """The nodes of each review of `table`, with `UNSEEN` for an id that is not among `ids`."""
    found = {side: node_ids(table[side], fingerprints) for side in SIDES}
    return {side: (ids[side].get_indexer(names) + 1)[codes] for side, (codes, names) in found.items()}
