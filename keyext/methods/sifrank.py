"""Sun et al. (2020), SIFRank: the cosine of a phrase to its document, with rare words weighted up.

Both are sums of contextual word vectors, each weighted by a / (a + p(word)). The document's sum takes
only nouns, adjectives and gerunds. A phrase gets the mean cosine of its occurrences.

It was published with ELMo, and counts from Wikipedia and the test domain. Ours uses the fixed table of
`frequencies`, so outside English nearly all words weigh the same.
"""

import numpy as np

from hsent_core.encoder import pool_spans, unit
from keyext.methods.frequencies import word_probabilities
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis

A = 2.7e-4


def score(analysis: Analysis, windows: Windows) -> Scores:
    words = analysis.words
    content = [index for index, kind in enumerate(words.kinds) if kind in "NPJG"]
    needed = np.array(
        sorted({*content, *(i for c in analysis.candidates for r in c.ranges for i in range(*r))})
    )
    vectors = pool_spans(windows, words.offsets[needed].tolist(), "mean")
    vectors *= (A / (A + word_probabilities(words.keys[index] for index in needed)))[:, None]
    document = unit(np.isin(needed, content).astype(np.float32) @ vectors)
    cosines = [
        np.mean([unit(vectors[slice(*needed.searchsorted(r))].sum(0)) @ document for r in candidate.ranges])
        for candidate in analysis.candidates
    ]
    return relative(np.array(cosines))
