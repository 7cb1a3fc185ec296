"""Bougouin, Boudin and Daille (2013), TopicRank: PageRank over topics, each named by its first phrase."""

import numpy as np
from scipy import sparse

from keyext.methods.graphs import Topics, pagerank
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis


def score(analysis: Analysis, windows: Windows) -> Scores:
    topics = Topics(analysis)
    count = len(topics.labels)
    belongs = sparse.csr_array((np.ones(count), (topics.labels, np.arange(count))))
    scores = np.zeros(len(analysis.candidates))
    scores[topics.members[topics.leaders]] = pagerank(belongs @ topics.closeness() @ belongs.T)
    return relative(scores)
