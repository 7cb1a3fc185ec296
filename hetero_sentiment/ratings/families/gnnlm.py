"""GNNLM (Kertkeidkachorn and Shirai, Findings of ACL 2023), as published and as tuned for a small encoder."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from hetero_sentiment.graph.blocks import Batch, Hops
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.plain_sage import LAYERS, PlainSage
from hetero_sentiment.graph.sampling import Query
from hetero_sentiment.ratings.families.family import Family, Output, Stage, TextInput
from hetero_sentiment.ratings.features.dates import date_features, date_quantiles
from hetero_sentiment.ratings.settings import Rate, TwoStageSettings, Width
from hetero_sentiment.reviews.scale import Scale


class GnnlmNetwork(nn.Module):
    """logits = ReLU(W [h_text ; h_user ; h_product] + b). Without `nodes` it is GNNLM-LM."""

    def __init__(self, nodes: dict[str, int] | None, *, classes: int, width: int, text_width: int) -> None:
        super().__init__()
        self.sage = PlainSage(nodes, width) if nodes else None
        self.text_width = text_width
        self.classifier = nn.Linear(text_width + (2 * width if nodes else 0), classes)
        # A logit below zero gets no gradient through the ReLU, so every class starts above it.
        nn.init.zeros_(self.classifier.weight)
        nn.init.constant_(self.classifier.bias, 3.0)

    def forward(self, batch: Batch, text: Tensor | None) -> Output:
        """`text` is (reviews, text_width), and None while the graph is trained alone."""
        return Output(self.linear_logits(batch, text).relu())

    def linear_logits(self, batch: Batch, text: Tensor | None) -> Tensor:
        parts = [torch.zeros(len(batch.users), self.text_width) if text is None else text]
        if self.sage:
            parts.append(self.sage(batch))
        return self.classifier(torch.cat(parts, 1))


class TunedGnnlmNetwork(GnnlmNetwork):
    """Without the ReLU, with the date, and from small node vectors, which are slower to memorise ratings."""

    days: Tensor

    def __init__(self, nodes: dict[str, int] | None, days: Tensor, **sizes: int) -> None:
        super().__init__(nodes, **sizes)
        self.register_buffer("days", days)
        self.date = nn.Sequential(nn.Linear(2, 16), nn.SiLU(), nn.Linear(16, sizes["classes"]))
        # At zero, the classifier would pass the encoder no gradient at first.
        nn.init.normal_(self.classifier.weight, std=0.02)
        for vectors in self.sage.nodes.parameters() if self.sage else ():
            vectors.data *= 0.1

    def forward(self, batch: Batch, text: Tensor | None) -> Output:
        return Output(self.linear_logits(batch, text) + self.date(date_features(batch.days, self.days)))


class Gnnlm(Family):
    class Settings(TwoStageSettings):
        encoder: str = "roberta-base"
        fine_tune: bool = True
        pretrain_epochs: NonNegativeInt = 100
        patience: PositiveInt = 100
        graph_batch_size: PositiveInt = 4096
        graph_learning_rate: Rate = 1e-3
        learning_rate: Rate = 2e-5
        encoder_learning_rate: Rate = 2e-5
        max_tokens: int = Field(512, ge=8, le=512)
        width: Width = 768
        fanout: int = Field(10, ge=1, le=1024)
        node_dropout: float = Field(0.0, ge=0, le=0.9)

    inputs: tuple[str, ...] = ("graph", "text")
    text_input, calibrated = TextInput("first", ending=0.0), False
    inference_batch = 10_000  # Two hops reach most of the graph, whatever the batch.

    @staticmethod
    def defaults(chosen: dict[str, Any]) -> dict[str, Any]:
        return {"epochs": 100 if "text" in chosen["without"] else 10}

    def sampler(self, graph: ReviewGraph, scale: Scale) -> Callable[[Query], Batch]:
        return Hops(graph, LAYERS, nodes=self.has("graph"), rated=False)

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        nodes = graph.sizes if self.has("graph") else None
        return GnnlmNetwork(nodes, classes=len(scale), width=self.settings.width, text_width=text_width)

    def stages(self, reviews: int) -> list[Stage]:
        return [replace(stage, weight_decay=0.01, plain=True) for stage in self._graph_then_joint(reviews)]

    def _graph_then_joint(self, reviews: int) -> list[Stage]:
        settings = self.settings
        epochs = settings.pretrain_epochs if self.has("text") else settings.epochs
        graph = Stage("graph", epochs, settings.graph_batch_size, settings.graph_learning_rate)
        stages = [graph] if self.has("graph") and epochs else []
        return stages + super().stages(reviews) if self.has("text") else stages


class TunedGnnlm(Gnnlm):
    """The same graph, encoder and classifier, with the pooling, schedule, dates and calibration of `best`."""

    class Settings(TwoStageSettings):
        fine_tune: bool = True
        pretrain_epochs: NonNegativeInt = 0
        graph_learning_rate: Rate = 3e-3
        learning_rate: Rate = 3e-3
        fanout: int = Field(10, ge=1, le=1024)

    inputs, text_input, calibrated = ("graph", "text", "dates"), TextInput(), True

    @staticmethod
    def defaults(chosen: dict[str, Any]) -> dict[str, Any]:
        return {"epochs": 2 if "text" not in chosen["without"] and chosen.get("fine_tune", True) else 8}

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        nodes, days = (
            graph.sizes if self.has("graph") else None,
            date_quantiles(graph.edges.day, self.has("dates")),
        )
        return TunedGnnlmNetwork(
            nodes, days, classes=len(scale), width=self.settings.width, text_width=text_width
        )

    def stages(self, reviews: int) -> list[Stage]:
        return self._graph_then_joint(reviews)
