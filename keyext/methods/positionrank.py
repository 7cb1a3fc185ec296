"""Florescu and Caragea (2017), PositionRank: SingleRank, restarting at a word by its Σ 1/position."""

import numpy as np

from keyext.methods.graphs import WordGraph, pagerank
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis


def score(analysis: Analysis, windows: Windows) -> Scores:
    graph = WordGraph(analysis.words, window=10)
    restart = np.full(graph.weights.shape[0], 1e-12)
    np.add.at(restart, graph.nodes, 1 / (graph.places + 1))
    return relative(graph.phrase_sums(pagerank(graph.weights, restart), analysis.candidates))
