"""Ratings that stand apart from their scale: codes for "not rated", and slips of the hand."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.scale import Floats
from hsent_core.errors import DataError

_TOPS = (5, 10, 100)
_CODES = (77, 88, 97, 98, 99, 999, 9999)
_STRAY_SHARE, _FAR_SHARE, _ENOUGH = 0.01, 0.1, 10


def refuse_strays(ratings: pd.Series, known: Collection[float], locate: Callable[[float], str]) -> None:
    """One such value would move every mean. Those in `known`, a model's own scale, are ratings."""
    if strays := [value for value in _strays(ratings.dropna().to_numpy()) if value not in known][:5]:
        rest = ratings[~ratings.isin(strays)]
        flags = " ".join(f"--unrated {rating_label(value)}" for value in strays)
        raise DataError(
            f"{locate(strays[0])}: the rating {rating_label(strays[0])} stands apart from the others, "
            f"which run from {rating_label(rest.min())} to {rating_label(rest.max())}. "
            f"If it means no rating, pass {flags}. If it is a rating, pass --unrated none."
        )


def _strays(ratings: Floats) -> list[float]:
    found: list[float] = []
    for top in _TOPS:
        rest, above = ratings[ratings <= top], ratings[ratings > top]
        if len(above) and len(set(rest)) > 1 and rest.max() >= 0.6 * top:
            share, enough = len(above) / len(ratings), len(ratings) >= _ENOUGH
            codes = np.isin(above, _CODES + (9,) * (enough and top == 5)).all()
            if (
                codes
                or share <= _STRAY_SHARE
                or (enough and above.min() >= 1.8 * top and share <= _FAR_SHARE)
            ):
                found, ratings = np.unique(above).tolist(), rest
                break
    values = np.unique(ratings)
    negative, positive = values[values < 0], values[values > 0]
    if len(positive) > 1 and positive[-1] >= 3:
        if len(negative) == 1 or (negative <= -2 * positive[-1]).any():
            found += negative[(negative <= -2 * positive[-1]) | (len(negative) == 1)].tolist()
        if (
            0 in values and 4 < positive[-1] <= 5 and len(negative) < 2
        ):  # Beside 1 to 4, or to 10, it is a rating.
            found.append(0.0)
    return found
