"""A graph model of your own: attention over relations. python examples/relation_attention.py demo"""

import sys
from typing import Any

import torch
from torch import Tensor, nn

from hetero_sentiment import train
from hetero_sentiment.graph import Batch, dgl
from hetero_sentiment.ratings import Family, Output

WIDTH = 32


class Network(nn.Module):
    """Each relation sends a node one message, and the node chooses how much to heed each."""

    def __init__(self, graph: Any, middle: float, classes: int, text_width: int) -> None:
        super().__init__()
        self.middle = middle
        self.nodes = nn.ModuleDict({kind: nn.Embedding(n, WIDTH, 0) for kind, n in graph.sizes.items()})
        self.send = nn.ModuleDict({name: nn.Linear(WIDTH + 1, WIDTH) for _, name, _ in graph.relations})
        self.heed, self.classify = nn.Linear(WIDTH, 1), nn.Linear(2 * WIDTH + text_width, classes)
        for table in self.nodes.parameters():
            table.data *= 0.1

    def forward(self, batch: Batch, text: Tensor | None) -> Output:
        ends = [self.states(batch.blocks[0], side)[batch.rows[side]] for side in ("user", "product")]
        return Output(self.classify(torch.cat(ends if text is None else [*ends, text], 1)))

    def states(self, block: Any, side: str) -> Tensor:
        messages = [self.nodes[side](block.dstnodes[side].data[dgl.NID])]
        for source, name, _ in (relation for relation in block.canonical_etypes if relation[2] == side):
            edges = block[name]
            senders = self.nodes[source](edges.srcdata[dgl.NID])[edges.edges()[0]]
            ratings = edges.edata.get("rating", torch.full([len(senders)], self.middle)) - self.middle
            sent = self.send[name](torch.column_stack([senders, ratings])).tanh()
            messages.append(dgl.ops.copy_e_mean(edges, sent))
        stacked = torch.stack(messages, 1)
        return (self.heed(stacked).softmax(1) * stacked).sum(1)


class RelationAttention(Family):
    hops = 1

    class Settings(Family.Settings):
        learning_rate: float = 5e-3
        batch_size: int = 128

    def network(self, graph: Any, scale: Any, text_width: int) -> nn.Module:
        return Network(graph, scale.mean, len(scale), text_width)


if __name__ == "__main__":
    print(train(sys.argv[1], family=RelationAttention).metrics["test"])
