"""Song et al. (2023), "Improving Embedding-based Unsupervised Keyphrase Extraction by Incorporating
Structural Information", Findings of ACL.

Every occurrence is scored, and a phrase keeps its best one; the paper does not say how repeats merge.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from hsent_core.encoder import Vectors, Window, pool_spans, unit
from keyext.rankers.method import Scores, Windows, relative
from keyext.text.candidates import Analysis

LAMBDA = 0.9

Distance = Literal["manhattan", "euclidean", "cosine"]


def highlight_relevance(phrases: Vectors, highlight: Vectors, distance: Distance) -> Scores:
    """Inverse distance of each phrase (n, d) to the highlight (d,), or their cosine. Eq. 2."""
    if distance == "cosine":
        return np.maximum(unit(phrases) @ unit(highlight), 0).astype(np.float64)
    order = 1 if distance == "manhattan" else 2
    blocks = np.array_split(phrases, len(phrases) // 4096 + 1)  # A book's phrases are not copied at once.
    distances = np.concatenate([np.linalg.norm(block - highlight, order, axis=1) for block in blocks])
    return 1 / np.maximum(distances, 1e-6, dtype=np.float64)


def position_weights(count: int) -> Scores:
    """softmax(e^(1/i)) for the places i = 1 ... count."""
    weights = np.exp(np.exp(1 / np.arange(1, count + 1)))
    return weights / weights.sum()


def cross_phrase_relevance(phrases: Vectors, *, global_threshold: bool) -> Scores:
    """Σ_{j≠i} (h_i·h_j − λδ), in linear time. Eq. 4.

    As printed, δ is the mean of h_i·h_j over j, so λ only scales the result. With
    `global_threshold`, δ is the mean over all pairs.
    """
    if len(phrases) == 1:
        return np.ones(1)
    sums = (phrases @ phrases.sum(0) - np.einsum("ij,ij->i", phrases, phrases)).astype(np.float64)
    return sums - LAMBDA * (sums.mean() if global_threshold else sums)


def score(
    analysis: Analysis,
    windows: Windows,
    *,
    global_threshold: bool = False,
    whole_document: bool = False,
    pooling: Literal["mean", "max"] = "mean",
    distance: Distance = "manhattan",
) -> Scores:
    """The product of the three terms. The last three options are the paper's ablations."""
    offsets = analysis.words.offsets
    places = sorted((r, index) for index, c in enumerate(analysis.candidates) for r in c.ranges)
    highlight_end = offsets[-1 if whole_document else analysis.words.highlight - 1, 1]
    parts: list[tuple[Vectors, int]] = []

    def noting_the_highlight() -> Iterator[Window]:
        for window in windows:
            if len(tokens := window.vectors[window.offsets[:, 0] < highlight_end]):
                parts.append((tokens.mean(0) if pooling == "mean" else tokens.max(0), len(tokens)))
            yield window

    spans = [analysis.words.characters(*place) for place, _ in places]
    phrases = pool_spans(noting_the_highlight(), spans, "max")
    pooled, sizes = zip(*parts or [(phrases.mean(0), 1)], strict=True)
    highlight = np.average(pooled, 0, sizes) if pooling == "mean" else np.max(pooled, 0)

    products = (
        highlight_relevance(phrases, highlight, distance)
        * position_weights(len(phrases))
        * cross_phrase_relevance(phrases, global_threshold=global_threshold)
    )
    best = np.full(len(analysis.candidates), -np.inf)
    np.maximum.at(best, [index for _, index in places], products)
    return relative(best)
