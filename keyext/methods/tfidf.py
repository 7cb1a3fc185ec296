"""TF-IDF (Spärck Jones, 1972), summed over a phrase's words as in Hasan and Ng (2010)."""

from collections import Counter

import numpy as np

from keyext.methods.frequencies import idf
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis


def score(analysis: Analysis, windows: Windows) -> Scores:
    counts = Counter(analysis.words.keys)
    weights = dict(zip(counts, idf(counts) * list(counts.values()), strict=True))
    phrases = (analysis.words.keys[slice(*c.ranges[0])] for c in analysis.candidates)
    return relative(np.array([sum(weights[key] for key in phrase) for phrase in phrases]))
