"""What an attribute's node tells a review: the averages of the other products, or users, that have it.

Why nothing leaks. A review of product p reads its brewery's other products, and of each only the averages of
its own edges. p is taken out exactly, so none of those edges is of the review's pair. Users likewise.
"""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from hetero_sentiment.graph.averages import PHANTOM_EDGES, Averages
from hetero_sentiment.graph.backend import SAGEConv, dgl
from hetero_sentiment.graph.edges import Numbers
from hetero_sentiment.reviews.attributes import Attribute, Codes

_PHANTOM_NODES = 1.0


class Siblings:
    """The first hop, from users or products to their values, summed once."""

    def __init__(self, averages: Averages, attribute: Attribute) -> None:
        self._codes = averages.graph.attribute_codes[attribute.name]
        self._averages = averages.neighbours[attribute.owner]
        self._degrees = averages.graph.degrees[attribute.owner]
        nodes, places = self._codes.nonzero()
        shape = len(attribute.values) + 1, len(self._codes)
        members = sparse.csr_array((np.ones(len(nodes)), (self._codes[nodes, places], nodes)), shape)
        self._sums = members @ self._messages(np.arange(len(self._codes)))

    def block(self, nodes: Numbers, codes: Codes) -> Any:
        """From a private copy of each value in `codes` to its review, whose own node is among `nodes`."""
        reviews, values = codes.nonzero()[0], codes[codes > 0]
        own = nodes[reviews]
        is_member = (self._codes[own] == values[:, None]).any(1, keepdims=True)
        sums = self._sums[values] - is_member * self._messages(own)  # In float64, which leaves no trace.
        weights = sums[:, -1:].clip(0)
        states = np.hstack([sums[:, :-1] / (weights + _PHANTOM_NODES), 0.5 + np.log1p(weights) / 3])
        ends = torch.arange(len(reviews)), torch.from_numpy(reviews)
        block = dgl.create_block(ends, num_src_nodes=len(reviews), num_dst_nodes=len(codes))
        block.srcdata["averages"] = torch.from_numpy(states).float()
        return block

    def _messages(self, nodes: Numbers) -> np.ndarray:
        """A node's shrunk averages, and the weight that the shrinking gave them."""
        degrees = self._degrees[nodes]
        return np.column_stack([self._averages[nodes, :-1], degrees / (degrees + PHANTOM_EDGES)])


class SiblingSage(nn.Module):
    """The second hop: h = SAGEConv(how well the review's own node is known, the mean of its values)."""

    width = 8

    def __init__(self, source: int) -> None:
        super().__init__()
        self.conv = SAGEConv((source, 1), self.width, "mean")

    def forward(self, block: Any, own: Tensor) -> Tensor:
        """(reviews, 2 × width). Siblings count for more where the node's own reviews, `own`, are few."""
        known = own[:, -1:]
        state = self.conv(block, (block.srcdata["averages"], known))
        return torch.cat([state, state * (-3 * known).exp()], 1)
