"""CHIM (Amplayo, EMNLP 2019) as a family of your own: python examples/chim.py demo

User and product do not shift a layer's output, as a bias would, but rescale its weights. They give a small
matrix of importances from 0 to 1, which is tiled to the weights' size: a chunk-wise importance matrix.

The author puts it into one layer of a BiLSTM with attention pooling, and finds the pooling the worst place.
Ours departs from that by reading the encoder's tokens in place of a BiLSTM's, so that it can be compared
with the other families. It has the importances in two places: in the layer that the tokens pass first, as
the author's embedding variant does, and in the classifier. It also has node dropout, warm-up and calibration.
"""

import math
import sys
from typing import Any

import torch
from torch import Tensor, nn

from hetero_sentiment import train
from hetero_sentiment.graph import Batch
from hetero_sentiment.ratings import Family, Output, TextInput

NODE_WIDTH, CHUNKS = 64, 16


class ImportanceLinear(nn.Module):
    """x (sigmoid(tile(C a)) ⊙ W) + b, where a is a review's user and product."""

    def __init__(self, inputs: int, outputs: int, tiles: tuple[int, int]) -> None:
        super().__init__()
        self.tiles, self.chunk = tiles, (inputs // tiles[0], outputs // tiles[1])
        self.importance = nn.Linear(2 * NODE_WIDTH, math.prod(self.chunk))
        self.weight = nn.Parameter(2 * torch.randn(inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, states: Tensor, nodes: Tensor) -> Tensor:
        """`states` is (reviews, tokens, inputs)."""
        importance = self.importance(nodes).sigmoid().view(-1, *self.chunk).repeat(1, *self.tiles)
        return states @ (importance * self.weight) + self.bias


class Network(nn.Module):
    def __init__(self, sizes: dict[str, int], classes: int, width: int) -> None:
        super().__init__()
        chunks = math.gcd(width, CHUNKS)
        self.nodes = nn.ModuleDict(
            {side: nn.Embedding(sizes[side], NODE_WIDTH) for side in ("user", "product")}
        )
        self.embed = ImportanceLinear(width, width, (chunks, chunks))
        self.pool = nn.Sequential(nn.Linear(width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1))
        self.classify = ImportanceLinear(width, classes, (chunks, 1))
        self.dropout = nn.Dropout(0.1)
        for table in self.nodes.parameters():
            nn.init.normal_(table, std=0.1)

    def forward(self, batch: Batch, text: Tensor) -> Output:
        """`text` is (reviews, tokens, width), with zeros past the end of each review."""
        tokens = text.to(self.embed.weight.device)
        ids = {"user": batch.users, "product": batch.products}
        nodes = self.dropout(
            torch.cat([self.nodes[side](own.to(tokens.device)) for side, own in ids.items()], 1)
        )
        states = self.embed(tokens, nodes).tanh()
        weights = self.pool(states).masked_fill(tokens.eq(0).all(2, keepdim=True), -torch.inf).softmax(1)
        return Output(self.classify(self.dropout((weights * states).sum(1, keepdim=True)), nodes)[:, 0])


class Chim(Family):
    class Settings(Family.Settings):
        fine_tune: bool = True
        epochs: int = 2
        learning_rate: float = 3e-3

    inputs = ("graph", "text")
    text_input = TextInput("none")

    def network(self, graph: Any, scale: Any, text_width: int) -> nn.Module:
        return Network(graph.sizes, len(scale), text_width)


if __name__ == "__main__":
    print(train(sys.argv[1], family=Chim).metrics["test"])
