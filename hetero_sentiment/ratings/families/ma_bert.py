"""MA-BERT (Zhang, Wang, Yu and Zhang, Findings of ACL 2021): attention that knows the user and product.

docs/rating-methods.md says where ours departs from the authors' code.
"""

import math
from dataclasses import replace
from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from hetero_sentiment.graph.blocks import Batch
from hetero_sentiment.graph.edges import SIDES, UNSEEN
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.ratings.families.family import Family, Output, Stage, TextInput
from hetero_sentiment.ratings.features.dates import date_features, date_quantiles
from hetero_sentiment.ratings.settings import Rate, Settings
from hetero_sentiment.reviews.scale import Scale
from hsent_core.errors import UsageError

_ATTRIBUTES = 3  # The user, the product, and one vector for the text itself.
_HEAD_WIDTH, _DROPOUT = 64, 0.2


class AttributeLayer(nn.Module):
    """A transformer layer with a set of heads for each attribute a, whose q, k and v are (W h) ⊙ a + b."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = math.gcd(width, max(1, width // _HEAD_WIDTH))
        self.project = nn.Linear(width, _ATTRIBUTES * 3 * width, bias=False)
        self.bias = nn.Parameter(torch.zeros(_ATTRIBUTES, 3, width))
        self.join = nn.Linear(_ATTRIBUTES * width, width)
        self.feed = nn.Sequential(nn.Linear(width, 3 * width), nn.GELU(), nn.Linear(3 * width, width))
        self.norms, self.dropout = nn.ModuleList(nn.LayerNorm(width) for _ in range(2)), nn.Dropout(_DROPOUT)

    def forward(self, states: Tensor, attributes: Tensor, mask: Tensor) -> Tensor:
        """`states` is (n, tokens, width), `attributes` (n, 3, width), and `mask` (n, tokens)."""
        reviews, tokens, width = states.shape
        mixed = self.project(states).view(reviews, tokens, _ATTRIBUTES, 3, width)
        mixed = mixed * attributes[:, None, :, None] + self.bias
        query, key, value = (
            part.reshape(reviews, tokens, _ATTRIBUTES * self.heads, -1).transpose(1, 2)
            for part in mixed.unbind(3)
        )
        attended = nn.functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        states = self.norms[0](states + self.dropout(self.join(attended.transpose(1, 2).flatten(2))))
        return self.norms[1](states + self.dropout(self.feed(states)))


class MaBertNetwork(nn.Module):
    """Attribute layers on the encoder's tokens, and a classifier on the first token and the date."""

    days: Tensor

    def __init__(self, nodes: dict[str, int], days: Tensor, *, classes: int, width: int, layers: int) -> None:
        super().__init__()
        self.nodes = nn.ModuleDict({side: nn.Embedding(nodes[side], width) for side in SIDES})
        self.text = nn.Parameter(torch.empty(width))
        for weights in (self.text, *self.nodes.parameters()):
            nn.init.uniform_(weights, -0.25, 0.25)
        for weights in self.nodes.parameters():
            nn.init.zeros_(weights[UNSEEN])
        self.layers = nn.ModuleList(AttributeLayer(width) for _ in range(layers))
        head = nn.Linear(width + 2, width), nn.Tanh(), nn.Dropout(_DROPOUT), nn.Linear(width, classes)
        self.classifier = nn.Sequential(*head)
        self.register_buffer("days", days)

    def forward(self, batch: Batch, text: Tensor) -> Output:
        """`text` is (reviews, tokens, width), with zeros past the end of each text."""
        states = text.to(self.text.device)
        mask = states.ne(0).any(2)
        states, mask = states[:, mask.any(0)], mask[:, mask.any(0)]
        ids = [
            self.nodes["user"](batch.users.to(states.device)),
            self.nodes["product"](batch.products.to(states.device)),
        ]
        attributes = torch.stack([*ids, self.text.expand_as(ids[0])], 1)
        for layer in self.layers:
            states = layer(states, attributes, mask)
        return Output(self.classifier(torch.cat([states[:, 0], date_features(batch.days, self.days)], 1)))


class MaBert(Family):
    class Settings(Settings):
        fine_tune: Literal[True] = True
        epochs: PositiveInt = 3
        learning_rate: Rate = 3e-4
        node_dropout: float = Field(0.05, ge=0, le=0.9)
        attribute_layers: PositiveInt = 6

    inputs = ("graph", "text", "dates")
    text_input, inference_batch = TextInput("none", ending=0.5), 8

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        if not text_width:
            raise UsageError("The preset ma-bert needs the text.")
        days, layers = date_quantiles(graph.edges.day, self.has("dates")), self.settings.attribute_layers
        return MaBertNetwork(graph.sizes, days, classes=len(scale), width=text_width, layers=layers)

    def stages(self, reviews: int) -> list[Stage]:
        return [replace(stage, weight_decay=1e-4) for stage in super().stages(reviews)]
