"""A SAGEConv layer that reads what is on the edges, and listens most to the edges most like the review."""

from typing import Any

import torch
from torch import Tensor, nn

from hetero_sentiment.graph.backend import SAGEConv
from hetero_sentiment.graph.sampling import INVERSE_SAMPLING_RATE

_MESSAGE = 6
_PHANTOM_WEIGHT = 2.0


class AttentiveSage(nn.Module):
    """h = SAGEConv(h_self, mean over edges of w ⊗ (W content) ⊙ h_source), with a head for each likeness.

    SAGEConv can only multiply a neighbour's vector by an edge's, so the content is that multiplier.
    """

    def __init__(self, *, own: int, source: int, content: int, likeness: int) -> None:
        super().__init__()
        # Were its output narrower, SAGEConv would project the sources before the edges multiply them.
        self.width = likeness * _MESSAGE
        self.attention = nn.Linear(likeness, likeness)
        self.message = nn.Linear(content, _MESSAGE)
        self.source = nn.Linear(source, self.width)
        self.conv = SAGEConv((self.width, own + likeness), self.width, "mean")
        nn.init.eye_(self.attention.weight)
        nn.init.zeros_(self.source.weight)
        nn.init.ones_(self.source.bias)

    def forward(self, block: Any, source: Tensor, own: Tensor) -> Tensor:
        """(reviews, width), from `source` (sources, ·), `own` (reviews, ·) and the block's edge data."""
        target, content, likeness = (
            block.edges(order="eid")[1],
            block.edata["content"],
            block.edata["likeness"],
        )
        weights = self.attention(likeness).clamp(-20, 8).exp()
        mass = weights.new_zeros(len(own), weights.shape[1]).index_add(0, target, weights)
        inverse_rate = block.dstdata.get(INVERSE_SAMPLING_RATE, 1)
        mass = mass * inverse_rate
        # SAGEConv divides by the number of edges; this makes its mean a weighted and shrunk one.
        rescale = (
            torch.bincount(target, minlength=len(own))[:, None] * inverse_rate / (mass + _PHANTOM_WEIGHT)
        )
        gates = (weights * rescale.index_select(0, target))[:, :, None] * self.message(content)[:, None, :]
        states = (self.source(source), torch.cat([own, mass.log1p() / 3], 1))
        return self.conv(block, states, edge_weight=gates.flatten(1))
