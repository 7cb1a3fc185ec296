"""Our rating model, behind `fast` and `best`: text scores and a graph of rated edges, in an ordinal head."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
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
from hetero_sentiment.graph.siblings import SiblingSage
from hetero_sentiment.ratings.families.family import Family, Output, Stage, TextInput
from hetero_sentiment.ratings.features.dates import date_features, date_quantiles
from hetero_sentiment.ratings.features.text_scores import NO_WORDS
from hetero_sentiment.ratings.settings import REVIEW_ENCODER, TwoStageSettings
from hetero_sentiment.reviews.attributes import Attribute
from hetero_sentiment.reviews.scale import Floats, Scale

_ASPECT_WIDTH, _FEATURE_WIDTH = 8, 4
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
        attributes: Sequence[Attribute],
        scale: Scale,
        *,
        graph: bool,
        sage: bool,
        width: int,
        text_width: int,
        scored: bool = True,
    ) -> None:
        super().__init__()
        self.reader = _GraphReader(edges, attributes, scale, sage=sage) if graph else None
        self._features = [one for one in attributes if one.owner == "review"]
        self.features = nn.ModuleList(
            nn.EmbeddingBag(len(one.values) + 1, _FEATURE_WIDTH, padding_idx=0) for one in self._features
        )
        for table in self.features.parameters():
            table.data *= 0.1
        self._scores = scores = edges.scores.shape[1] if scored else 0
        inputs = scores + 2 + (self.reader.width if self.reader else 0) + _FEATURE_WIDTH * len(self.features)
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
        self.fallback: RatedNetwork | None = None
        """For a review whose user and product are both new. Node dropout shows the rest too few of those."""
        self.textless: RatedNetwork | None = None
        """For a review without a text."""

    def forward(self, batch: RatedBatch, text: Tensor | None) -> Output:
        """`text` (reviews, text_width) is from an encoder in fine-tuning."""
        features = batch.features
        context = date_features(features["day"], self.days)
        if self.reader:
            context = torch.cat([context, self.reader(batch)], 1)
        for one, table in zip(self._features, self.features, strict=True):
            context = torch.cat([context, table(features[f"attribute {one.name}"])], 1)
        inputs = torch.cat([features["scores"][:, : self._scores], context], 1)
        hidden, centre, moments = self.hidden(inputs), 2 * self.shortcut(inputs), None
        if self.tuned and text is not None:
            change, moments = self.tuned(text, context, features["scores"][:, :1].sum(1))
            hidden, centre = hidden + change[:, 1:], centre + change[:, :1]
        shape = self.shape(nn.functional.silu(hidden))
        centre, sharpness = centre + shape[:, :1], nn.functional.softplus(shape[:, 1:2])
        logits = centre * self.levels - sharpness * self.levels**2 + shape[:, 2:]
        if self.fallback and not self.training and features["new"].any():
            logits = torch.where(features["new"][:, None], self.fallback(batch, text).logits, logits)
        if self.textless and not self.training and (blank := features["scores"][:, -1:] == NO_WORDS).any():
            logits = torch.where(blank, self.textless(batch, None).logits, logits)
        if self.fallback and self.training and text is not None:
            return Output(logits, (moments, self.fallback(batch, text.detach())))
        return Output(logits, (moments, None))


class _GraphReader(nn.Module):
    """For the user and the product: its averages, and SAGE over its reviews, aspects and attributes."""

    def __init__(self, edges: Edges, attributes: Sequence[Attribute], scale: Scale, *, sage: bool) -> None:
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
        self._attributes = [one for one in attributes if one.owner != "review"]
        self.attributes = nn.ModuleList(SiblingSage(content - 1) for _ in self._attributes)
        self.width += 2 * SiblingSage.width * len(self.attributes)

    def forward(self, batch: RatedBatch) -> Tensor:
        """(reviews, width)."""
        (blocks, features), states = batch, []
        for side in SIDES:
            states.append(own := features[side])
            if self.reviews and (block := blocks.get(f"{side} reviews")):
                states.append(self.reviews[side](block, block.srcdata["averages"], own))
            if self.mentions and (block := blocks.get(f"{side} mentions")):
                states.append(
                    self.mentions[side](block, self.aspects.index_select(0, block.srcdata["id"]), own)
                )
        for one, layer in zip(self._attributes, self.attributes, strict=True):
            states.append(layer(blocks[f"attribute {one.name}"], features[one.owner]))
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
        graph_only_head: bool = True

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

    def sampler(self, graph: ReviewGraph, scale: Scale) -> RatedSampler:
        return RatedSampler(
            graph, scale, nodes=self.has("graph"), sage=self.settings.fanout > 0, dates=self.has("dates")
        )

    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        settings = self.settings
        edges = graph.edges if self.has("dates") else replace(graph.edges, day=graph.edges.day[:0])
        head = partial(RatedNetwork, edges, graph.attributes, scale, width=settings.width)
        network = head(graph=self.has("graph"), sage=settings.fanout > 0, text_width=text_width)
        if self.has("graph") and self.has("text") and settings.text_only_head:
            network.fallback = head(graph=False, sage=False, text_width=text_width)
        if self.has("graph") and self._has_scores and settings.graph_only_head:
            network.textless = head(graph=True, sage=False, text_width=0, scored=False)
        return network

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
        stages, has_scores = [], self._has_scores
        if self.has("graph") and has_scores and settings.text_only_head:
            graphless = {"without": (*settings.without, "graph")}
            stages.append(replace(fallback, name="text alone", submodule="fallback", changes=graphless))
        if self.has("graph") and has_scores and settings.graph_only_head:
            stages.append(replace(fallback, name="graph alone", submodule="textless", changes={"fanout": 0}))
        if self.has("graph") or has_scores:
            stages.append(graph)
        if self.reads_encoder:
            # After one epoch the encoder has seen every text, and the head would learn to trust it too much.
            stages.append(replace(super().stages(reviews)[0], network_epochs=1))
        return [stage for stage in stages if stage.epochs]

    @property
    def _has_scores(self) -> bool:
        return self.has("ngrams" if self.reads_encoder else "text")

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
