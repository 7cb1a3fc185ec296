"""Our rating model, behind `fast` and `best`: text scores and a graph of rated edges, in an ordinal head."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from pydantic import Field, NonNegativeInt
from torch import Tensor, nn

from hetero_sentiment.graph.attentive_sage import AttentiveSage
from hetero_sentiment.graph.averages import content_width
from hetero_sentiment.graph.edges import SIDES, Edges
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.rated_sampler import LIKENESSES, RatedBatch, RatedSampler
from hetero_sentiment.ratings.families.family import Family, Output, Stage, TextInput
from hetero_sentiment.ratings.features.dates import date_features, date_quantiles
from hetero_sentiment.ratings.settings import REVIEW_ENCODER, TwoStageSettings
from hetero_sentiment.reviews.scale import Floats, Scale

_ASPECT_WIDTH = 8
_MOMENT_WEIGHTS = torch.tensor([2.0, 0.3])
_MIN_STEPS_AN_EPOCH = 64  # A small data set gets small batches.
_MANY_REVIEWS = 10_000  # From here on, few steps of SOAP are enough. On small batches they fit the noise.
_FALLBACK_STEPS = 128  # It has only a dozen inputs.


class RatedNetwork(nn.Module):
    """logit_k = m z_k − s z_k² + r_k, where z_k is class k's standardised rating.

    The first two terms are a Gaussian over the scale, so what is learnt of one class moves its
    neighbours too. r is a free term for each class, as for a user who never gives a 7.
    """

    levels: Tensor
    days: Tensor

    def __init__(
        self,
        edges: Edges,
        scale: Scale,
        *,
        graph: bool,
        sage: bool,
        width: int,
        text_width: int,
        fallback: bool = False,
    ) -> None:
        super().__init__()
        self.reader = _GraphReader(edges, scale, sage=sage) if graph else None
        scores = edges.scores.shape[1]
        inputs = scores + 2 + (self.reader.width if self.reader else 0)
        self.hidden = nn.Linear(inputs, width)
        self.shape = nn.Linear(width, 2 + len(scale))
        self.shortcut = nn.Linear(inputs, 1)
        self.tuned = _TunedScores(text_width, inputs - scores, width) if text_width else None
        nn.init.zeros_(self.shape.weight)
        nn.init.zeros_(self.shortcut.weight)
        levels = scale.standard(scale.ratings)
        start = np.concatenate([[0, 0], np.log(scale.shares) + np.log(2) * levels**2])
        self.shape.bias.data = torch.tensor(start, dtype=torch.float32)
        self.register_buffer("levels", torch.tensor(levels, dtype=torch.float32), persistent=False)
        self.register_buffer("days", date_quantiles(edges.day))
        # For a review whose user and product are both new. Node dropout shows the rest too few of those.
        self.fallback = None
        if graph and fallback and (scores or text_width):
            self.fallback = RatedNetwork(
                edges, scale, graph=False, sage=False, width=width, text_width=text_width
            )

    def forward(self, batch: RatedBatch, text: Tensor | None) -> Output:
        """`text` (reviews, text_width) is from an encoder in fine-tuning."""
        features = batch.features
        context = date_features(features["day"], self.days)
        if self.reader:
            context = torch.cat([context, self.reader(batch)], 1)
        inputs = torch.cat([features["scores"], context], 1)
        hidden, centre, moments = self.hidden(inputs), 2 * self.shortcut(inputs), None
        if self.tuned and text is not None:
            change, moments = self.tuned(text, context, features["scores"][:, :1].sum(1))
            hidden, centre = hidden + change[:, 1:], centre + change[:, :1]
        shape = self.shape(nn.functional.silu(hidden))
        centre, sharpness = centre + shape[:, :1], nn.functional.softplus(shape[:, 1:2])
        logits = centre * self.levels - sharpness * self.levels**2 + shape[:, 2:]
        if self.fallback and not self.training and features["new"].any():
            logits = torch.where(features["new"][:, None], self.fallback(batch, text).logits, logits)
        if self.fallback and self.training and text is not None:
            return Output(logits, (moments, self.fallback(batch, text.detach())))
        return Output(logits, (moments, None))


class _GraphReader(nn.Module):
    """For the user and the product: its averages, a SAGE hop over its reviews, and one over their aspects."""

    def __init__(self, edges: Edges, scale: Scale, *, sage: bool) -> None:
        super().__init__()
        content, aspects = content_width(edges, scale), edges.aspects.shape[1]

        def layers(source: int, edge: int, likeness: int) -> dict[str, AttentiveSage]:
            sizes = {"own": content + 1, "source": source, "content": edge, "likeness": likeness}
            return {side: AttentiveSage(**sizes) for side in SIDES}

        reviews = layers(content - 1, content, LIKENESSES) if sage else {}
        mentions = layers(_ASPECT_WIDTH, content + 1, 2) if sage and aspects else {}
        self.reviews, self.mentions = nn.ModuleDict(reviews), nn.ModuleDict(mentions)
        self.aspects = nn.Parameter(torch.randn(aspects, _ASPECT_WIDTH))
        self.width = 2 * (content + 1) + sum(layer.width for layer in [*reviews.values(), *mentions.values()])

    def forward(self, batch: RatedBatch) -> Tensor:
        """(reviews, width)."""
        (blocks, features), states = batch, []
        for side in SIDES:
            states.append(own := features[side])
            if block := blocks.get(f"{side} reviews"):
                states.append(self.reviews[side](block, block.srcdata["averages"], own))
            if block := blocks.get(f"{side} mentions"):
                states.append(
                    self.mentions[side](block, self.aspects.index_select(0, block.srcdata["id"]), own)
                )
        return torch.cat(states, 1)


class _TunedScores(nn.Module):
    """Squeezes the fine-tuned vector into two scores, since the head would overfit the whole of it.

    They are also trained to give the standardised rating z and z² − 1 with no help from the n-grams,
    so that the encoder learns all that a text says, and not only the little that the n-grams miss.
    """

    def __init__(self, text_width: int, context_width: int, width: int) -> None:
        super().__init__()
        self.scores = nn.Linear(text_width, 2)
        self.context = nn.Linear(context_width, 2)
        self.change = nn.Linear(2, width + 1, bias=False)
        for parameter in self.parameters():  # So that the encoder joins a trained network without a jolt.
            nn.init.zeros_(parameter)

    def forward(self, text: Tensor, context: Tensor, verdict: Tensor) -> tuple[Tensor, Tensor]:
        """The change to the head's centre and hidden layer, (reviews, 1 + width), and the two moments."""
        scores = self.scores(text)
        news = torch.stack([scores[:, 0] - verdict, scores[:, 1]], 1)
        return 4 * self.change(news), scores + self.context(context.detach())


