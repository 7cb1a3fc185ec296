"""IUPC (Lyu, Foster and Graham, COLING 2020) as a family of your own: python examples/iupc.py demo

A user's vector and a product's each attend to the review's tokens. Gates add what they find to the first
token's vector, and in training each review also adds a little of it to those two vectors, which so come to
hold the context of past reviews.

Ours departs from the authors' code in three ways. The first token's vector does not pass BERT's pooler.
The attention ignores padding. And like every family here it has node dropout, warm-up and calibration.
"""

import sys
from typing import Any

import torch
from torch import Tensor, nn

from hetero_sentiment import train
from hetero_sentiment.graph import Batch
from hetero_sentiment.ratings import Family, Output, TextInput

SIDES = ("user", "product")
UPDATE_RATE = torch.tensor(-10.0).sigmoid().item()  # Where the authors start it.


class Network(nn.Module):
    def __init__(self, sizes: dict[str, int], classes: int, width: int) -> None:
        super().__init__()
        self.nodes = nn.ModuleDict({side: nn.Embedding(sizes[side], width) for side in SIDES})
        self.attention = nn.MultiheadAttention(width, max(1, width // 64), batch_first=True)
        self.gates = nn.ModuleDict({part: nn.Linear(width, width) for part in ("text", *SIDES)})
        self.classify = nn.Linear(width, classes)
        for table in self.nodes.parameters():
            nn.init.normal_(table, std=0.02)

    def forward(self, batch: Batch, text: Tensor) -> Output:
        """`text` is (reviews, tokens, width), with zeros past the end of each review."""
        tokens = text.to(self.classify.weight.device)
        ids = {"user": batch.users.to(tokens.device), "product": batch.products.to(tokens.device)}
        queries = torch.stack([self.nodes[side](ids[side]) for side in SIDES], 1)
        found, _ = self.attention(queries, tokens, tokens, key_padding_mask=tokens.eq(0).all(2))
        state, of_text = tokens[:, 0], self.gates["text"](tokens[:, 0]).sigmoid()
        for side, context in zip(SIDES, found.unbind(1), strict=True):
            own = self.gates[side](context).sigmoid()
            state = state + (of_text + own).sigmoid() * context
            if self.training:
                self.nodes[side].weight.data.index_add_(0, ids[side], own.detach(), alpha=UPDATE_RATE)
        return Output(self.classify(state))


class Iupc(Family):
    class Settings(Family.Settings):
        fine_tune: bool = True
        epochs: int = 2
        learning_rate: float = 3e-3

    inputs = ("graph", "text")
    text_input = TextInput("none")

    def network(self, graph: Any, scale: Any, text_width: int) -> nn.Module:
        return Network(graph.sizes, len(scale), text_width)


if __name__ == "__main__":
    print(train(sys.argv[1], family=Iupc).metrics["test"])
