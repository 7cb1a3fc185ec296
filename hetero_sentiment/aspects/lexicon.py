"""What each word is worth in rating points, learnt from the ratings of the training reviews."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from hetero_sentiment.aspects.vocabulary import tokens

FITS = [f"fit{number}" for number in range(12)]
"""The lexicon is fitted this often, on reviews reweighted at random. The spread is its uncertainty."""

_MAX_REVIEWS, _MAX_WORDS = 200_000, 30_000
_PENALTY = 8.0
_SHORT = 20  # In a review much longer than this many tokens, each word counts for less.
_NEGATIONS = {"not", "no", "never", "without", "hardly", "barely", "cannot", "nothing", "dont", "doesnt"}
_NEGATED, _NEGATION_REACH = -0.5, 3  # "not great" is bad, but less so than "great" is good.

Floats = NDArray[np.float64]


def emphases(words: Sequence[str]) -> list[float]:
    """What each token's worth is multiplied by in this review."""
    plain, negated, found = (_SHORT / (_SHORT + len(words))) ** 0.5, 0, []
    for word in words:
        if not word[0].isalnum() or word in ("but", "only"):
            negated = 0
        found.append(plain * _NEGATED if negated > 0 else plain)
        negated = _NEGATION_REACH if word in _NEGATIONS or word.endswith("'t") else negated - 1
    return found


def fit_lexicon(train: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row for each word and a column for each of `FITS`.

    It is a ridge regression of ratings on words and products. Both sides are first taken relative to the
    reviewer's own average, so a word gets no credit for being a kind reviewer's favourite.
    """
    train = train.iloc[:_MAX_REVIEWS]
    reviews_with = Counter(word for text in train["text"] for word in dict.fromkeys(tokens(text)))
    known = [word for word, count in reviews_with.most_common(_MAX_WORDS) if count > 1 and word != "\n"]
    counts = _counts(train["text"], known)
    length = sparse.csr_array(counts.sum(1)[:, None])  # Or every word would get credit for a long review.
    features = sparse.hstack([counts, length, _one_hot(train["product"])], format="csr")
    users, ratings = _one_hot(train["user"]), train["rating"].to_numpy(float)
    rng = np.random.default_rng(seed)
    fits = [_ridge(features, ratings, users, rng.exponential(size=len(train))) for _ in FITS]
    return pd.DataFrame(np.array(fits, np.float32).T[: len(known)], pd.Index(known, dtype=str), FITS)


def _ridge(features: sparse.csr_array, ratings: Floats, users: sparse.csr_array, weights: Floats) -> Floats:
    # One review says nothing of a user's leniency, and fifty say all there is to know.
    trust = (1 - users.sum(0) ** -2.0) / (users.T @ weights)

    def relative(values: Floats) -> Floats:
        return values - users @ (trust * (users.T @ (weights * values)))

    intercept = relative(np.ones(len(ratings)))

    def weighted(values: Floats) -> Floats:
        values = relative(values)
        return weights * (values - intercept * (weights @ values) / (weights @ intercept))

    size = (features.shape[1],) * 2
    normal = LinearOperator(size, lambda worth: features.T @ weighted(features @ worth) + _PENALTY * worth)
    diagonal = sparse.diags_array(1 / (features.power(2).T @ weights + _PENALTY))
    return cg(normal, features.T @ weighted(ratings), rtol=1e-3, maxiter=200, M=diagonal)[0]


def _counts(texts: pd.Series, known: list[str]) -> sparse.csr_array:
    column, runs = {word: number for number, word in enumerate(known)}, []
    for start in range(0, len(texts), step := 5000):
        split = [tokens(text) for text in texts.iloc[start : start + step]]
        columns = np.array([column.get(word, len(known)) for words in split for word in words], np.int32)
        values = np.array([emphasis for words in split for emphasis in emphases(words)])
        run = sparse.csr_array(
            (values, columns, np.cumsum([0, *map(len, split)])), (len(split), len(known) + 1)
        )
        run.sum_duplicates()
        runs.append(run[:, :-1])
    return sparse.vstack(runs, format="csr")


def _one_hot(ids: pd.Series) -> sparse.csr_array:
    """A review without an id has no 1."""
    numbers, distinct = pd.factorize(ids.where(ids != ""))
    rows = np.flatnonzero(numbers >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, numbers[rows])), (len(ids), len(distinct)))
