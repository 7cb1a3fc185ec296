"""From mentions to what is praised and blamed."""

import difflib
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from hetero_sentiment.ratings.aspects.opinions import EXAMPLES, Opinions, quotable
from hetero_sentiment.reviews.cells import clean_text
from hsent_core.errors import DataError, UsageError

_PHANTOM_MENTIONS = 3  # Neutral ones, which shrink the effect of an aspect with few real ones.
_DECIMALS = 4
_IDS_TO_SUGGEST_FROM = 20_000


def aspect_effects(
    opinions: Opinions | None, ids: dict[str, pd.Index], *, product: str | None, user: str | None, top: int
) -> pd.DataFrame:
    """What `RatingModel.aspects` returns."""
    if product is not None and user is not None:
        raise UsageError("Aspects are listed for a product or for a user. Pass one of the two.")
    if top < 1:
        raise UsageError(f"top is {top}. It must be 1 or more.")
    if opinions is None:
        raise DataError("This model has no aspects. Train one that has: hsent train --data FILE --aspects")
    asked = {"product": product, "user": user}
    chosen = {side: clean_text(name) for side, name in asked.items() if name is not None}
    mentions = opinions.mentions(**chosen)
    for side, name in chosen.items():
        if not name or (mentions.empty and name not in ids[side]):
            known = [known for known in ids[side] if not known.startswith("\0")]
            near = difflib.get_close_matches(name, known[:_IDS_TO_SUGGEST_FROM], 1)
            remedy = f'Did you mean "{near[0]}"?' if near else "Add its reviews with hsent update."
            raise DataError(f'The model has no training review of the {side} "{name}". {remedy}')
    return strongest(mentions, opinions, top)


def strongest(mentions: pd.DataFrame, opinions: Opinions, top: int) -> pd.DataFrame:
    """The `top` best-attested effects, praise and blame in turn, from most praised to most blamed."""
    table = _effects(mentions, opinions)
    table = table.iloc[np.argsort(-table["effect"].abs() * np.sqrt(table["mentions"]), kind="stable")]
    turn = table.groupby(table["effect"] > 0).cumcount()
    doubtful = table["effect"].abs() <= table["margin"]
    table = table.iloc[np.lexsort((turn, doubtful))[:top]].sort_values("effect", ascending=False)
    said = mentions.groupby("aspect")
    rows = [
        [
            aspect,
            count,
            _rounded(effect),
            [_rounded(effect - margin), _rounded(effect + margin)],
            _examples(said.get_group(aspect), effect),
        ]
        for aspect, count, effect, margin in table.itertuples()
    ]
    return pd.DataFrame(rows, columns=["aspect", "mentions", "effect", "interval", "examples"])


def _effects(mentions: pd.DataFrame, opinions: Opinions) -> pd.DataFrame:
    """For each aspect, its mean worth, and a 95% margin that allows for who happened to write."""
    groups = mentions.groupby("aspect")
    count = groups.size()
    padded = count + _PHANTOM_MENTIONS
    phantoms = _PHANTOM_MENTIONS * opinions.mean_squares[count.index]
    spread = (count * groups["worth"].var(ddof=0) + phantoms) / padded
    variance, freedom = spread / padded, padded - 1
    fits = mentions.filter(regex="^fit")
    if fits.shape[1]:  # A worth that is the mean of several fits is unsure.
        fits = fits.where(fits.notna(), mentions["worth"], axis=0).groupby(mentions["aspect"]).sum()
        variance, freedom = variance + fits.div(padded, axis=0).var(axis=1), fits.shape[1] - 1
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(variance)
    return pd.DataFrame({"mentions": count, "effect": groups["worth"].sum() / padded, "margin": margin})


def _examples(mentions: pd.DataFrame, effect: float) -> list[str]:
    """Of those that the model keeps, the best that lean the way of the effect."""
    quotations = quotable(mentions[np.sign(mentions["worth"]) == np.sign(effect)])["quotation"]
    return quotations[~quotations.str.lower().duplicated()].head(EXAMPLES).tolist()


def _rounded(value: Any) -> float:
    return round(float(value), _DECIMALS)
