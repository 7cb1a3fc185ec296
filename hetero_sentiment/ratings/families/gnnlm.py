"""GNNLM (Kertkeidkachorn and Shirai, Findings of ACL 2023), as published and as tuned for a small encoder."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.plain_sage import PlainSage, sample_hops
from hetero_sentiment.graph.sampling import Blocks, Features, Sampler
from hetero_sentiment.ratings.families.family import Family, Output, Stage
from hetero_sentiment.ratings.features.dates import date_features, date_quantiles
from hetero_sentiment.ratings.settings import Config
from hetero_sentiment.reviews.scale import Scale
from hsent_core.errors import UsageError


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

    def forward(self, blocks: Blocks, features: Features) -> Output:
        """`features["text"]` is (reviews, text_width), and absent while the graph is trained alone."""
        return Output(self.linear_logits(blocks, features).relu())

    def linear_logits(self, blocks: Blocks, features: Features) -> Tensor:
        parts = [features.get("text", torch.zeros(len(features["user"]), self.text_width))]
        if self.sage:
            parts.append(self.sage(blocks, features))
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

    def forward(self, blocks: Blocks, features: Features) -> Output:
        return Output(
            self.linear_logits(blocks, features) + self.date(date_features(features["day"], self.days))
        )


class Gnnlm(Family):
    parts: tuple[str, ...] = ("graph", "text")
    pooling, kept_ending, plain_fine_tuning = "first", 0.0, True
    calibrated, choose_by, weight_decay = False, "accuracy", 0.01
    inference_batch = 10_000  # Two hops reach most of the graph, whatever the batch.

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        if not config.fanout:
            raise UsageError(f"The preset {config.preset} needs a fanout of 1 or more.")

    @staticmethod
    def defaults(settings: dict[str, Any]) -> dict[str, Any]:
        return {
            "encoder": "roberta-base",
            "fine_tune": True,
            "epochs": 100 if "text" in settings["without"] else 10,
            "pretrain_epochs": 100,
            "patience": 100,
            "graph_batch_size": 4096,
            "graph_learning_rate": 1e-3,
            "learning_rate": 2e-5,
            "encoder_learning_rate": 2e-5,
            "max_tokens": 512,
            "width": 768,
            "fanout": 10,
            "node_dropout": 0.0,
        }

    def sampler(self, graph: ReviewGraph | None, scale: Scale) -> Sampler:
        return partial(sample_hops, graph)

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        nodes = graph.sizes if self.has("graph") else None
        return GnnlmNetwork(nodes, classes=len(scale), width=self.config.width, text_width=text_width)

    def stages(self, reviews: int) -> list[Stage]:
        config = self.config
        alone = (config.pretrain_epochs if self.has("text") else config.epochs) * self.has("graph")
        graph = Stage("graph", alone, config.graph_batch_size, config.graph_learning_rate)
        joint = Stage(
            "joint", config.epochs * self.has("text"), config.batch_size, config.learning_rate, True
        )
        return [stage for stage in (graph, joint) if stage.epochs]

    def rates(self, stage: Stage, epoch: int, done: float) -> tuple[float, float]:
        return stage.learning_rate, self.config.encoder_learning_rate


class TunedGnnlm(Gnnlm):
    """The same graph, encoder and classifier, with the pooling, schedule, dates and calibration of `best`."""

    parts = ("graph", "text", "dates")
    pooling, kept_ending, plain_fine_tuning = Family.pooling, Family.kept_ending, False
    calibrated, choose_by, weight_decay = True, "nll", Family.weight_decay

    @staticmethod
    def defaults(settings: dict[str, Any]) -> dict[str, Any]:
        tuned = "text" not in settings["without"] and settings.get("fine_tune", True)
        graph = {"pretrain_epochs": 0, "graph_learning_rate": 3e-3, "fanout": 10}
        return graph | {"fine_tune": True, "epochs": 2 if tuned else 8, "learning_rate": 3e-3}

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        nodes, days = graph.sizes if self.has("graph") else None, date_quantiles(self.days_of(graph))
        return TunedGnnlmNetwork(
            nodes, days, classes=len(scale), width=self.config.width, text_width=text_width
        )

    rates = Family.rates
