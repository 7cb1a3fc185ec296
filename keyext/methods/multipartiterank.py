"""Boudin (2018), "Unsupervised Keyphrase Extraction with Multipartite Graphs".

PageRank over candidates, with edges only between topics, and more weight into each topic's first phrase.
"""

import numpy as np

from keyext.methods.graphs import Topics, pagerank
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis

ALPHA = 1.1


def score(analysis: Analysis, windows: Windows) -> Scores:
    topics = Topics(analysis)
    weights = topics.closeness()
    for label, leader in enumerate(topics.leaders):
        to_the_others = weights[:, topics.labels == label].sum(axis=1) - weights[:, leader]
        weights[:, leader] += ALPHA * np.exp(1 / (1 + topics.candidates[leader].ranges[0][0])) * to_the_others
    scores = np.zeros(len(analysis.candidates))
    scores[topics.members] = pagerank(weights)
    return relative(scores)
