"""GraphSAGE as GNNLM has it (Kertkeidkachorn and Shirai, 2023): learnt node vectors, unlabelled edges."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hetero_sentiment.graph.backend import SAGEConv, dgl, seeded
from hetero_sentiment.graph.heterograph import OTHER, REVIEWS, SIDES, UNSEEN, Pairs, ReviewGraph
from hetero_sentiment.graph.sampling import Sample

_LAYERS = 2  # The paper gives no depth.


class PlainSage(nn.Module):
    """h_v = ReLU(W [h_v ; mean of the neighbours' h]), from random vectors."""

    def __init__(self, graph: ReviewGraph, width: int) -> None:
        super().__init__()
        self.nodes = nn.ModuleDict(
            {side: nn.Embedding(len(graph.degrees[side]), width, padding_idx=UNSEEN) for side in SIDES}
        )
        # Not HeteroGraphConv, which drops a node type that received no messages.
        self.layers = nn.ModuleList(
            nn.ModuleDict({side: SAGEConv(width, width, "mean") for side in SIDES}) for _ in range(_LAYERS)
        )
        self._graph = graph

    def forward(self, pairs: Pairs, sample: Sample | None) -> Tensor:
        """[h_user ; h_product], (n, 2 × width), over sampled blocks or, without `sample`, all neighbours."""
        nodes = {side: np.unique(pairs[side], return_inverse=True) for side in SIDES}
        sampler = dgl.dataloading.NeighborSampler([sample.fanout if sample else -1] * _LAYERS)
        with seeded(sample.seed if sample else 0):
            inputs, _, blocks = sampler.sample_blocks(
                self._graph.heterograph, {side: torch.from_numpy(nodes[side][0]) for side in SIDES}
            )
        states = {side: self.nodes[side](inputs[side]) for side in SIDES}
        for layer, block in zip(self.layers, blocks, strict=True):
            states = {side: _convolve(layer, block, states, side) for side in SIDES}
        return torch.cat(
            [states[side].index_select(0, torch.from_numpy(nodes[side][1])) for side in SIDES], 1
        )


def _convolve(layer: Any, block: Any, states: dict[str, Tensor], side: str) -> Tensor:
    own = states[side][: block.num_dst_nodes(side)]
    return layer[side](block[REVIEWS[side]], (states[OTHER[side]], own)).relu()
