import math

import numpy as np
import pytest

from hetero_sentiment import DataError
from hetero_sentiment.ratings.evaluation.metrics import BUCKETS, degree_buckets, scores


def test_scores_worked_by_hand():
    probabilities = np.array([[0.7, 0.2, 0.1], [0.1, 0.4, 0.5], [0.0, 0.3, 0.7]])
    assert scores(probabilities, np.array([1, 2, 4]), np.array([1, 2, 4])) == pytest.approx(
        {
            "n": 3,
            "accuracy": 2 / 3,
            "rmse": math.sqrt(4 / 3),
            "rmse_expected": math.sqrt((0.5**2 + 0.9**2 + 0.6**2) / 3),
            "mae": 2 / 3,
            "nll": -math.log(0.7 * 0.4 * 0.7) / 3,
            "ece": (2 * 0.3 + 0.5) / 3,
        }
    )


def test_degrees_fall_into_their_buckets():
    names = np.array(list(BUCKETS))[degree_buckets(np.array([0, 1, 2, 3, 10, 11, 50, 51, 9999]))]
    assert names.tolist() == ["0", "1-2", "1-2", "3-5", "6-10", "11-20", "21-50", "51+", "51+"]


def test_evaluate_agrees_with_predict_and_with_training(model, reviews):
    test = reviews[reviews["split"] == "test"]
    predicted, result = model.predict(test), model.evaluate(reviews)
    assert result["n"] == 60
    assert result["accuracy"] == (predicted["predicted"] == test["rating"]).mean()
    assert result["rmse_expected"] == pytest.approx(
        ((predicted["expected"] - test["rating"]) ** 2).mean() ** 0.5
    )
    assert result["nll"] == pytest.approx(model.metrics["test"]["nll"])
    commonest = reviews[reviews["split"] == "train"]["rating"].mode()[0]
    assert result["majority"]["accuracy"] == (test["rating"] == commonest).mean()
    degrees = test["user"].map(reviews[reviews["split"] == "train"]["user"].value_counts()).fillna(0)
    assert result["by_user_degree"][3]["n"] == degrees.between(6, 10).sum()
    assert result["by_product_degree"][0] == {"bucket": "0", "n": 0, "accuracy": None, "rmse": None}


def test_training_rows_are_never_scored_as_test(model, reviews):
    unsplit = reviews.drop(columns="split").sample(frac=1, random_state=0)
    assert model.evaluate(unsplit)["nll"] == pytest.approx(model.metrics["test"]["nll"])
    assert model.evaluate(reviews.assign(split="test"))["n"] == 60
    assert model.evaluate(unsplit, split="dev")["nll"] == pytest.approx(model.metrics["dev"]["nll"])
    with pytest.raises(DataError, match="no test reviews"):
        model.evaluate(reviews[reviews["split"] == "train"].drop(columns="split"))
