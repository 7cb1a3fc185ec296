import math

import networkx
import numpy as np
import pytest

from hsent_core.encoder import Window
from keyext import KeyphraseExtractor
from keyext.rankers import METHODS, graphs, hguke, multipartiterank, textrank, tfidf, topicrank, unsupervised
from keyext.rankers.frequencies import idf
from keyext.text.candidates import CandidateFinder


def analyse(text, title=None):
    return next(CandidateFinder().analyse([{"text": text, "title": title}]))


@pytest.mark.parametrize("method", [name for name in METHODS if name.startswith("hguke")])
def test_hguke_matches_the_papers_equations_written_as_loops(method):
    analysis = analyse("The old dog saw a cat, and the cat saw a bird.", "On dogs")
    vectors = np.random.default_rng(0).normal(1, 1, (len(analysis.words.kinds), 6)).astype(np.float32)
    offsets = analysis.words.offsets
    windows = [Window(offsets[:1], vectors[:1]), Window(offsets[1:], vectors[1:])]

    places = [("dog", 1, 2), ("old dog", 4, 6), ("cat", 8, 9), ("cat", 12, 13), ("bird", 15, 16)]
    h = [vectors[start:end].max(0) for _, start, end in places]
    highlight = {"hguke-document": vectors.mean(0), "hguke-max": vectors[:3].max(0)}.get(
        method, vectors[:3].mean(0)
    )
    pairs = [[h[i] @ h[j] for j in range(5) if j != i] for i in range(5)]
    expected = {}
    for i, (key, _, _) in enumerate(places):
        relevance = {
            "hguke-euclidean": 1 / math.dist(h[i], highlight),
            "hguke-cosine": h[i] @ highlight / math.hypot(*h[i]) / math.hypot(*highlight),
        }.get(method, 1 / sum(abs(h[i] - highlight)))
        delta = np.mean(pairs if method == "hguke-global" else pairs[i])
        score = relevance * math.exp(math.exp(1 / (i + 1))) * sum(p - 0.9 * delta for p in pairs[i])
        expected[key] = max(expected.get(key, -math.inf), score)
    wanted = np.array(list(expected.values()))
    wanted -= min(wanted.min(), 0)

    assert [c.key for c in analysis.candidates] == list(expected)
    assert unsupervised(method, None).score(analysis, windows) == pytest.approx(
        wanted / wanted.max(), abs=1e-4
    )


def test_position_weights_are_a_softmax():
    assert hguke.position_weights(2) == pytest.approx([0.7445, 0.2555], abs=1e-4)


def test_pagerank_agrees_with_networkx():
    weights = np.array([[0, 2, 1, 0], [1, 0, 0, 0], [0, 3, 0, 1], [0, 0, 0, 0]], dtype=float)
    restart = np.array([4.0, 1, 1, 2])
    graph = networkx.from_numpy_array(weights, create_using=networkx.DiGraph)
    expected = networkx.pagerank(graph, personalization=dict(enumerate(restart)), tol=1e-10, max_iter=500)
    assert graphs.pagerank(weights, restart) == pytest.approx(list(expected.values()), abs=1e-6)


def test_textrank_sums_the_ranks_of_a_star():
    analysis = analyse("We sell red wine, white wine and dry wine, but no beer.")
    hub, leaf, alone = 1 + 3 * 0.85, 1 + 0.85 / 3, 1 - 0.85**2  # Solved by hand, up to a common factor.
    assert textrank.score(analysis, ()) == pytest.approx([1, 1, 1, alone / (hub + leaf)])


def test_tfidf_weighs_counts_by_rarity():
    common, rare = idf(["method", "zebra"])
    assert 0 < common < 2 < rare
    scores = tfidf.score(analyse("The method is a method for a zebra."), ())
    assert scores == pytest.approx([2 * common / rare, 1])


def test_topic_methods_favour_the_first_phrase_of_a_topic():
    analysis = analyse("We sell red wine with cheese, and white wine with fish.")
    assert [c.key for c in analysis.candidates] == ["red wine", "chees", "white wine", "fish"]
    red, cheese, white, fish = topicrank.score(analysis, ())
    assert (red, white) == (1, 0) and cheese > 0 < fish
    red, _, white, _ = multipartiterank.score(analysis, ())
    assert red > white > 0


@pytest.mark.parametrize("method", METHODS[1:])
def test_every_method_ranks_an_article_and_survives_odd_texts(method, article, tiny_encoder):
    texts = [article, "", "cats", "Go away!", "A cat, a cat.", "Cats and dogs"]
    found = list(KeyphraseExtractor(method, encoder=tiny_encoder).rank_many(texts))
    assert any("heat pump" in phrase.text for phrase in found[0][:5])
    assert [len(phrases) for phrases in found] == [15, 0, 1, 0, 1, 2]
    for phrases in filter(None, found):
        scores = [phrase.score for phrase in phrases]
        assert scores == sorted(scores, reverse=True) and scores[0] == 1 and scores[-1] >= 0
