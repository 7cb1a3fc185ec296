"""Dates in their usual spellings, as days since 1970."""

import re
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from hsent_core.errors import DataError

# 31/01/2024, 1-31-24, 31.01.2024 and Amazon's "01 31, 2014", each perhaps with a time.
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)(?:[-/.] ?|,? )(\d{4}|\d\d)((?:[ ,T].*)?)")
_NUMBER = r"\d+(?:\.\d*)?(?:[eE]\+?\d\d?)?"
_EXCEL_1970 = 25_569
_MAX_CHARS = 64


def infer_order(cells: pd.Series, place: Callable[[str], str]) -> str | None:
    """Whether dates such as 01/02/2024 are day-first or month-first, going by those that can be only one."""
    proof: dict[str, str] = {}
    doubtful = None
    for cell in cells.unique():
        if match := _YEAR_LAST.fullmatch(cell):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                proof.setdefault("day-first" if first > 12 else "month-first", cell)
            elif first != second and max(first, second) <= 12:
                doubtful = doubtful or cell
    if len(proof) == 1 or doubtful is None:
        return next(iter(proof), None)
    if not proof and re.match(r"\d+\.", doubtful):  # Nobody puts the month first with dots.
        return "day-first"
    raise DataError(
        f'{place(doubtful)}: the date "{doubtful}" could be day-first or month-first. '
        "Pass --date-order day-first or --date-order month-first."
    )


def parse_dates(cells: pd.Series, order: str | None) -> pd.Series:
    """Days since 1970 in UTC; NaN for a cell that is empty or no date."""
    codes, distinct = pd.factorize(cells)
    spelled = pd.Series([_year_first(cell, order) for cell in distinct], dtype=object)
    is_number = spelled.str.fullmatch(_NUMBER).astype(bool)
    days = _from_numbers(spelled.where(is_number).astype(float))
    # Years and 20240131 are numbers too, so they are tried as dates next. dateutil would complete
    # a cell without a year from today's date, so it gets none of those.
    has_year = spelled.str.contains(r"\d{4}|^\d\d?[- ][A-Za-z]{3,9}[- ]\d\d$").astype(bool)
    for spelling, eligible in (("ISO8601", has_year), ("mixed", has_year & ~is_number)):
        if (left := days.isna() & eligible).any():
            with warnings.catch_warnings(action="ignore"):  # Of time zones that it does not know.
                stamps = pd.to_datetime(spelled[left], format=spelling, errors="coerce", utc=True)
            days[left] = stamps.dt.tz_localize(None).to_numpy("datetime64[s]").view("int64") / 86_400
            days[stamps.index[~stamps.dt.year.between(1800, 2200)]] = np.nan
    return pd.Series(days.to_numpy()[codes], index=cells.index)


def _year_first(cell: str, order: str | None) -> str:
    match = _YEAR_LAST.fullmatch(cell)
    if not match:
        return cell if len(cell) <= _MAX_CHARS else ""
    day, month, year = int(match[1]), int(match[3]), int(match[4])
    if month > 12 or (order == "month-first" and day <= 12):
        day, month = month, day
    if len(match[4]) == 2:
        year += 1900 if year >= 69 else 2000
    return f"{year}-{month:02}-{day:02} {match[5].lstrip(' ,T')[:_MAX_CHARS]}".strip() if month <= 12 else ""


def _from_numbers(numbers: pd.Series) -> pd.Series:
    """A number's size tells a spreadsheet's serial day from Unix seconds, or their thousandths and so on."""
    days = (numbers - _EXCEL_1970).where(numbers.between(10_000, 100_000))
    for per_second in (1, 1e3, 1e6, 1e9):
        seconds = np.floor(numbers / per_second)
        days = days.fillna((seconds / 86_400).where(seconds.between(1e8, 1e10)))
    return days
