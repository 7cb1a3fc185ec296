"""GraphSAGE as GNNLM has it (Kertkeidkachorn and Shirai, 2023): learnt node vectors, unlabelled edges."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hetero_sentiment.graph.backend import SAGEConv, dgl, seeded
from hetero_sentiment.graph.edges import OTHER, SIDES, UNSEEN
from hetero_sentiment.graph.heterograph import REVIEWS, ReviewGraph
from hetero_sentiment.graph.sampling import Batch, Blocks, Features

_LAYERS = 2  # The paper gives no depth.


def sample_hops(graph: ReviewGraph | None, batch: Batch) -> tuple[Blocks, Features]:
    """A block for each layer, and for each side the row of every review's node in the last block."""
    found = {side: np.unique(batch.nodes(side), return_inverse=True) for side in SIDES}
    blocks, sample = [], batch.sample
    if graph:
        sampler = dgl.dataloading.NeighborSampler([sample.fanout if sample else -1] * _LAYERS)
        with seeded(sample.seed if sample else 0):
            seeds = {side: torch.from_numpy(nodes) for side, (nodes, _) in found.items()}
            blocks = sampler.sample_blocks(graph.heterograph, seeds)[2]
    rows = {side: torch.from_numpy(inverse) for side, (_, inverse) in found.items()}
    return {f"layer {number}": block for number, block in enumerate(blocks)}, rows | {
        "day": torch.from_numpy(batch.day)
    }


class PlainSage(nn.Module):
    """h_v = ReLU(W [h_v ; mean of the neighbours' h]), from random vectors."""

    def __init__(self, nodes: dict[str, int], width: int) -> None:
        super().__init__()
        self.nodes = nn.ModuleDict(
            {side: nn.Embedding(nodes[side], width, padding_idx=UNSEEN) for side in SIDES}
        )
        # Not HeteroGraphConv, which drops a node type that received no messages.
        self.layers = nn.ModuleList(
            nn.ModuleDict({side: SAGEConv(width, width, "mean") for side in SIDES}) for _ in range(_LAYERS)
        )

    def forward(self, blocks: Blocks, features: Features) -> Tensor:
        """[h_user ; h_product], (reviews, 2 × width), from what `sample_hops` gives."""
        states = {side: self.nodes[side](blocks["layer 0"].srcnodes[side].data[dgl.NID]) for side in SIDES}
        for layer, block in zip(self.layers, blocks.values(), strict=True):
            states = {side: _convolve(layer, block, states, side) for side in SIDES}
        return torch.cat([states[side].index_select(0, features[side]) for side in SIDES], 1)


def _convolve(layer: Any, block: Any, states: dict[str, Tensor], side: str) -> Tensor:
    own = states[side][: block.num_dst_nodes(side)]
    return layer[side](block[REVIEWS[side]], (states[OTHER[side]], own)).relu()
