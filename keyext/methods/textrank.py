"""Mihalcea and Tarau (2004), "TextRank: Bringing Order into Texts": PageRank over adjacent words."""

from keyext.methods.graphs import WordGraph, pagerank
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis


def score(analysis: Analysis, windows: Windows) -> Scores:
    graph = WordGraph(analysis.words, window=2)
    return relative(graph.phrase_sums(pagerank(graph.weights.sign()), analysis.candidates))
