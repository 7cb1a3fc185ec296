"""Bennani-Smires et al. (2018), EmbedRank: the cosine of a phrase, encoded alone, to its document."""

import numpy as np

from hsent_core.encoder import Encoder, unit
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis


def score(analysis: Analysis, windows: Windows, encoder: Encoder) -> Scores:
    document = unit(np.sum([window.vectors.sum(0) for window in windows], axis=0))
    phrases = unit(encoder.embed([analysis.spelling(c) for c in analysis.candidates]))
    return relative(phrases @ document)
