"""What a review reads of the rated graph: averages at its user and product, and blocks of their edges."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hetero_sentiment.graph.averages import Averages
from hetero_sentiment.graph.edges import OTHER, SIDES, UNSEEN, Numbers
from hetero_sentiment.graph.heterograph import MENTIONS, REVIEWS, ReviewGraph
from hetero_sentiment.graph.sampling import Neighbourhood, Query, neighbourhood
from hetero_sentiment.graph.siblings import Siblings
from hetero_sentiment.reviews.scale import Scale
from hsent_core.encoder import Vectors

LIKENESSES = 6


class RatedBatch(NamedTuple):
    blocks: dict[str, Any]
    features: dict[str, Tensor]


class RatedSampler:
    """Features: `scores` (n, s), `day` (n,), `new` (n,), and each side's averages, (n, c + 1).

    Blocks: "user reviews", "user mentions" and the product's two. Their edges hold `content` (edges, c)
    and `likeness` (edges, heads), the log of the attention weight that each head starts with.
    Each attribute has its codes among the features, and a block from `Siblings`, as "attribute brewery".
    """

    def __init__(self, graph: ReviewGraph, scale: Scale, *, nodes: bool, sage: bool, dates: bool) -> None:
        self._averages, self._sage, self._dates = Averages(graph, scale) if nodes else None, sage, dates
        self._attributes = graph.attributes
        self._siblings = [
            (one, Siblings(self._averages, one))
            for one in graph.attributes
            if self._averages and one.owner != "review"
        ]

    def __call__(self, query: Query) -> RatedBatch:
        if not self._dates:
            query = replace(query, hidden=query.hidden | {"date": np.ones(len(query.reviews), bool)})
        new = (query.nodes("user") == UNSEEN) & (query.nodes("product") == UNSEEN)
        codes, blocks = query.codes(self._attributes), {}
        for one, siblings in self._siblings:
            blocks[f"attribute {one.name}"] = siblings.block(query.reviews.pairs[one.owner], codes[one.name])
            new &= ~codes[one.name].any(1)
        arrays = {"scores": query.reviews.scores, "day": query.day, "new": new}
        arrays |= {f"attribute {name}": own for name, own in codes.items()}
        if averages := self._averages:
            for side in SIDES:
                # A hidden node stays in the pair as seen from the other side, which must leave its edges out.
                pairs = query.reviews.pairs | {side: query.nodes(side)}
                arrays[side] = averages.profile(pairs, side)
                if self._sage:
                    near = neighbourhood(averages.graph, REVIEWS[side], pairs, query.sample)
                    near.block.srcdata["averages"] = _floats(averages.neighbours[OTHER[side]][near.sources])
                    likeness = _likeness(averages, query, near, OTHER[side])
                    blocks[f"{side} reviews"] = _with_edges(near, averages.content[side], likeness)
                if self._sage and query.reviews.aspects.shape[1]:
                    near = neighbourhood(averages.graph, MENTIONS[side], pairs, query.sample)
                    near.block.srcdata["id"] = torch.from_numpy(near.sources)
                    # One head starts on the aspects that the review mentions too, and one on the rest.
                    shared = query.reviews.aspects.toarray()[near.target, near.sources[near.source]]
                    likeness = [3 * shared - 3, -1 - 2 * shared]
                    block = blocks[f"{side} mentions"] = _with_edges(near, averages.content[side], likeness)
                    places = near.review, near.sources[near.source]
                    signs = averages.graph.edges.polarity[places] if len(near.review) else np.zeros(0)
                    block.edata["content"] = torch.column_stack([block.edata["content"], _floats(signs)])
        return RatedBatch(blocks, {name: torch.from_numpy(array) for name, array in arrays.items()})


def _with_edges(near: Neighbourhood, content: Vectors, likeness: list[np.ndarray]) -> Any:
    near.block.edata["content"] = _floats(content.take(near.review, 0))
    near.block.edata["likeness"] = _floats(np.column_stack(likeness))
    return near.block


def _likeness(averages: Averages, query: Query, near: Neighbourhood, other: str) -> list[np.ndarray]:
    """How like the review each edge is: in date (three ways), topic, its far end's topics, and verdict."""
    edges, reviews = averages.graph.edges, query.reviews
    days = np.abs(query.day.take(near.target) - edges.day.take(near.review)).astype(np.float32)
    days[np.isnan(days)] = 365
    peer = averages.topic(reviews.pairs, other)
    if other in query.hidden:
        peer[query.hidden[other]] = 0

    def alike(of_reviews: Vectors, of_graph: Vectors, rows: Numbers) -> Vectors:
        return 4 * np.einsum("ij,ij->i", of_reviews.take(near.target, 0), of_graph.take(rows, 0)) - 1

    return [
        -np.log1p(days / 2),
        -2 * np.log1p(days / 60),
        -np.minimum(days / 700, 10),
        alike(reviews.topic, edges.topic, near.review),
        alike(peer, averages.topics[other], near.sources.take(near.source)),
        -np.abs(reviews.verdict.take(near.target) - edges.scores[near.review, :1].sum(1)),
    ]


def _floats(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).float()
