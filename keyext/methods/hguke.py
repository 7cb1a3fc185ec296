"""Song et al. (2023), "Improving Embedding-based Unsupervised Keyphrase Extraction by Incorporating
Structural Information", Findings of ACL.

Every occurrence is scored, and a phrase keeps its best one; the paper does not say how repeats merge.
"""

from typing import Literal

import numpy as np

from hsent_core.encoder import Vectors, unit
from keyext.methods.method import Scores, Windows, relative
from keyext.methods.occurrences import Occurrences, Pooling, inverse_distances, pair_products
from keyext.text.candidates import Analysis

LAMBDA = 0.9

Distance = Literal["manhattan", "euclidean", "cosine"]
Reading = Literal["printed", "global", "clipped"]


def highlight_relevance(phrases: Vectors, highlight: Vectors, distance: Distance) -> Scores:
    """Inverse distance of each phrase (n, d) to the highlight (d,), or their cosine. Eq. 2."""
    if distance == "cosine":
        return np.maximum(unit(phrases) @ unit(highlight), 0).astype(np.float64)
    return inverse_distances(phrases, highlight, 1 if distance == "manhattan" else 2)


def position_weights(count: int) -> Scores:
    """softmax(e^(1/i)) for the places i = 1 ... count."""
    weights = np.exp(np.exp(1 / np.arange(1, count + 1)))
    return weights / weights.sum()


def cross_phrase_relevance(phrases: Vectors, reading: Reading) -> Scores:
    """Σ_{j≠i} (h_i·h_j − λδ) for the phrases (n, d). Eq. 4, in one of three readings.

    As `printed`, δ is the mean of h_i·h_j over j, so λ only scales the result. With `global`, δ is the
    mean over all pairs. With `clipped`, δ is as printed, and a negative term counts as 0, as in JointGL.
    """
    if len(phrases) == 1:
        return np.ones(1)
    sums = (phrases @ phrases.sum(0) - np.einsum("ij,ij->i", phrases, phrases)).astype(np.float64)
    if reading != "clipped":
        return sums - LAMBDA * (sums.mean() if reading == "global" else sums)
    thresholds = LAMBDA * sums / (len(phrases) - 1)
    blocks = (np.maximum(e - thresholds[i], 0).sum(1, where=i != j) for i, j, e in pair_products(phrases))
    return np.concatenate(list(blocks))


def score(
    analysis: Analysis,
    windows: Windows,
    *,
    reading: Reading = "printed",
    whole_document: bool = False,
    pooling: Pooling = "mean",
    distance: Distance = "manhattan",
) -> Scores:
    """The product of the three terms. The last three options are the paper's ablations."""
    occurrences, words = Occurrences(analysis), analysis.words
    phrases, highlight = occurrences.pool(
        windows, "max", len(words.keys) if whole_document else words.highlight, pooling
    )
    products = (
        highlight_relevance(phrases, highlight, distance)
        * position_weights(len(phrases))
        * cross_phrase_relevance(phrases, reading)
    )
    return relative(occurrences.best(products))
