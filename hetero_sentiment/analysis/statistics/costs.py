"""What a complaint costs: its association with the rating, other things equal."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

FEWEST_COMPLAINTS = 10
_REVIEWS_FOR_EACH_TERM = 5
_ROUNDS = 50


def returning(ids: pd.Series) -> NDArray[np.int64]:
    """A code from 1 for each id that comes back, and 0 for all the rest."""
    return pd.factorize(ids.where(ids.duplicated(keep=False) & (ids != "")))[0] + 1


def complaint_costs(said: pd.DataFrame, ratings: pd.Series, groups: list[NDArray[np.int64]]) -> pd.DataFrame:
    """By theme: the `cost` in points of a complaint against no mention, and its 95% interval, `low`
    to `high`.

    A least-squares fit of `ratings` on `said`, which has booleans for each (theme, polarity), with a fixed
    effect for each code of `groups`. The errors are robust to unequal variance (HC1).
    """
    rated = ratings.notna().to_numpy()
    groups = [pd.factorize(codes[rated])[0] for codes in groups]
    levels = sum(codes.max(initial=0) for codes in groups) + 1
    counts = said[rated].sum()
    kept = (
        counts[counts >= FEWEST_COMPLAINTS]
        .nlargest(max(0, int(rated.sum() - levels) // _REVIEWS_FOR_EACH_TERM))
        .index
    )
    found = pd.DataFrame(columns=["cost", "low", "high"], dtype=float)
    if not len(kept) or ratings.nunique() < 2:
        return found
    values = np.column_stack([said.loc[rated, kept], ratings[rated]]).astype(float)
    values -= values.mean(0)
    for _ in range(_ROUNDS):  # Taking out each group's means in turn converges to the fixed-effects fit.
        before = values[:, -1].copy()
        for codes in groups:
            values -= pd.DataFrame(values).groupby(codes).transform("mean").to_numpy()
        if np.abs(values[:, -1] - before).max() < 1e-6:
            break
    terms, outcome = values[:, :-1], values[:, -1]
    gram = terms.T @ terms
    inverse = np.linalg.pinv(gram, hermitian=True, rcond=1e-8)
    effects, freedom = inverse @ terms.T @ outcome, len(outcome) - len(kept) - levels
    influence = (terms @ inverse) * (outcome - terms @ effects)[:, None]
    margins = stats.t.ppf(0.975, freedom) * np.sqrt((influence**2).sum(0) * len(outcome) / freedom)
    separable = np.isclose(np.diag(inverse @ gram), 1)  # Not so if two themes always come together.
    for (theme, polarity), effect, margin, known in zip(kept, effects, margins, separable, strict=True):
        if polarity == "negative" and known:
            found.loc[theme] = [-effect, -effect - margin, -effect + margin]
    return found.sort_index()


def promoter_points(ratings: pd.Series) -> pd.Series:
    """100 for a promoter (9 or 10), 0 for a passive and -100 for a detractor (0 to 6). Their mean
    is the NPS."""
    return 100.0 * ((ratings >= 9).astype(int) - (ratings < 7)).where(ratings.notna())
