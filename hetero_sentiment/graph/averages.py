"""Exact averages over a node's reviews, with one user-product pair left out.

Why nothing leaks. A review by user u of product p reads u's other edges, and through them the
averages of products other than p. None of those has an edge of the pair (u, p), so leaving the
pair out of u's own edges leaves it out of both hops. The same holds from p's side.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hetero_sentiment.graph.edges import OTHER, SIDES, Edges, Numbers, Pairs
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.reviews.scale import Scale
from hetero_sentiment.reviews.spool import spooled
from hsent_core.batching import ranges, slices
from hsent_core.encoder import Vectors

PHANTOM_EDGES = 3  # Edges of zeros, which shrink the averages of a node with few reviews.


def content_width(edges: Edges, scale: Scale) -> int:
    """c, the number of columns of `Averages.content`."""
    return 5 + edges.scores.shape[1] + len(scale)


class Averages:
    """The content of every edge, and its averages at every node. Large arrays are mapped from disk."""

    def __init__(self, graph: ReviewGraph, scale: Scale) -> None:
        self.graph, self._scale = graph, scale
        self._arrays = dict(graph.derived)
        if not self._arrays:
            self._derive()
            graph.derived = self._arrays
        self.content: dict[str, Vectors] = self._by_side("content")
        """For each side, (edges, c): the review, and how far it is from the other end's usual."""
        self.neighbours: dict[str, Vectors] = self._by_side("neighbours")
        """For each side, (nodes, c - 1): one-hop averages, which is all that a neighbour may tell."""
        self.topics: dict[str, Vectors] = self._by_side("topics")
        """For each side, (nodes, t): what the node's reviews are about, as a unit vector."""

    def profile(self, pairs: Pairs, side: str) -> Vectors:
        """(n, c + 1): the mean content at one end of each pair, and its degree, without that pair."""
        return self._mean_without(pairs, side, self.content[side], self._arrays[f"{side} content sums"])

    def topic(self, pairs: Pairs, side: str) -> Vectors:
        """(n, t): as `topics`, without each pair."""
        sums = self._arrays[f"{side} topic sums"]
        return _unit(self._mean_without(pairs, side, self.graph.edges.topic, sums)[:, :-1])

    def _by_side(self, name: str) -> dict[str, Vectors]:
        return {side: self._arrays[f"{side} {name}"] for side in SIDES}

    def _derive(self) -> None:
        graph, arrays = self.graph, self._arrays
        keys = self._keys(graph.edges.pairs)
        arrays["by pair"] = spooled([np.argsort(keys, kind="stable")])
        arrays["sorted pairs"] = spooled([keys[arrays["by pair"]]])
        rating = self._scale.standard(graph.edges.rating)
        leanings = np.column_stack([rating, rating - graph.edges.verdict]).astype(np.float32)
        for side in SIDES:
            content = arrays[f"{side} content"] = spooled(self._content(OTHER[side], leanings))
            sums = arrays[f"{side} content sums"] = spooled([self._sums(side, content)])
            topics = arrays[f"{side} topic sums"] = spooled([self._sums(side, graph.edges.topic)])
            nodes, degrees = list(slices(graph.sizes[side])), graph.degrees[side]
            arrays[f"{side} neighbours"] = spooled(_shrunk(sums[some, :-2], degrees[some]) for some in nodes)
            arrays[f"{side} topics"] = spooled(_unit(topics[some]) for some in nodes)

    def _content(self, other: str, leanings: Vectors) -> Iterator[Vectors]:
        scale, sums = self._scale, self._sums(other, leanings)
        for rows in slices(len(leanings)):
            edges = self.graph.edges[rows]
            agreement = scale.standard(edges.rating) * edges.verdict
            classes = np.eye(len(scale), dtype=np.float32)[scale.classes(edges.rating)] - scale.shares
            usual = self._mean_without(edges.pairs, other, leanings, sums)[:, :-1]
            parts: list[np.ndarray] = [
                leanings[rows],
                agreement,
                edges.scores,
                classes,
                leanings[rows] - usual,
            ]
            yield np.column_stack(parts).astype(np.float32)

    def _sums(self, side: str, values: Vectors) -> NDArray[np.float64]:
        sums = np.zeros((self.graph.sizes[side], values.shape[1]))
        for rows in slices(len(values)):
            nodes, places = np.unique(self.graph.edges.pairs[side][rows], return_inverse=True)
            members = sparse.csr_array((np.ones(len(places)), (places, np.arange(len(places)))))
            sums[nodes] += members @ values[rows]
        return sums

    def _mean_without(self, pairs: Pairs, side: str, values: Vectors, sums: NDArray[np.float64]) -> Vectors:
        keys, inverse = np.unique(self._keys(pairs), return_inverse=True)
        starts = np.searchsorted(self._arrays["sorted pairs"], keys, side="left")
        repeats = np.searchsorted(self._arrays["sorted pairs"], keys, side="right") - starts
        # In float64, so that the subtraction leaves no trace of the pair in a float32.
        found = values[self._arrays["by pair"][ranges(starts, repeats)]].astype(np.float64)
        own, there = np.zeros((len(keys), values.shape[1])), repeats > 0
        repeated = len(found) > there.sum()
        own[there] = np.add.reduceat(found, (np.cumsum(repeats) - repeats)[there]) if repeated else found
        degrees = self.graph.degrees[side][pairs[side]] - repeats[inverse]
        return _shrunk((sums[pairs[side]] - own[inverse]) * (degrees > 0)[:, None], degrees)

    def _keys(self, pairs: Pairs) -> Numbers:
        return pairs["user"] * self.graph.sizes["product"] + pairs["product"]


def _shrunk(sums: NDArray[np.float64], degrees: Numbers) -> Vectors:
    means = sums / (degrees[:, None] + PHANTOM_EDGES)
    return np.column_stack([means, np.log1p(degrees) / 3]).astype(np.float32)


def _unit(vectors: NDArray[np.floating]) -> Vectors:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)).astype(np.float32)
