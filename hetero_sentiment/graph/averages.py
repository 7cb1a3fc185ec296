"""Exact averages over a node's reviews, with one user-product pair left out.

Why nothing leaks. A review by user u of product p reads u's other edges, and through them the
averages of products other than p. None of those has an edge of the pair (u, p), so leaving the
pair out of u's own edges leaves it out of both hops. The same holds from p's side.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hetero_sentiment.data.scale import Scale
from hetero_sentiment.graph.edges import OTHER, SIDES, Edges, Numbers, Pairs, ranges
from hetero_sentiment.graph.heterograph import ReviewGraph
from hsent_core.encoder import Vectors

_PHANTOM_EDGES = 3  # Edges of zeros, which shrink the averages of a node with few reviews.


def content_width(edges: Edges, scale: Scale) -> int:
    """c, the number of columns of `Averages.content`."""
    return 5 + edges.scores.shape[1] + len(scale)


class Averages:
    """The content of every edge, and its averages at every node."""

    def __init__(self, graph: ReviewGraph, scale: Scale) -> None:
        self.graph = graph
        keys = self._keys(graph.edges.pairs)
        self._by_pair = np.argsort(keys, kind="stable")
        self._sorted_keys = keys[self._by_pair]

        edges = graph.edges
        rating = scale.standard(edges.rating)
        leanings = np.column_stack([rating, rating - edges.verdict]).astype(np.float32)
        classes = np.eye(len(scale), dtype=np.float32)[scale.classes(edges.rating)] - scale.shares
        own = np.column_stack([leanings, rating * edges.verdict, edges.scores, classes]).astype(np.float32)

        self.content: dict[str, Vectors] = {}
        """For each side, (edges, c): the review, and how far it is from the other end's usual."""
        self.neighbours: dict[str, Vectors] = {}
        """For each side, (nodes, c - 1): one-hop averages, which is all that a neighbour may tell."""
        self.topics: dict[str, Vectors] = {}
        """For each side, (nodes, t): what the node's reviews are about, as a unit vector."""
        self._content_sums, self._topic_sums = {}, {}
        for side in SIDES:
            other = OTHER[side]
            usual = self._mean_without(graph.edges.pairs, other, leanings, self._sums(other, leanings))[
                :, :-1
            ]
            self.content[side] = np.column_stack([own, leanings - usual])
            self._content_sums[side] = self._sums(side, self.content[side])
            self._topic_sums[side] = self._sums(side, edges.topic)
            self.neighbours[side] = _shrunk(self._content_sums[side][:, : own.shape[1]], graph.degrees[side])
            self.topics[side] = _unit(self._topic_sums[side])

    def profile(self, pairs: Pairs, side: str) -> Vectors:
        """(n, c + 1): the mean content at one end of each pair, and its degree, without that pair."""
        return self._mean_without(pairs, side, self.content[side], self._content_sums[side])

    def topic(self, pairs: Pairs, side: str) -> Vectors:
        """(n, t): as `topics`, without each pair."""
        return _unit(self._mean_without(pairs, side, self.graph.edges.topic, self._topic_sums[side])[:, :-1])

    def _sums(self, side: str, values: Vectors) -> NDArray[np.float64]:
        nodes, edges = self.graph.edges.pairs[side], np.arange(len(values))
        shape = (self.graph.sizes[side], len(values))
        return sparse.csr_array((np.ones(len(values)), (nodes, edges)), shape=shape) @ values

    def _mean_without(self, pairs: Pairs, side: str, values: Vectors, sums: NDArray[np.float64]) -> Vectors:
        keys, inverse = np.unique(self._keys(pairs), return_inverse=True)
        starts = np.searchsorted(self._sorted_keys, keys, side="left")
        repeats = np.searchsorted(self._sorted_keys, keys, side="right") - starts
        own = np.zeros((len(keys), values.shape[1]))
        np.add.at(
            own, np.repeat(np.arange(len(keys)), repeats), values[self._by_pair[ranges(starts, repeats)]]
        )
        degrees = self.graph.degrees[side][pairs[side]] - repeats[inverse]
        # In float64, so that the subtraction leaves no trace of the pair in a float32.
        return _shrunk((sums[pairs[side]] - own[inverse]) * (degrees > 0)[:, None], degrees)

    def _keys(self, pairs: Pairs) -> Numbers:
        return pairs["user"] * self.graph.sizes["product"] + pairs["product"]


def _shrunk(sums: NDArray[np.float64], degrees: Numbers) -> Vectors:
    means = sums / (degrees[:, None] + _PHANTOM_EDGES)
    return np.column_stack([means, np.log1p(degrees) / 3]).astype(np.float32)


def _unit(vectors: NDArray[np.floating]) -> Vectors:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)).astype(np.float32)
