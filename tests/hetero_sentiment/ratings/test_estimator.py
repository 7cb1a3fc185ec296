import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_checks as checks

from hetero_sentiment import DataError, RatingClassifier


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


@pytest.mark.parametrize(
    "check",
    [
        checks.check_no_attributes_set_in_init,
        checks.check_parameters_default_constructible,
        checks.check_get_params_invariance,
        checks.check_set_params,
        checks.check_estimator_repr,
        checks.check_estimator_cloneable,
        checks.check_valid_tag_types,
        checks.check_mixin_order,
        checks.check_estimators_unfitted,
    ],
)
def test_scikit_learns_own_checks(check):
    """Those that apply: the others fit on arrays of numbers, and ours takes texts."""
    check("RatingClassifier", RatingClassifier())
    checks.check_estimator(RatingClassifier(), on_skip=None)


def test_an_ordered_categorical_keeps_its_order(small, reviews):
    order = ["grim", "dull", "fair", "nice", "ace"]
    labels = pd.Series(pd.Categorical.from_codes(reviews["rating"] - 1, order, ordered=True))
    assert small.fit(reviews["text"], labels).classes_.tolist() == order
    shares = small.predict_proba(["Superb battery, excellent screen. I love it.", "Awful screen. Avoid it."])
    assert (shares @ range(5))[0] > (shares @ range(5))[1] + 1


def test_half_stars_in_a_column_of_texts(small, reviews, caplog):
    texts, stars = reviews[["text"]].to_numpy(), reviews[["rating"]].to_numpy() / 2
    assert small.fit(texts, stars).score(texts, stars) == (small.predict(texts) == stars[:, 0]).mean() > 0.3
    assert "column" not in caplog.text


def test_a_renamed_column_is_refused(small, reviews):
    small.fit(reviews[["user", "product", "text"]], reviews["rating"])
    with pytest.raises(DataError, match='lacks the column "user"'):
        small.predict(reviews[["user", "product", "text"]].rename(columns={"user": "who_"}))
