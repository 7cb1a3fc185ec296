"""Reviews with the blocks of their users' and products' neighbours, as DGL's own loaders give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hetero_sentiment.graph.backend import dgl, seeded
from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.sampling import Query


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


def sample_hops(graph: ReviewGraph | None, hops: int, query: Query) -> Batch:
    """Inference reads every neighbour. Without a graph, all users and products count as unseen."""
    nodes = {side: query.nodes(side) * (graph is not None) for side in SIDES}
    found = {side: np.unique(nodes[side], return_inverse=True) for side in SIDES}
    blocks: Sequence[Any] = []
    if graph and hops:
        sampler = dgl.dataloading.NeighborSampler([query.sample.fanout if query.sample else -1] * hops)
        with seeded(query.sample.seed if query.sample else 0):
            seeds = {side: torch.from_numpy(distinct) for side, (distinct, _) in found.items()}
            blocks = sampler.sample_blocks(graph.heterograph, seeds)[2]
    rows = {side: torch.from_numpy(inverse) for side, (_, inverse) in found.items()}
    users, products, days = map(torch.from_numpy, (*nodes.values(), query.day))
    return Batch(list(blocks), users, products, rows, days)
