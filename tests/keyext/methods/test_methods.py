import itertools
import math

import networkx
import numpy as np
import pytest
from transformers import AutoModel, AutoTokenizer

from hsent_core.encoder import Encoder, Window
from keyext import KeyphraseExtractor
from keyext.methods import (
    METHODS,
    graphs,
    hguke,
    jointgl,
    keygames,
    mderank,
    multipartiterank,
    occurrences,
    sifrank,
    textrank,
    tfidf,
    topicrank,
    unsupervised,
)
from keyext.methods.frequencies import idf, word_probabilities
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
        floor = 0 if method == "hguke-clipped" else -math.inf
        score = (
            relevance * math.exp(math.exp(1 / (i + 1))) * sum(max(p - 0.9 * delta, floor) for p in pairs[i])
        )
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


def random_vectors(analysis):
    vectors = np.random.default_rng(0).normal(1, 2, (len(analysis.words.kinds) + 1, 6)).astype(np.float32)
    return vectors[1:], [Window(analysis.words.offsets, vectors[1:], vectors[0])]


def cosine(a, b):
    return a @ b / math.hypot(*a) / math.hypot(*b)


def shares(scores):
    lifted = np.array(scores) - min(*scores, 0)
    return pytest.approx(lifted / lifted.max(), abs=1e-4)


def test_jointgl_matches_its_equations_written_as_loops():
    analysis = analyse("The old dog saw a cat, and the cat saw a bird and a fish.")
    vectors, windows = random_vectors(analysis)
    h = [vectors[start:end].max(0) for start, end in [(1, 3), (5, 6), (9, 10), (12, 13), (15, 16)]]
    threshold, boundary = 0.1 * max(a @ b for a in h for b in h), [0, 1, 2, 2.4, 1.2]
    scores = []
    for i in range(5):
        edges = ((max(h[i] @ h[j] - threshold, 0), boundary[i] < boundary[j]) for j in range(5) if j != i)
        salience = sum(edge if nearer else 0.9 * edge for edge, nearer in edges)
        scores.append(salience / sum(abs(h[i] - windows[0].first)) * math.exp(1 / (i + 1)))
    assert jointgl.score(analysis, windows) == shares([scores[0], max(scores[1:3]), *scores[3:]])


def test_sifrank_weighs_words_by_rarity_and_averages_occurrences():
    analysis = analyse("The new zebra is a method, and a method.")
    vectors, windows = random_vectors(analysis)
    p = word_probabilities(["new", "zebra", "method"])
    assert 0 < p[1] < 1e-4 < 1e-3 < p[2] < 1e-2
    new, zebra, method, again = (2.7e-4 / (2.7e-4 + p[[0, 1, 2, 2]]))[:, None] * vectors[[1, 2, 5, 9]]
    document = new + zebra + method + again
    expected = [cosine(new + zebra, document), (cosine(method, document) + cosine(again, document)) / 2]
    assert sifrank.score(analysis, windows) == shares(expected)


def test_mderank_matches_masking_the_text_by_hand(tiny_encoder):
    tokenizer, model = AutoTokenizer.from_pretrained(tiny_encoder), AutoModel.from_pretrained(tiny_encoder)
    text = "A pump is a pump, and a heat pump warms the aardvarks."

    def vector(text):
        return model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].amax(0).detach().numpy()

    masked = (
        text.replace(p, " [MASK]" * len(tokenizer.tokenize(p))) for p in ("pump", "heat pump", "aardvarks")
    )
    expected = np.array([1 - cosine(vector(text), vector(other)) for other in masked])
    found = mderank.score(analyse(text), (), Encoder(tiny_encoder, device="cpu", precision="float32"))
    assert found == pytest.approx(expected / expected.max(), abs=1e-3)


def test_keygames_matches_replicator_dynamics_written_as_loops():
    w, c = np.array([[1, 0.8, 0.3], [0.8, 1, 0.1], [0.3, 0.1, 1]]), np.array([0.9, 0.55, 0.2])
    mixes, total = np.full((3, 2), 0.5), np.zeros(3)
    for _ in range(50):
        payoffs = np.zeros((3, 2))
        for i, j in itertools.permutations(range(3), 2):
            game = [
                [c[j] * w[i, j] + c[i] * (1 - c[j]), c[i] * c[j] + (1 - w[i, j]) * (1 - c[j])],
                [c[j] * (1 - w[i, j]) + (1 - c[i]) * (1 - c[j]), (1 - c[i]) * c[j] + w[i, j] * (1 - c[j])],
            ]
            payoffs[i] += game @ mixes[j]
        mixes = mixes * payoffs / (mixes * payoffs).sum(1, keepdims=True)
        total += mixes[:, 0]
    assert keygames.play(w, c) == pytest.approx(total)


def test_a_book_compares_each_phrase_with_a_sample_of_the_others(monkeypatch):
    phrases = np.random.default_rng(0).normal(1, 1, (600, 8)).astype(np.float32)
    exact = hguke.cross_phrase_relevance(phrases, "clipped")
    monkeypatch.setattr(occurrences, "_MOST_COMPARED", 200)
    assert np.corrcoef(exact, hguke.cross_phrase_relevance(phrases, "clipped"))[0, 1] > 0.95
