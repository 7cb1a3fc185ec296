"""GraphSAGE as GNNLM has it (Kertkeidkachorn and Shirai, 2023): learnt node vectors, unlabelled edges."""

from typing import Any

import torch
from torch import Tensor, nn

from hetero_sentiment.graph.backend import SAGEConv, dgl
from hetero_sentiment.graph.blocks import Batch
from hetero_sentiment.graph.edges import OTHER, SIDES, UNSEEN
from hetero_sentiment.graph.heterograph import REVIEWS

LAYERS = 2  # The paper gives no depth.


class PlainSage(nn.Module):
    """h_v = ReLU(W [h_v ; mean of the neighbours' h]), from random vectors."""

    def __init__(self, nodes: dict[str, int], width: int) -> None:
        super().__init__()
        self.nodes = nn.ModuleDict(
            {side: nn.Embedding(nodes[side], width, padding_idx=UNSEEN) for side in SIDES}
        )
        # Not HeteroGraphConv, which drops a node type that received no messages.
        self.layers = nn.ModuleList(
            nn.ModuleDict({side: SAGEConv(width, width, "mean") for side in SIDES}) for _ in range(LAYERS)
        )

    def forward(self, batch: Batch) -> Tensor:
        """[h_user ; h_product], (reviews, 2 × width), from what `Hops` gives."""
        states = {side: self.nodes[side](batch.blocks[0].srcnodes[side].data[dgl.NID]) for side in SIDES}
        for layer, block in zip(self.layers, batch.blocks, strict=True):
            states = {side: _convolve(layer, block, states, side) for side in SIDES}
        return torch.cat([states[side].index_select(0, batch.rows[side]) for side in SIDES], 1)


def _convolve(layer: Any, block: Any, states: dict[str, Tensor], side: str) -> Tensor:
    own = states[side][: block.num_dst_nodes(side)]
    return layer[side](block[REVIEWS[side]], (states[OTHER[side]], own)).relu()
