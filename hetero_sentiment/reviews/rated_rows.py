"""Which rows of a table are rated reviews, and not totals, unrated or unreadable."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.reviews.cells import place
from hetero_sentiment.reviews.ratings import Rating, is_unrated, read_ratings
from hetero_sentiment.reviews.skipped import Skipped
from hetero_sentiment.reviews.splits import SPLIT_NAMES
from hsent_core.tables import Request

_TOTAL = r"(?i)(grand total|subtotal|totals?|sum|average|mean):?"


def rated_rows(
    cells: pd.DataFrame, order: Sequence[str], unrated: Sequence[str], source: str, skipped: Skipped
) -> pd.DataFrame:
    """The rows that have a rating and, if any row has a split, a known split. `skipped` gets the rest."""
    spellings = cells["rating"].unique()
    ratings = read_ratings(spellings, order)[0]
    blank = cells["rating"].isin([cell for cell in spellings if is_unrated(cell, unrated)]).to_numpy()
    unreadable = ~cells["rating"].isin(list(ratings)).to_numpy()
    total = _totals(cells, ratings)
    splits = cells["split"].str.lower().map(SPLIT_NAMES)
    unsplit = splits.isna().to_numpy() & (cells["split"] != "").any()
    request = Request(source, on_bad_row=skipped.bad_row)
    left_out = total | blank | unreadable | unsplit
    worded = 2 * (unreadable & ~blank).sum() > (~blank).sum() or bool(order)
    remedy = (
        "List the answers, worst first, with --rating-order, name those that are no rating with --unrated, "
        "or check --rating-col"
        if worded
        else "Fix the cell"
    )
    for row in np.flatnonzero(left_out).tolist():
        where = place(cells.index, row)
        if total[row] or blank[row]:
            skipped.add("no rating" if blank[row] else "a total, not a review", where)
        elif unreadable[row]:
            advice = f'the rating "{cells["rating"].iloc[row]:.40}" is not a number. {remedy}.'
            request.reject(where, "rating is not a number", advice)
        else:
            advice = f'the split "{cells["split"].iloc[row]:.40}" is not train, dev or test. Fix the cell.'
            request.reject(where, "unknown split", advice)
    return cells.assign(split=splits.fillna("").astype(str).to_numpy())[~left_out]


def _totals(cells: pd.DataFrame, ratings: dict[str, Rating]) -> NDArray[np.bool_]:
    """Rows with nothing but a number and the word "Total", and a last row with a number that no other has."""
    if cells.empty:
        return np.zeros(0, bool)
    worded = {
        role: cells[role].str.fullmatch(_TOTAL).to_numpy(bool) for role in ("user", "product", "date", "text")
    }
    empty = {role: (cells[role] == "").to_numpy(bool) for role in worded}
    bare = np.all([worded[role] | empty[role] for role in worded], axis=0)
    total = bare & (worded["user"] | worded["product"] | worded["date"])
    values = cells["rating"].map({cell: rating.value for cell, rating in ratings.items()}).astype(float)
    last, others = values.iloc[-1], values.iloc[:-1]
    if bare[-1] and len(others) > 1 and not (others == last).any():
        sums_up = last == others.sum() or (last % 1 > 0 and abs(last - others.mean()) <= 0.05)
        total[-1] |= sums_up or not (empty["user"][:-1].any() or empty["product"][:-1].any())
    return total
