"""Choosing the rows to analyse, and the columns to compare by."""

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.cells import clean_text
from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hetero_sentiment.reviews.table import Reviews
from hsent_core.errors import DataError, UsageError
from hsent_core.tables.columns import named


def column(reviews: Reviews, name: str, flag: str) -> tuple[str, pd.Series]:
    """A column's name as the source spells it, and its cells as text."""
    columns = list(reviews.others.columns)
    if not (found := [column for column in columns if str(column) == name] or named(columns, [name])):
        listed = ", ".join(f'"{column!s:.40}"' for column in columns[:20]) or "none"
        raise DataError(f'{reviews.name} has no column "{name}" ({flag}). Beside the text, it has {listed}.')
    return str(found[0]), reviews.others[found[0]].astype(object).map(clean_text).astype(str)


def narrowed(
    reviews: Reviews, where: list[tuple[str, str]], since: str | None, until: str | None
) -> pd.Index:
    """The rows that pass. Values for one column are alternatives, in any case; both dates are included."""
    passes, days = pd.Series(True, reviews.table.index), reviews.table["date"]
    columns = [(*column(reviews, name, "--where"), clean_text(value).casefold()) for name, value in where]
    for name, cells, value in columns:
        if not (cells.str.casefold() == value).any():
            listed = ", ".join(f'"{cell:.40}"' for cell in cells.value_counts().index[:8])
            raise DataError(
                f'No row of {reviews.name} has "{value}" as its {name}. The commonest are {listed}.'
            )
        passes &= cells.str.casefold().isin([wanted for other, _, wanted in columns if other == name])
    if (since or until) and days.isna().all():
        raise DataError(
            f"{reviews.name} has no dates for --since or --until. Name their column with --date-col."
        )
    if since:
        passes &= days >= _day(since, "--since")
    if until:
        passes &= days < _day(until, "--until", end=True)
    if not passes.any():
        raise DataError(f"No review of {reviews.name} is left. Widen --where, --since or --until.")
    return passes.index[passes]


def _day(text: str, flag: str, *, end: bool = False) -> float:
    """The start of the day, month or year that `text` names, or its `end`."""
    try:
        day = parse_dates([text], infer_order([text], str))[0]
    except DataError:
        day = np.nan
    if np.isnan(day):
        raise UsageError(f'{flag} is "{text}". Write a date as 2024-01-31, 2024-01 or 2024.')
    unit = {4: "Y", 7: "M"}.get(len(text), "D")
    period = np.datetime64(int(np.floor(day)), "D").astype(f"datetime64[{unit}]") + int(end)
    return float(period.astype("datetime64[D]").astype(int))
