"""What a complaint costs: its association with the rating, other things equal."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

FEWEST_COMPLAINTS = 10
MOST_REVIEWS = 50_000
"""A fit takes so many, evenly spread."""
COSTS = ["cost", "low", "high", "p"]

_REVIEWS_FOR_EACH_TERM = 5
_LEAST_FREEDOM = 5
_ROUNDS = 100


def returning(ids: pd.Series) -> NDArray[np.int64]:
    """A code from 1 for each id that comes back, and 0 for all the rest."""
    return pd.factorize(ids.where(ids.duplicated(keep=False) & (ids != "")))[0] + 1


def costs(hits: sparse.csr_array, reviews: pd.DataFrame, ratings: pd.Series) -> pd.DataFrame:
    """For the columns of `hits` that have one: the `cost` in points against no mention, its 95% interval,
    `low` to `high`, and its `p`.

    A least-squares fit, with a review's `length`, and a fixed effect for each `user` and `product` that
    comes back. An error is the larger of the usual one and the robust HC2, and its degrees of freedom are
    Satterthwaite's, which count only the complaints that the fixed effects leave to learn from.
    """
    rows = np.flatnonzero(ratings.notna())
    rows = rows[:: len(rows) // (MOST_REVIEWS + 1) + 1]
    reviews, hits = reviews.iloc[rows], hits[rows] > 0
    groups = [pd.factorize(returning(reviews[side]))[0] for side in ("user", "product")]
    levels = sum(codes.max(initial=0) for codes in groups) + 1
    counts = pd.Series(hits.sum(0), dtype=int)
    most = max(0, int(len(rows) - levels) // _REVIEWS_FOR_EACH_TERM)
    kept = counts[counts >= FEWEST_COMPLAINTS].nlargest(most).index.to_numpy()
    if not len(kept) or ratings.iloc[rows].nunique() < 2:
        return pd.DataFrame(columns=COSTS, dtype=float)
    lengths = np.log1p(reviews["length"].to_numpy(float))
    values = _within(np.column_stack([hits[:, kept].toarray(), lengths, ratings.iloc[rows]]), groups)
    terms, outcome = values[:, :-1], values[:, -1]
    gram = terms.T @ terms
    explained = gram[-1, :-1] @ np.linalg.pinv(gram[:-1, :-1], 1e-8, hermitian=True) @ gram[-1, :-1]
    if explained >= 0.8 * gram[-1, -1]:  # The mentions are all that makes a review long.
        terms, gram = terms[:, :-1], gram[:-1, :-1]
    inverse = np.linalg.pinv(gram, 1e-8, hermitian=True)
    weights = terms @ inverse
    effects = outcome @ weights
    squares, residual_freedom = (outcome - terms @ effects) ** 2, len(rows) - terms.shape[1] - levels
    leverage = np.einsum("ij,ij->i", weights, terms) + sum(1 / np.bincount(codes)[codes] for codes in groups)
    weights **= 2
    usual = weights.sum(0) * squares.sum() / residual_freedom
    errors = np.sqrt(np.maximum(usual, (squares / (1 - leverage).clip(0.05)) @ weights)).clip(1e-12)
    effective = weights.sum(0) ** 2 / np.einsum("ij,ij->j", weights, weights).clip(1e-300)
    freedom = np.minimum(effective - 1, residual_freedom).clip(1)
    margins = special.stdtrit(freedom, 0.975) * errors
    p_values = 2 * special.stdtr(freedom, -np.abs(effects) / errors)
    # Not known if two themes always come together, or if all complaints are one author's only reviews.
    known = np.isclose(np.diag(inverse @ gram), 1) & (freedom >= _LEAST_FREEDOM) & (np.diag(gram) > 1)
    table = pd.DataFrame(
        np.column_stack([-effects, -effects - margins, margins - effects, p_values]), columns=COSTS
    )
    return table[: len(kept)].set_axis(kept)[known[: len(kept)]].sort_index()


def _within(values: np.ndarray, groups: list[NDArray[np.intp]]) -> np.ndarray:
    """Taking out each group's means in turn converges to the fixed-effects fit."""
    members = [sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) for codes in groups]
    for _ in range(_ROUNDS):
        largest = 0.0
        for codes, member in zip(groups, members, strict=True):
            means = member @ values / np.bincount(codes)[:, None]
            values -= means[codes]
            largest = max(largest, np.abs(means).max())
        if largest < 1e-5:
            break
    return values


def promoter_points(ratings: pd.Series) -> pd.Series:
    """100 for a promoter (9 or 10), 0 for a passive and -100 for a detractor. Their mean is the NPS."""
    return 100.0 * ((ratings >= 9).astype(int) - (ratings < 7)).where(ratings.notna())
