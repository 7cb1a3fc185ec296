import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.analysis.report import charts
from hetero_sentiment.ratings.report import quality, standouts
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.progress import silent

RATINGS = np.array([1.0, 2.0, 3.0])
PROBABILITIES = np.array([[0.9, 0.1, 0], [0.9, 0, 0.1], [0.2, 0.5, 0.3]])


def test_confusion_has_every_class_and_a_rating_off_the_scale():
    counts = quality.confusion(PROBABILITIES, np.array([1.0, 3.0, 4.0]), RATINGS)
    assert counts.to_numpy().tolist() == [[1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_reliability():
    bins = quality.reliability(PROBABILITIES, np.array([1.0, 3.0, 2.0]), RATINGS)
    assert bins.to_numpy().tolist() == [[0.5, 1, 1], [0.9, 0.5, 2]]


def test_baselines_read_training_ratings_only(model, reviews):
    train, row = reviews.query("split == 'train'"), load_reviews(reviews.iloc[9:10]).table
    same = train["rating"] == row["rating"][0]
    for side, found in quality.usual_ratings(model._predictor, row).items():
        own = train[side] == row[side][0]
        assert found["nll"] == pytest.approx(
            -np.log(((own & same).sum() + 5 * same.mean()) / (own.sum() + 5))
        )


def test_text_alone_is_the_prediction_without_ids(model, reviews):
    rows = load_reviews(reviews.query("split == 'test'")).table
    (anonymous,) = model._predictor.variants(rows, [("user", "product")], silent)
    assert anonymous == pytest.approx(
        model._predictor.probabilities(rows.assign(user="", product="")), abs=1e-6
    )


def test_harshness_allows_for_the_product_and_for_few_reviews():
    rows = [(f"u{n}", product, rating) for n in range(30) for product, rating in (("good", 5), ("bad", 2))]
    rows += (
        [("unlucky", "bad", 2)] * 20 + [("harsh", "good", 3)] * 20 + [("once", "good", 1), ("", "good", 1)]
    )
    leanings = standouts.leanings(pd.DataFrame(rows, columns=["user", "product", "rating"]))
    assert standouts.extremes(leanings["user"])[1]["id"].tolist()[:2] == ["harsh", "once"]
    assert [table["id"].tolist() for table in standouts.extremes(leanings["product"])] == [["good"], ["bad"]]
    assert "" not in leanings["user"].index


def test_contradictions_need_a_text():
    rows = pd.DataFrame({"rating": [5, 1, 1], "text": ["fine", "love it", ""]})
    assert standouts.contradictions(rows, np.array([4, 4.5, 5]))["text"].tolist() == ["love it", "fine"]


@given(st.floats(0, 300), st.floats(0, 300))
def test_ticks_span_the_values(low, extent):
    ticks = charts.ticks(low, low + extent, least_step=0.01)
    assert 2 <= len(ticks) <= 10
    assert ticks[0] <= low + 1e-9 and low + extent <= ticks[-1] + 1e-9
