"""Wan and Xiao (2008), SingleRank: TextRank with a wider window, and edges weighted by their counts."""

from keyext.methods.graphs import WordGraph, pagerank
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis


def score(analysis: Analysis, windows: Windows) -> Scores:
    graph = WordGraph(analysis.words, window=10)
    return relative(graph.phrase_sums(pagerank(graph.weights), analysis.candidates))
