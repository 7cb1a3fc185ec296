import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hetero_sentiment.ratings.aspects.discovery import discover, merge
from hsent_core.encoder import Encoder


@pytest.fixture(scope="module")
def found(tiny_encoder):
    def run(said, user=None):
        """`said` has one (term, clause) for each review."""
        reviews = pd.DataFrame(
            {"user": [f"u{n}" if user is None else user for n in range(len(said))], "product": "p"}
        )
        mentions = pd.DataFrame(said, columns=["term", "clause"]).reset_index(names="review")
        return discover(mentions, reviews, Encoder(tiny_encoder, device="cpu")).variants

    return run


def test_variants_merge_and_the_product_itself_is_left_out(found):
    said = [
        ("battery", "The battery is great"),
        ("Battery", "Battery is weak"),
        ("batteries", "It has good batteries"),
        ("battery life", "The battery life is poor"),
        ("phone", "This phone is great"),
        ("online customer service", "The online customer service was rude"),
    ]
    assert {name: set(group) for name, group in found(said * 6).items()} == {
        "battery": {"battery", "batteries", "battery life"},
        "customer service": {"customer service"},
    }


def test_an_opinion_without_a_term_adds_a_spelling(found):
    assert found([("wait", "a long wait"), (None, "we waited an hour")] * 3) == {"wait": ["wait", "waited"]}


def test_one_users_pet_word_is_no_aspect_but_anonymous_reviews_count_apart(found):
    said = [("battery", "The battery is great")] * 20
    assert found(said, user="ann") == {}
    assert found(said, user="") == {"battery": ["battery"]}


def test_without_terms_it_warns(found, caplog, monkeypatch):
    monkeypatch.setattr("logging.Logger.callHandlers", lambda _, record: caplog.handler.handle(record))
    assert found([(None, "Never again")] * 20) == {}
    assert "Found no aspects" in caplog.text


def test_synonyms_avoid_each_other_and_siblings_do_not():
    reviews = {
        "flavor": range(50),
        "taste": range(50, 90),
        "citrus": range(0, 80, 2),
        "lemon": range(0, 60, 2),
    }
    used = sparse.csr_array([[float(review in rows) for rows in reviews.values()] for review in range(100)])
    # Each pair has a cosine of 0.7.
    vectors = np.array([[1, 0, 0, 0], [0.7, 0.714, 0, 0], [0, 0, 1, 0], [0, 0, 0.7, 0.714]])
    assert merge({name: [name] for name in reviews}, vectors, used, np.zeros(100, int)).variants == {
        "flavor": ["flavor", "taste"],
        "citrus": ["citrus"],
        "lemon": ["lemon"],
    }
