"""`build_graph`: any table of reviews as a `DGLGraph`, for models that are trained outside this package."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.graph.attribute_nodes import links, node_codes, review_ids
from hetero_sentiment.graph.backend import dgl
from hetero_sentiment.graph.blocks import Batch, BlockSampler, batch_of
from hetero_sentiment.graph.edges import OTHER, SIDES, node_ids
from hetero_sentiment.graph.heterograph import REVIEWS
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.side_tables import Asked, Names
from hetero_sentiment.reviews.sources import Source
from hetero_sentiment.reviews.splits import SPLITS, fingerprints
from hetero_sentiment.reviews.table import load_reviews
from hetero_sentiment.reviews.training_rows import divided
from hsent_core.errors import UsageError


@dataclass(frozen=True, eq=False, repr=False)
class Heterograph:
    dgl: Any
    """Review i is edge i of `writes` and of `reviewed_by`. Both have its `rating` and `split` (0, 1, 2)."""
    ids: dict[str, list[str]]
    """For each type of node, the ids in order. A review without a user has a user node with an empty id."""
    reviews: pd.DataFrame
    """In the order of the edges: `user`, `product`, `rating`, `date`, `split` and `text`."""

    def __repr__(self) -> str:
        nodes = ", ".join(f"{len(ids):,} {kind}" for kind, ids in self.ids.items())
        return f"<Heterograph: {len(self.reviews):,} reviews; nodes: {nodes}>"

    def batches(
        self,
        split: str = "train",
        *,
        fanouts: Sequence[int] = (10, 10),
        batch_size: int = 256,
        seed: int | None = None,
    ) -> Iterator[Batch]:
        """One pass over a split's reviews, shuffled if it is `train`. A fanout of -1 takes every neighbour.

        Blocks hold only training reviews, and none between the user and the product of one in the batch.
        Without a `seed`, one is drawn from torch's generator.
        """
        if split not in SPLITS:
            raise UsageError(f'There is no split "{split}". Choose from {", ".join(SPLITS)}.')
        if batch_size < 1 or np.ndim(fanouts) != 1 or not len(fanouts) or min(fanouts) < -1:
            raise UsageError("Pass a batch_size of 1 or more, and a fanout for each layer, as in [10, 10].")
        random = np.random.default_rng(int(torch.randint(2**31, ())) if seed is None else seed)
        rows = np.flatnonzero(self.reviews["split"] == split)
        rows = random.permutation(rows) if split == "train" else rows
        return (
            self._batch(rows[start : start + batch_size], fanouts, int(random.integers(2**31)))
            for start in range(0, len(rows), batch_size)
        )

    def _batch(self, rows: np.ndarray, fanouts: Sequence[int], seed: int) -> Batch:
        edges = torch.from_numpy(rows)
        pairs = {
            side: end.numpy() for side, end in zip(SIDES, self.dgl.find_edges(edges, "writes"), strict=True)
        }
        blocks = self._sampler(pairs, pairs, fanouts, seed)
        for block, kind in ((block, kind) for block in blocks for kind in self.dgl.ntypes):
            for name, values in self.dgl.nodes[kind].data.items():  # The caller's own features.
                for data in (block.srcnodes[kind].data, block.dstnodes[kind].data):
                    data[name] = values[data[dgl.NID]]
        days = (self.reviews["date"].iloc[rows] - pd.Timestamp(0)) / pd.Timedelta(days=1)
        ratings = self.dgl.edges["writes"].data["rating"][edges]
        return batch_of(blocks, pairs, days.to_numpy(float, copy=True), ratings=ratings, edges=edges)

    @cached_property
    def _sampler(self) -> BlockSampler:
        """Training reviews are the first edges, so they have the same numbers in the graph that it reads."""
        whole, count = self.dgl, int((self.reviews["split"] == "train").sum())
        ends = {
            relation: tuple(
                end[: count if relation in REVIEWS.values() else None] for end in whole.edges(etype=relation)
            )
            for relation in whole.canonical_etypes
        }
        graph = dgl.heterograph(ends, {kind: whole.num_nodes(kind) for kind in whole.ntypes})
        return BlockSampler(graph, self.reviews["rating"].to_numpy()[:count])


def build_graph(
    data: Source,
    *,
    product_attributes: Names = None,
    user_attributes: Names = None,
    products: Source | None = None,
    users: Source | None = None,
    split_by: str = "random",
    seed: int = 0,
    read: ReadOptions | None = None,
) -> Heterograph:
    """The rated reviews of `data` as a graph. The arguments, and so the splits, are those of `train`."""
    asked = Asked.of(
        {"product": product_attributes, "user": user_attributes}, {"product": products, "user": users}
    )
    conventions = Conventions(attributes=asked.columns)
    reviews = load_reviews(
        data,
        read or ReadOptions(),
        need_ids="",
        need_text=False,
        conventions=conventions,
        required=asked.columns,
    )
    table = divided(reviews.table, by=split_by, seed=seed)[0].reset_index(drop=True)
    prints = fingerprints(table)
    nodes = {side: node_ids(table[side].astype(object), prints) for side in SIDES}
    ends: dict = {REVIEWS[side]: (nodes[OTHER[side]][0], nodes[side][0]) for side in SIDES}
    ids = {side: [name.partition("\0")[0] for name in names] for side, (_, names) in nodes.items()}
    for attribute in asked.attributes(table, review_ids(table, prints)):
        ids[attribute.name] = attribute.values
        (has, (owners, values)), (of, _) = links(
            attribute, node_codes(attribute, nodes[attribute.owner][1])
        ).items()
        ends |= {has: (owners, values - 1), of: (values - 1, owners)}
    tensors = {relation: tuple(map(torch.tensor, both)) for relation, both in ends.items()}
    graph = dgl.heterograph(tensors, {kind: len(names) for kind, names in ids.items()})
    for relation in REVIEWS.values():
        data_of = graph.edges[relation].data
        data_of["rating"] = torch.tensor(table["rating"].to_numpy(), dtype=torch.float32)
        data_of["split"] = torch.tensor(table["split"].map(SPLITS.index).to_numpy(np.int64))
    table = table.assign(date=pd.to_datetime(table["date"], unit="D")).astype(dict.fromkeys(SIDES, str))
    return Heterograph(graph, ids, table[[*SIDES, "rating", "date", "split", "text"]])
