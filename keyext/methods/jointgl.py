"""Liang et al. (2021), "Unsupervised Keyphrase Extraction by Jointly Modeling Local and Global Context".

Every occurrence is scored, and a phrase keeps its best one. The constants, the threshold and the
document's vector are those of the authors' code, which gives their published figures. That code also
adds 0.9 to the threshold, and we do not.
"""

from itertools import chain

import numpy as np
from scipy.special import softmax

from hsent_core.encoder import Vectors, pool_spans
from keyext.methods.method import Scores, Windows, relative
from keyext.methods.occurrences import Occurrences, inverse_distances, pair_products
from keyext.text.candidates import Analysis

ALPHA = 1.2  # Above 1, the document's start counts as a nearer boundary than its end.
BETA = 0.1
LAMBDA = 0.9


def local_salience(phrases: Vectors) -> Scores:
    """Σ_j max(h_i·h_j − θ, 0) for the phrases (n, d), with θ = β max_i h_i·h_i.

    A term counts in full if phrase i is nearer than j to the document's start or end, and else λ times.
    """
    count = len(phrases)
    if count == 1:
        return np.ones(1)
    to_boundary = np.minimum(np.arange(count), ALPHA * (count - np.arange(count)))
    threshold = BETA * np.einsum("ij,ij->i", phrases, phrases).max()
    sums = (
        (np.maximum(e - threshold, 0) * np.where(to_boundary[i] < to_boundary[j], 1, LAMBDA)).sum(
            1, where=i != j
        )
        for i, j, e in pair_products(phrases)
    )
    return np.concatenate(list(sums))


def score(analysis: Analysis, windows: Windows) -> Scores:
    """Inverse Manhattan distance to the document's [CLS] vector, times salience, times softmax(1 / place)."""
    occurrences = Occurrences(analysis)
    opening = next(windows := iter(windows))
    assert opening.first is not None
    document = opening.first
    phrases = pool_spans(chain([opening], windows), occurrences.spans, "max")
    position = softmax(1 / np.arange(1, len(phrases) + 1))
    return relative(
        occurrences.best(inverse_distances(phrases, document, 1) * local_salience(phrases) * position)
    )