class Rated(Family):
    class Settings(TwoStageSettings):
        encoder: str = REVIEW_ENCODER
        fanout: int = Field(24, ge=0, le=1024)
        graph_steps: NonNegativeInt = 0
        try_frozen: bool = True
        text_only_head: bool = True

    inputs = (*Family.inputs, "ngrams", "aspects")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.text_input = TextInput() if settings.fine_tune else None

    @staticmethod
    def defaults(chosen: dict[str, Any]) -> dict[str, Any]:
        tuned = (
            chosen["preset"] == "best" and "text" not in chosen["without"] and chosen.get("fine_tune", True)
        )
        limit = {} if ("pretrain_epochs" if tuned else "epochs") in chosen else {"graph_steps": 350}
        return limit | ({"fine_tune": True, "epochs": 2} if tuned else {})

    def sampler(self, graph: ReviewGraph | None, scale: Scale) -> RatedSampler:
        return RatedSampler(graph, scale, sage=self.settings.fanout > 0, dates=self.has("dates"))

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        settings = self.settings
        sizes = {"width": settings.width, "text_width": text_width, "fallback": settings.text_only_head}
        edges = graph.edges if self.has("dates") else replace(graph.edges, day=graph.edges.day[:0])
        return RatedNetwork(edges, scale, graph=self.has("graph"), sage=settings.fanout > 0, **sizes)

    def stages(self, reviews: int) -> list[Stage]:
        settings = self.settings
        size = min(settings.graph_batch_size, max(16, reviews // _MIN_STEPS_AN_EPOCH))
        epochs = settings.pretrain_epochs if self.reads_encoder else settings.epochs
        graph = fallback = Stage("graph", epochs, size, settings.graph_learning_rate)
        if reviews >= _MANY_REVIEWS:
            if settings.graph_steps:
                epochs = min(epochs, math.ceil(settings.graph_steps * size / reviews))
            graph = Stage("graph", epochs, size, 1.5 * settings.graph_learning_rate, soap=True)
            fallback = replace(graph, batch_size=max(size, reviews * epochs // _FALLBACK_STEPS))
        stages, has_scores = [], self.has("ngrams" if self.reads_encoder else "text")
        if self.has("graph") and has_scores and settings.text_only_head:
            stages.append(replace(fallback, name="text alone", submodule="fallback"))
        if self.has("graph") or has_scores:
            stages.append(graph)
        if self.reads_encoder:
            # After one epoch the encoder has seen every text, and the head would learn to trust it too much.
            stages.append(replace(super().stages(reviews)[0], network_epochs=1))
        return [stage for stage in stages if stage.epochs]

    def baseline(self) -> Family | None:
        """`fast`, with the same encoder. On a few thousand reviews, fine-tuning may learn too little."""
        if not (self.reads_encoder and self.settings.try_frozen):
            return None
        return self.changed(fine_tune=False, epochs=self.settings.pretrain_epochs or 8)

    def loss(self, output: Output, ratings: Floats, scale: Scale) -> Tensor:
        loss, (moments, fallback) = super().loss(output, ratings, scale), output.extra
        if fallback:
            loss = loss + self.loss(fallback, ratings, scale)
        if moments is None:
            return loss
        z = torch.from_numpy(scale.standard(ratings)).float()
        return loss + ((moments - torch.stack([z, z**2 - 1], 1)) ** 2 @ _MOMENT_WEIGHTS).sum()
