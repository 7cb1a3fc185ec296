"""The strongest simple baseline: a ridge regression on TF-IDF 1-2-grams and one-hot users and products."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import OneHotEncoder

from hetero_sentiment.reviews.scale import Floats, Scale

_PENALTIES = (1.0, 2.0, 4.0)
_ID_WEIGHTS = (0.3, 0.6, 1.0)


def ridge_probabilities(table: pd.DataFrame, scale: Scale, *, edge_share: float) -> Floats:
    """For the test split. Dev chooses the two settings, and turns the regression's guess into classes."""
    train, dev, test = ((table["split"] == name).to_numpy() for name in ("train", "dev", "test"))
    ratings, pairs = table["rating"].to_numpy(float), table[["user", "product"]]
    tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(table["text"][train])
    words = tfidf.transform(table["text"])
    kept = ~train | (np.random.default_rng(0).random(len(table)) < edge_share)
    ids = OneHotEncoder(handle_unknown="ignore").fit(pairs[train]).transform(pairs).multiply(kept[:, None])

    def guesses(penalty: float, id_weight: float) -> Floats:
        features = sparse.hstack([words, id_weight * ids], format="csr")
        return Ridge(penalty).fit(features[train], ratings[train]).predict(features)

    tried = [guesses(penalty, weight) for penalty in _PENALTIES for weight in _ID_WEIGHTS]
    guess = scale.standard(min(tried, key=lambda guess: np.mean((guess - ratings)[dev] ** 2)))[:, None]
    classes = LogisticRegression(C=10, max_iter=1000).fit(guess[dev], scale.classes(ratings[dev]))
    probabilities = np.full((test.sum(), len(scale)), 1e-4)  # For a class that dev lacks.
    probabilities[:, classes.classes_] = classes.predict_proba(guess[test])
    return probabilities / probabilities.sum(1, keepdims=True)
