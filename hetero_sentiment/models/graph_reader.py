"""What the rated graph says of a review's user and product."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hetero_sentiment.graph.attentive_sage import AttentiveSage
from hetero_sentiment.graph.averages import Averages
from hetero_sentiment.graph.edges import Edges
from hetero_sentiment.graph.heterograph import MENTIONS, OTHER, REVIEWS, SIDES, Pairs, ReviewGraph
from hetero_sentiment.graph.sampling import Neighbourhood, neighbourhood
from hetero_sentiment.models.batch import Batch
from hetero_sentiment.scale import Scale
from hsent_core.encoder import Vectors

_LIKENESSES = 6
_ASPECT_WIDTH = 8


class GraphReader(nn.Module):
    """For each side: plain averages, a SAGE hop over its reviews, and one over the aspects they mention.

    No weight belongs to a user or a product, so the graph can grow without retraining.
    """

    def __init__(self, graph: ReviewGraph, scale: Scale, *, sage: bool) -> None:
        super().__init__()
        self.graph, self.averages = graph, Averages(graph, scale)
        content, aspects = self.averages.content["user"].shape[1], graph.edges.aspects.shape[1]

        def layers(source: int, likeness: int) -> dict[str, AttentiveSage]:
            sizes = {"own": content + 1, "source": source, "content": content, "likeness": likeness}
            return {side: AttentiveSage(**sizes) for side in SIDES}

        reviews = layers(content - 1, _LIKENESSES) if sage else {}
        mentions = layers(_ASPECT_WIDTH, 2) if sage and aspects else {}
        self.reviews, self.mentions = nn.ModuleDict(reviews), nn.ModuleDict(mentions)
        self.aspects = nn.Parameter(torch.randn(aspects, _ASPECT_WIDTH))
        self.width = 2 * (content + 1) + sum(layer.width for layer in [*reviews.values(), *mentions.values()])

    def forward(self, batch: Batch, day: NDArray[np.float64]) -> Tensor:
        """(n, width)."""
        return torch.cat([part for side in SIDES for part in self._read(batch, day, side)], 1)

    def _read(self, batch: Batch, day: NDArray[np.float64], side: str) -> list[Tensor]:
        # A hidden node stays in the pair as seen from the other side, where its edges must be left out.
        pairs = Pairs(**{side: batch.nodes(side), OTHER[side]: batch.pairs[OTHER[side]]})
        own = torch.from_numpy(self.averages.profile(pairs, side))
        if side not in self.reviews:
            return [own]
        content = self.averages.content[side]
        near = neighbourhood(self.graph, REVIEWS[side], pairs, batch.sample)
        state = self.reviews[side](
            near,
            own=own,
            source=torch.from_numpy(self.averages.neighbours[OTHER[side]][near.sources]),
            content=torch.from_numpy(content.take(near.review, 0)),
            likeness=self._likeness(batch, day, near, OTHER[side]),
        )
        if side not in self.mentions:
            return [own, state]
        near = neighbourhood(self.graph, MENTIONS[side], pairs, batch.sample)
        of_aspects = self.mentions[side](
            near,
            own=own,
            source=self.aspects.index_select(0, torch.from_numpy(near.sources)),
            content=torch.from_numpy(content.take(near.review, 0)),
            likeness=_shared_aspects(batch.reviews, near),
        )
        return [own, state, of_aspects]

    def _likeness(self, batch: Batch, day: NDArray[np.float64], near: Neighbourhood, other: str) -> Tensor:
        """(edges, 6): how like its reader each edge is, as the log of the weight that it starts with."""
        edges, reviews = self.graph.edges, batch.reviews
        days = np.nan_to_num(np.abs(day[near.target] - edges.day[near.review]), nan=365)
        peer = self.averages.topic(batch.pairs, other)
        if batch.hidden:
            peer[batch.hidden[other]] = 0
        likenesses = [
            -np.log1p(days / 2),
            -2 * np.log1p(days / 60),
            -np.minimum(days / 700, 10),
            4 * _dots(reviews.topic[near.target], edges.topic[near.review]) - 1,
            4 * _dots(peer[near.target], self.averages.topics[other][near.sources[near.source]]) - 1,
            -np.abs(reviews.verdict[near.target] - edges.scores[near.review, :1].sum(1)),
        ]
        return torch.from_numpy(np.column_stack(likenesses).astype(np.float32))


def _shared_aspects(reviews: Edges, near: Neighbourhood) -> Tensor:
    """(edges, 2): one head starts on the aspects that the review mentions too, and one on the rest."""
    shared = reviews.aspects.toarray()[near.target, near.sources[near.source]].astype(np.float32)
    return torch.from_numpy(np.column_stack([3 * shared - 3, -1 - 2 * shared]))


def _dots(first: Vectors, second: Vectors) -> Vectors:
    return np.einsum("ij,ij->i", first, second)
