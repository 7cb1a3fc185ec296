"""What the methods that score each occurrence of a candidate share."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hsent_core.encoder import Vectors, Window, pool_spans
from keyext.methods.method import Scores, Windows
from keyext.text.candidates import Analysis

Pooling = Literal["mean", "max"]

_MOST_COMPARED = 4096


class Occurrences:
    """The n occurrences of a document's candidates, in the order of the text."""

    def __init__(self, analysis: Analysis) -> None:
        places = sorted((r, index) for index, c in enumerate(analysis.candidates) for r in c.ranges)
        self._analysis = analysis
        self.ranges = [place for place, _ in places]
        self.spans = [analysis.words.characters(*place) for place in self.ranges]
        self.owners = np.array([index for _, index in places])
        """The index of each one's candidate: (n,)."""

    def pool(
        self, windows: Windows, pooling: Pooling, lead: int, lead_pooling: Pooling
    ) -> tuple[Vectors, Vectors]:
        """A vector for each occurrence (n, d), and one for the first `lead` words (d,), in one pass."""
        words = self._analysis.words
        parts: list[tuple[Vectors, int]] = []

        def noting_the_lead() -> Iterator[Window]:
            for window in windows:
                if len(tokens := window.vectors[window.offsets[:, 0] < words.offsets[lead - 1, 1]]):
                    parts.append((tokens.mean(0) if lead_pooling == "mean" else tokens.max(0), len(tokens)))
                yield window

        phrases = pool_spans(noting_the_lead(), self.spans, pooling)
        pooled, sizes = zip(*parts or [(phrases.mean(0), 1)], strict=True)
        return phrases, np.average(pooled, 0, sizes) if lead_pooling == "mean" else np.max(pooled, 0)

    def best(self, scores: Scores) -> Scores:
        """Each candidate's highest score, from those of the occurrences (n,)."""
        best = np.full(len(self._analysis.candidates), -np.inf)
        np.maximum.at(best, self.owners, scores)
        return best


def pair_products(phrases: Vectors) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64], Vectors]]:
    """The matrix h_i·h_j in blocks of rows: each block's i (rows, 1), its j (1, columns) and its values.

    Past 4,096 phrases, the j are an evenly spaced sample, so that a book takes linear time.
    """
    places = np.arange(len(phrases))
    others = places[:: -(-len(phrases) // _MOST_COMPARED)]
    for rows in np.array_split(places, len(phrases) // _MOST_COMPARED + 1):
        yield rows[:, None], others[None], phrases[rows] @ phrases[others].T


def inverse_distances(phrases: Vectors, target: Vectors, order: int) -> Scores:
    """1 / ‖h_i − target‖ for each of the phrases (n, d). `order` is 1 for Manhattan and 2 for Euclidean."""
    blocks = np.array_split(phrases, len(phrases) // _MOST_COMPARED + 1)  # Which bounds the copy's memory.
    distances = np.concatenate([np.linalg.norm(block - target, order, axis=1) for block in blocks])
    return 1 / np.maximum(distances, 1e-6, dtype=np.float64)
