from collections import Counter

import numpy as np
import pandas as pd
import pytest

from hetero_sentiment.aspects.discovery import discover, merge
from hetero_sentiment.aspects.terms import Term
from hsent_core.encoder import Encoder
from hsent_core.progress import silent


@pytest.fixture(scope="module")
def found(tiny_encoder):
    def run(texts, user=None):
        users = [user or f"u{number}" for number in range(len(texts))]
        table = pd.DataFrame({"user": users, "product": "p", "text": texts})
        return discover(table, Encoder(tiny_encoder, device="cpu"), silent).variants

    return run


def test_variants_merge_and_filler_and_the_product_itself_are_left_out(found):
    texts = [
        "The battery is great. It is a nice thing.",
        "The battery is weak, and this cheap phone is a little bit slow.",
        "It has good batteries. This phone is great.",
        "The battery life is poor. My old car is red.",
        "The customer service was rude.",
    ]
    variants = found(texts * 6)
    assert {name: set(group) for name, group in variants.items()} == {
        "battery": {"battery", "batteries", "battery life"},
        "customer service": {"customer service"},
    }


@pytest.mark.parametrize(
    "texts",
    [
        ["It is a real classic."],
        ["I prefer the old Fender."],
        ["I keep it in my big garage.", *["It needs a big garage."] * 5],
    ],
    ids=["verdict", "name", "belonging"],
)
def test_nouns_that_are_no_part_of_the_product_are_left_out(found, texts):
    assert list(found(["The battery is great.", *texts] * 6)) == ["battery"]


def test_one_users_pet_word_is_no_aspect(found):
    assert found(["The battery is great."] * 20, user="ann") == {}


@pytest.mark.parametrize(
    "text", ["", "El juego tiene una mecánica muy buena y los jugadores siempre quieren más."]
)
def test_without_english_text_it_warns(found, caplog, monkeypatch, text):
    monkeypatch.setattr("logging.Logger.callHandlers", lambda _, record: caplog.handler.handle(record))
    assert found([text] * 20) == {}
    assert "Found no aspects" in caplog.text


def test_synonyms_avoid_each_other_and_siblings_do_not():
    reviews = {
        "flavor": range(50),
        "taste": range(50, 90),
        "citrus": range(0, 80, 2),
        "lemon": range(0, 60, 2),
    }
    terms = {name: Term(Counter([name]), set(used)) for name, used in reviews.items()}
    # Each pair has a cosine of 0.7.
    vectors = np.array([[1, 0, 0, 0], [0.7, 0.714, 0, 0], [0, 0, 1, 0], [0, 0, 0.7, 0.714]])
    assert merge(terms, vectors, np.zeros(100, int)).variants == {
        "flavor": ["flavor", "taste"],
        "citrus": ["citrus"],
        "lemon": ["lemon"],
    }
