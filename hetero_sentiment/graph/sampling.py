"""The neighbours that each review reads, as DGL blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from hetero_sentiment.graph.attribute_nodes import Relation
from hetero_sentiment.graph.backend import dgl, seeded
from hetero_sentiment.graph.edges import OTHER, UNSEEN, Edges, Numbers, Pairs
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.reviews.attributes import Attribute, Codes
from hsent_core.batching import ranges

MAX_NEIGHBOURS = 1024
"""Inference reads every edge of a node up to this many, so that a huge node cannot blow up a batch."""
INVERSE_SAMPLING_RATE = "inverse sampling rate"
"""In a sampled block's `dstdata`: for how many of the edges that inference would read each one stands."""


@dataclass(frozen=True)
class Sample:
    """How training draws neighbours. Inference passes None instead."""

    fanout: int
    seed: int


@dataclass(frozen=True)
class Query:
    """Reviews to sample for."""

    reviews: Edges
    sample: Sample | None = None
    hidden: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    """For "user", "product", "date" and an owner's attributes, as "user attributes": the reviews in which
    that counts as unknown, as in node dropout."""

    def nodes(self, side: str) -> Numbers:
        return np.where(self.hidden.get(side, False), UNSEEN, self.reviews.pairs[side])

    def codes(self, attributes: Sequence[Attribute]) -> dict[str, Codes]:
        """For each attribute, (reviews, width): the numbers of its values, and then zeros."""
        parts = np.split(self.reviews.attributes, np.cumsum([one.width for one in attributes], dtype=int), 1)
        return {
            one.name: part * ~np.reshape(self.hidden.get(f"{one.owner} attributes", False), (-1, 1))
            for one, part in zip(attributes, parts, strict=False)
        }

    @property
    def day(self) -> NDArray[np.float64]:
        return np.where(self.hidden.get("date", False), np.nan, self.reviews.day)


@dataclass(frozen=True)
class Neighbourhood:
    """Edges into a private copy of each review's user (or product), less those of the review's pair.

    DGL's own exclusion is no use here: it hides a whole batch's edges from every review in it, and
    misses a second review of the same pair.
    """

    block: Any
    sources: Numbers  # The node behind each of the block's sources.
    source: Numbers  # For each edge: its index in `sources`,
    target: Numbers  # the review that reads it,
    review: Numbers  # and the review in the graph that it comes from.


def neighbourhood(
    graph: ReviewGraph, relation: Relation, pairs: Pairs, sample: Sample | None
) -> Neighbourhood:
    side = relation[2]
    nodes, inverse = np.unique(pairs[side], return_inverse=True)
    sources, ends, edges = _in_edges(graph, relation, nodes, sample)
    order = np.argsort(ends * (edges.max(initial=0) + 1) + edges)
    starts = np.searchsorted(ends[order], nodes)
    counts = np.minimum(np.diff(starts, append=len(ends)), MAX_NEIGHBOURS)
    chosen = order[ranges(starts[inverse], counts[inverse])]
    target = np.repeat(np.arange(len(inverse)), counts[inverse])
    review = graph.reviews_of(relation, edges[chosen])

    kept = graph.edges.pairs[OTHER[side]][review] != pairs[OTHER[side]][target]
    source, distinct = pd.factorize(sources[chosen[kept]], sort=True)
    block = dgl.create_block(
        (torch.from_numpy(source), torch.from_numpy(target[kept])),
        num_src_nodes=len(distinct),
        num_dst_nodes=len(inverse),
    )
    if sample:
        read = np.minimum(
            graph.heterograph.in_degrees(torch.from_numpy(nodes), relation).numpy(), MAX_NEIGHBOURS
        )
        block.dstdata[INVERSE_SAMPLING_RATE] = torch.from_numpy(
            (read / counts.clip(1))[inverse, None]
        ).float()
    return Neighbourhood(block, distinct, source, target[kept], review[kept])


def _in_edges(graph: ReviewGraph, relation: Relation, nodes: Numbers, sample: Sample | None) -> list[Numbers]:
    seeds, whole = torch.from_numpy(nodes), graph.heterograph
    if sample is None:
        return [part.numpy() for part in whole.in_edges(seeds, form="all", etype=relation)]
    fanouts = {other: sample.fanout if other == relation else 0 for other in whole.canonical_etypes}
    with seeded(sample.seed):
        drawn = dgl.sampling.sample_neighbors(whole, {relation[2]: seeds}, fanouts)
    return [part.numpy() for part in (*drawn.edges(etype=relation), drawn.edges[relation].data[dgl.EID])]
