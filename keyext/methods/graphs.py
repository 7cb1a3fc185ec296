"""What the graph baselines share: the graph of words, PageRank, and topics."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from keyext.methods.method import Scores
from keyext.text.candidates import Analysis, Candidate
from keyext.text.words import Words

_DAMPING = 0.85
_MOST_CLUSTERED = 3000
_SHARED_WORDS = 0.25


def pagerank(weights: sparse.sparray | NDArray, restart: Scores | None = None) -> Scores:
    """The stationary distribution of a walk along `weights[source, target]`."""
    restart = np.ones(weights.shape[0]) if restart is None else restart
    ranks = restart = restart / restart.sum()
    outgoing = np.maximum(weights.sum(axis=1), 1e-12)
    for _ in range(200):
        passed = _DAMPING * (weights.T @ (ranks / outgoing))
        previous, ranks = ranks, passed + (1 - passed.sum()) * restart
        if np.abs(ranks - previous).sum() < 1e-9:
            break
    return ranks


class WordGraph:
    """Nouns and adjectives, joined as often as they stand within `window` words of each other."""

    def __init__(self, words: Words, window: int) -> None:
        self._words = words
        self._nodes: dict[str, int] = {}
        self.places = np.array([index for index, kind in enumerate(words.kinds) if kind in "JNP"], dtype=int)
        self.nodes = np.array(
            [self._nodes.setdefault(words.keys[i], len(self._nodes)) for i in self.places], dtype=int
        )
        size = len(self._nodes) + 1  # The last node stands for any other word.
        self.weights = sparse.csr_array((size, size))
        for step in range(1, window):
            left, right = self.nodes[:-step], self.nodes[step:]
            near = (self.places[step:] - self.places[:-step] < window) & (left != right)
            pairs = sparse.csr_array((np.ones(near.sum()), (left[near], right[near])), shape=(size, size))
            self.weights += pairs + pairs.T

    def phrase_sums(self, ranks: Scores, candidates: list[Candidate]) -> Scores:
        keys = (self._words.keys[slice(*c.ranges[0])] for c in candidates)
        return np.array([sum(ranks[self._nodes.get(key, -1)] for key in phrase) for phrase in keys])


class Topics:
    """Candidates, clustered by the words they share. In a book, only the 3,000 most frequent are."""

    def __init__(self, analysis: Analysis) -> None:
        counts = np.array([len(c.ranges) for c in analysis.candidates])
        self.members = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLUSTERED])
        self.candidates = [analysis.candidates[index] for index in self.members]
        self.labels = _cluster([set(c.key.split(" ")) for c in self.candidates])
        self.leaders = np.unique(self.labels, return_index=True)[1]
        """Each topic's earliest candidate."""

    def closeness(self, reach: int = 2000) -> NDArray[np.float64]:
        """Σ 1/distance over the occurrences of each two candidates of different topics: (n, n).

        Pairs more than `reach` occurrences apart add next to nothing, and would take quadratic time.
        """
        places, owners = np.array(
            sorted((r[0], i) for i, c in enumerate(self.candidates) for r in c.ranges)
        ).T
        weights = np.zeros((len(self.candidates), len(self.candidates)))
        for step in range(1, min(len(places), reach)):
            np.add.at(
                weights, (owners[:-step], owners[step:]), 1 / np.maximum(places[step:] - places[:-step], 1)
            )
        return (weights + weights.T) * (self.labels[:, None] != self.labels)


def _cluster(bags: list[set[str]]) -> NDArray[np.int64]:
    if len(bags) == 1:
        return np.zeros(1, dtype=np.int64)
    columns: dict[str, int] = {}
    cells = [(row, columns.setdefault(word, len(columns))) for row, bag in enumerate(bags) for word in bag]
    incidence = sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))
    shared = (incidence @ incidence.T).toarray()
    jaccard = shared / (shared.diagonal()[:, None] + shared.diagonal() - shared)
    tree = linkage(squareform(1 - jaccard, checks=False), "average")
    return fcluster(tree, 1 - _SHARED_WORDS - 0.01, "distance") - 1
