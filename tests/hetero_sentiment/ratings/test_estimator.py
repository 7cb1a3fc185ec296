import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

from hetero_sentiment import RatingClassifier


@pytest.fixture
def small(tiny_encoder):
    return RatingClassifier(encoder=tiny_encoder, epochs=2, device="cpu")


def test_cross_validation_beats_the_commonest_rating_and_ignores_a_rating_in_x(small, reviews):
    scores = cross_val_score(small, reviews[["user", "product", "text"]], reviews["rating"], cv=2)
    assert scores.min() > reviews["rating"].value_counts(normalize=True).max() + 0.05
    assert (
        cross_val_score(small, reviews.drop(columns="date"), reviews["rating"], cv=2).tolist()
        == scores.tolist()
    )


def test_a_search_over_texts_with_named_classes_survives_a_pickle(small, reviews):
    labels = np.where(reviews["rating"] > 3, "good", "bad")
    search = GridSearchCV(small, {"epochs": [1, 2]}, cv=2, scoring="neg_log_loss").fit(
        list(reviews["text"]), labels
    )
    texts = ["Superb battery, excellent screen. I love it.", "Awful screen, terrible keyboard. Avoid it."]
    restored = pickle.loads(pickle.dumps(search))
    assert restored.predict(texts).tolist() == ["good", "bad"]
    np.testing.assert_allclose(restored.predict_proba(texts), search.predict_proba(texts), atol=1e-6)
