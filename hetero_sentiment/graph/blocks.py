"""Reviews with the blocks of their users' and products' neighbours, as DGL's own loaders give them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hetero_sentiment.graph.backend import dgl, seeded
from hetero_sentiment.graph.edges import SIDES, Pairs
from hetero_sentiment.graph.heterograph import REVIEWS, ReviewGraph
from hetero_sentiment.graph.sampling import Query, Sample
from hetero_sentiment.reviews.scale import Floats
from hsent_core.batching import ranges


@dataclass(frozen=True)
class Batch:
    blocks: list[Any]
    """A block for each layer, the outermost first."""
    users: Tensor
    products: Tensor
    """The node of each review."""
    rows: dict[str, Tensor]
    """For "user" and "product", where that node is among the last block's destinations."""
    days: Tensor
    """Since 1970; NaN if unknown."""
    attributes: dict[str, Tensor] = field(default_factory=dict)
    """For each attribute, (reviews, width): the nodes of its values, and then zeros. Only for a `Family`."""
    ratings: Tensor | None = None
    """The labels, which a `Family`'s network does not get."""
    edges: Tensor | None = None
    """Each review's edge, and so its row of `Heterograph.reviews`."""


class BlockSampler:
    """DGL's neighbour sampler, repeatable, and blind to every review of the pairs that it samples for."""

    def __init__(self, graph: Any, ratings: Floats | None) -> None:
        """`ratings` are those of the `writes` edges. Without them, blocks have nothing to hide."""
        self._graph = graph
        self._ratings = None if ratings is None else torch.tensor(ratings, dtype=torch.float32)
        users, products = (end.numpy() for end in graph.edges(etype="writes"))
        keys = self._keys({"user": users, "product": products})
        self._order = np.argsort(keys, kind="stable")
        self._sorted = keys[self._order]

    def __call__(self, nodes: Pairs, pairs: Pairs, fanouts: Sequence[int], seed: int) -> list[Any]:
        """The blocks into the distinct `nodes`, in ascending order, without the edges of `pairs`."""
        seeds = {side: torch.from_numpy(np.unique(nodes[side])) for side in SIDES}
        # DGL ignores a short name of a relation here, and would miss a second review of the same pair.
        hidden = None if self._ratings is None else dict.fromkeys(REVIEWS.values(), self._edges_of(pairs))
        # DGL's fused sampler fails if it has edges to exclude and draws none.
        sampler = dgl.dataloading.NeighborSampler(list(fanouts), fused=hidden is None)
        with seeded(seed):
            blocks = sampler.sample_blocks(self._graph, seeds, hidden)[2]
        for block, relation in product(blocks, REVIEWS.values()):
            if self._ratings is not None:
                data = block.edges[relation].data
                data["rating"] = self._ratings[data[dgl.EID]]
        return blocks

    def _edges_of(self, pairs: Pairs) -> Tensor:
        keys = np.unique(self._keys(pairs))
        starts, ends = self._sorted.searchsorted(keys), self._sorted.searchsorted(keys, "right")
        return torch.from_numpy(self._order[ranges(starts, ends - starts)])

    def _keys(self, pairs: Pairs) -> np.ndarray:
        return pairs["user"] * self._graph.num_nodes("product") + pairs["product"]


def batch_of(blocks: list[Any], nodes: Pairs, days: Floats, **more: Any) -> Batch:
    rows = {side: torch.from_numpy(np.unique(nodes[side], return_inverse=True)[1]) for side in SIDES}
    users, products = (torch.from_numpy(nodes[side]) for side in SIDES)
    return Batch(blocks, users, products, rows, torch.from_numpy(days), **more)


class Hops:
    """A `Batch` for some reviews. Inference reads every neighbour."""

    def __init__(self, graph: ReviewGraph, hops: int, *, nodes: bool, rated: bool) -> None:
        """Without `nodes`, all users and products count as unseen."""
        self._attributes, self._hops, self._nodes = graph.attributes, hops, nodes
        ratings = graph.edges.rating if rated else None
        self._sampler = BlockSampler(graph.heterograph, ratings) if nodes and hops else None

    def __call__(self, query: Query) -> Batch:
        nodes, sample = (
            {side: query.nodes(side) * self._nodes for side in SIDES},
            query.sample or Sample(-1, 0),
        )
        fanouts = [sample.fanout] * self._hops
        blocks = self._sampler(nodes, query.reviews.pairs, fanouts, sample.seed) if self._sampler else []
        codes = {name: torch.from_numpy(own).long() for name, own in query.codes(self._attributes).items()}
        return batch_of(blocks, nodes, query.day, attributes=codes)
