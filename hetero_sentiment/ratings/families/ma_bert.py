"""MA-BERT (Zhang, Wang, Yu and Zhang, Findings of ACL 2021): attention that knows the user and product.

docs/rating-methods.md says where ours departs from the authors' code.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hetero_sentiment.graph.edges import SIDES, UNSEEN
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.sampling import Batch, Blocks, Features, Sampler
from hetero_sentiment.ratings.families.family import Family, Output, Stage
from hetero_sentiment.ratings.features.dates import date_features, date_quantiles
from hetero_sentiment.ratings.settings import Config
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

    def forward(self, blocks: Blocks, features: Features) -> Output:
        """`features["text"]` is (reviews, tokens, width), with zeros past the end of each text."""
        states = features["text"].to(self.text.device)
        mask = states.ne(0).any(2)
        states, mask = states[:, mask.any(0)], mask[:, mask.any(0)]
        ids = [self.nodes[side](features[side].to(states.device)) for side in SIDES]
        attributes = torch.stack([*ids, self.text.expand_as(ids[0])], 1)
        for layer in self.layers:
            states = layer(states, attributes, mask)
        return Output(
            self.classifier(torch.cat([states[:, 0], date_features(features["day"], self.days)], 1)).cpu()
        )


class MaBert(Family):
    parts = ("graph", "text", "dates")
    pooling, kept_ending, weight_decay = "none", 0.5, 1e-4
    beside_encoder = True
    rows_at_once, inference_batch = 64, 8

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        if not (self.has("text") and config.fine_tune):
            raise UsageError(f"The preset {config.preset} needs the text, and fine-tunes its encoder.")

    @staticmethod
    def defaults(settings: dict[str, Any]) -> dict[str, Any]:
        return {"fine_tune": True, "epochs": 3, "learning_rate": 3e-4, "node_dropout": 0.05}

    def sampler(self, graph: ReviewGraph | None, scale: Scale) -> Sampler:
        def ids_and_dates(batch: Batch) -> tuple[Blocks, Features]:
            nodes = {
                side: batch.nodes(side) if graph else np.full(len(batch.reviews), UNSEEN) for side in SIDES
            }
            return {}, {name: torch.from_numpy(array) for name, array in (nodes | {"day": batch.day}).items()}

        return ids_and_dates

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        days, layers = date_quantiles(self.days_of(graph)), self.config.attribute_layers
        return MaBertNetwork(graph.sizes, days, classes=len(scale), width=text_width, layers=layers)

    def stages(self, reviews: int) -> list[Stage]:
        config = self.config
        return [Stage("joint", config.epochs, config.batch_size, config.learning_rate, reads_encoder=True)]
