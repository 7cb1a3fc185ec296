"""GNNLM (Kertkeidkachorn and Shirai, Findings of ACL 2023), as published."""

import torch
from torch import Tensor, nn

from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.plain_sage import PlainSage
from hetero_sentiment.models.batch import Batch, Output


class Gnnlm(nn.Module):
    """logits = ReLU(W [h_text ; h_user ; h_product] + b). Without `graph` it is GNNLM-LM."""

    def __init__(self, graph: ReviewGraph | None, *, classes: int, width: int, text_width: int) -> None:
        super().__init__()
        self.sage = PlainSage(graph, width) if graph else None
        self.text_width = text_width
        self.classifier = nn.Linear(text_width + (2 * width if graph else 0), classes)
        # A logit below zero gets no gradient through the ReLU, so every class starts above it.
        nn.init.zeros_(self.classifier.weight)
        nn.init.constant_(self.classifier.bias, 3.0)

    def forward(self, batch: Batch, text: Tensor | None) -> Output:
        """`text` is (n, text_width), or None while the graph is trained alone."""
        parts = [torch.zeros(len(batch.reviews), self.text_width) if text is None else text]
        if self.sage:
            parts.append(self.sage(batch.pairs, batch.sample))
        return Output(self.classifier(torch.cat(parts, 1)).relu())
