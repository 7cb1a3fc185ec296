import numpy as np
import pytest

from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.shallow import first_layers
from keyext.documents import Document
from keyext.ranker import excerpt
from keyext.text.candidates import CandidateFinder
from keyext.text.token_vectors import analyse_and_encode


def test_a_phrases_vector_and_cosines_by_hand():
    tokens = np.array([[2, 0], [0, 5], [0, 1], [3, 0]], dtype=np.float32)
    places = np.array([[(0, 2), (2, 3)], [(0, 0), (0, 0)]])  # The second phrase was not read.
    vectors, columns = excerpt.meaning(tokens, places, highlight=1)
    phrase = [1 / 5**0.5, 2 / 5**0.5]
    assert vectors == pytest.approx(np.array([phrase, [0, 0]]))
    found = dict(columns)
    assert found["cosine_document"] == pytest.approx([3 / 10**0.5, 0])
    assert found["cosine_highlight_z"] == pytest.approx([(phrase[0] - 0.5) / 0.51, 0], abs=1e-6)


def test_a_long_text_is_read_at_its_opening_and_around_what_comes_later():
    text = "The ship sailed on. " * 1000 + "We then found a coral reef. " * 2 + "The ship sailed on. " * 9
    encoder, finder = Encoder(first_layers(DEFAULT_ENCODER, 2)), CandidateFinder("en", "terms")
    ((analysis, opening),) = analyse_and_encode([Document(text)], finder, encoder, 256, excerpt.OPENING)
    _, read = excerpt.read(analysis, opening, encoder)
    tokens = [text[start:end] for window in read.windows for start, end in window.offsets]
    assert len(tokens) < 800 and " ".join(tokens).endswith("then found a coral reef . We then")
    spelt = [[" ".join(tokens[start:end]) for start, end in places if end] for places in read.places]
    assert ["ship"] * 4 in spelt and ["coral reef"] in spelt
