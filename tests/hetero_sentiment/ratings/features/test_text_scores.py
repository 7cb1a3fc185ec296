import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import Ridge as SklearnRidge

from hetero_sentiment.ratings.features.ngrams import Ngrams, count_ngrams
from hetero_sentiment.ratings.features.ridge import Ridge
from hetero_sentiment.ratings.inference.calibration import Calibration
from hetero_sentiment.reviews.scale import Scale


def test_words_stems_and_pairs_are_counted_within_a_text():
    ((_, counts),) = count_ngrams(["Tasty tastes!", "", "tasty"])
    # tasty, tastes, !; the stems tast (twice) and !; two pairs.
    assert sorted(counts[[0]].data) == [1, 1, 1, 1, 1, 1, 2]
    assert counts.sum(1).tolist() == [8, 0, 2]


def test_only_ngrams_of_two_training_texts_have_weight():
    ngrams = Ngrams.fit(count_ngrams(["good beer", "good wine", "bad cider"]))
    weights = ngrams.weights(count_ngrams(["GOOD", "beer", "goodness", "\ud83d"]))
    assert np.diff(weights.indptr).tolist() == [2, 0, 1, 0]


def test_out_of_fold_scores_are_those_of_a_ridge_that_never_saw_the_fold():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 5)).astype(np.float32)
    ratings = features @ np.arange(5) + random.normal(size=80)
    ratings = (ratings - ratings.mean()) / ratings.std()
    ids = np.arange(80)
    _, scores = Ridge.fit(features, ratings, ids, ids, ids=False)
    centred, held = features - features.mean(0), np.arange(80) % 8 == 3
    expected = SklearnRidge(2.0, fit_intercept=False).fit(centred[~held], ratings[~held])
    np.testing.assert_allclose(scores[held, 1], expected.predict(centred[held]), atol=0.03)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_blocks_of_rows_give_the_verdict_of_a_ridge_that_also_has_the_ids(kind):
    random = np.random.default_rng(0)
    users, products = np.arange(400) // 40, np.arange(400) % 40
    features = (random.normal(size=(400, 5)) + users[:, None] / 3).astype(np.float32)
    ratings = features @ np.arange(5) - 4 * users + random.normal(size=400)
    ratings = (ratings - ratings.mean()) / ratings.std()
    _, scores = Ridge.fit([kind(features[:150]), kind(features[150:])], ratings, users, products, ids=True)
    centred, held = features - features.mean(0), np.arange(400) % 8 == 3
    design = np.column_stack([centred, np.eye(10)[users] * 0.5**0.5, np.eye(40)[products] * 0.5**0.5])
    expected = SklearnRidge(2.0, fit_intercept=False).fit(design[~held], ratings[~held])
    np.testing.assert_allclose(scores[held, 0], centred[held] @ expected.coef_[:5], atol=0.1)
    assert np.abs(scores[held, 0] - scores[held, 1]).max() > 1


def test_common_ngrams_outlast_a_full_tally(monkeypatch):
    monkeypatch.setattr("hetero_sentiment.ratings.features.ngrams._MAX_TALLIED", 20)
    counts = [count_ngrams([f"good {run}x{text}" for text in range(10)])[0] for run in range(5)]
    ngrams = Ngrams.fit(counts)
    assert len(ngrams.keys) == 2  # The word "good", and its stem.
    np.testing.assert_allclose(ngrams.idf, np.log(50 / 51) + 1)


def test_calibration_cools_overconfident_logits():
    random = np.random.default_rng(0)
    logits = random.normal(size=(5000, 4))
    classes = np.array([random.choice(4, p=row) for row in softmax(logits, axis=1)])
    calibration = Calibration.fit(2 * logits, classes, Scale(np.arange(4.0), np.full(4, 0.25)))
    assert calibration.sharpness == pytest.approx(0.5, abs=0.03)
    np.testing.assert_allclose(calibration(2 * logits), softmax(logits, axis=1), atol=0.04)
