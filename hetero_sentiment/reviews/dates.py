"""Dates in their usual spellings, as days since 1970."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hsent_core.errors import DataError

# 31/01/2024, 1-31-24, 31.01.2024 and Amazon's "01 31, 2014", each perhaps with a time.
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)(?:[-/.] ?|,? )(\d{4}|\d\d)((?:[ ,T].*)?)")
_NUMBER = r"\d+(?:\.\d*)?(?:[eE]\+?\d\d?)?"
_HAS_YEAR = re.compile(r"\d{4}|^\d\d?[- ][A-Za-z]{3,9}[- ]\d\d$")
_DAY, _WORD = r"\d\d?(?:\.|st|nd|rd|th|er|º)?", r"[^\W\d_]{3,}\.?"
_IN_WORDS = (
    re.compile(  # "Reviewed in Canada on March 14, 2024", "Stayed in March 2024", "4 de abril de 2024"
        rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
        rf"|(?:{_DAY} (?:of |de )?{_WORD}|{_WORD}(?: {_DAY})?),? (?:de )?\d{{4}})\b"
    )
)
_LANGUAGES = ["en", "de", "es", "fr", "it", "nl", "pt"]
_EXCEL_1970 = 25_569
_MAX_CHARS = 64


def infer_order(cells: Sequence[str], place: Callable[[str], str]) -> str | None:
    """Whether dates such as 01/02/2024 are day-first or month-first, going by those that can be only one."""
    proof: dict[str, str] = {}
    doubtful = None
    for cell in dict.fromkeys(cells):
        if match := _YEAR_LAST.fullmatch(cell) or _YEAR_LAST.fullmatch(_among_words(cell)):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                proof.setdefault("day-first" if first > 12 else "month-first", cell)
            elif first != second and max(first, second) <= 12:
                doubtful = doubtful or cell
    if len(proof) == 1 or doubtful is None:
        return next(iter(proof), None)
    if not proof and re.search(r"\d\.\d+\.\d", doubtful):  # Nobody puts the month first with dots.
        return "day-first"
    raise DataError(
        f'{place(doubtful)}: the date "{doubtful}" could be day-first or month-first. '
        "Pass --date-order day-first or --date-order month-first."
    )


def parse_dates(cells: Sequence[str], order: str | None) -> NDArray[np.float64]:
    """Days since 1970 in UTC; NaN for a cell that is empty or no date."""
    days = {cell: _days(_year_first(" ".join(cell.split()), order)) for cell in set(cells)}
    phrases = {
        cell: _year_first(_among_words(" ".join(cell.split())), order)
        for cell, day in days.items()
        if day != day
    }
    days |= {cell: _days(_in_figures(phrase)) for cell, phrase in phrases.items()}
    return np.array([days[cell] for cell in cells], float)


def _among_words(cell: str) -> str:
    """The one date in a short sentence, or the first of two if the sentence opens with "Reviewed"."""
    found = _IN_WORDS.findall(cell) if len(cell) <= 2 * _MAX_CHARS else []
    return found[0] if len(found) == 1 or (found and cell.lower().startswith("review")) else ""


@lru_cache(2**14)
def _in_figures(phrase: str) -> str:
    if not re.search(_WORD, phrase):
        return phrase
    import dateparser

    settings: Any = {
        "REQUIRE_PARTS": ["month", "year"],
        "PREFER_DAY_OF_MONTH": "first",
        "PARSERS": ["absolute-time"],
    }
    return str(dateparser.parse(phrase, languages=_LANGUAGES, settings=settings) or "")


def _days(text: str) -> float:
    if re.fullmatch(_NUMBER, text):
        # A number's size tells a spreadsheet's serial day from Unix seconds, or their thousandths and so on.
        if 10_000 <= (number := float(text)) <= 100_000:
            return number - _EXCEL_1970
        for seconds in (number // per_second for per_second in (1, 1e3, 1e6, 1e9)):
            if 1e8 <= seconds <= 1e10:
                return seconds / 86_400
        if not re.fullmatch(r"\d{4}(\d{4})?", text):  # But 2024 and 20240131 are dates.
            return np.nan
    elif not _HAS_YEAR.search(text):  # pandas would complete it from today's date.
        return np.nan
    try:
        with warnings.catch_warnings(action="ignore"):  # Of time zones that it does not know.
            stamp = pd.Timestamp(text)
    except (ValueError, OverflowError):
        return np.nan
    return stamp.timestamp() // 1 / 86_400 if 1800 <= stamp.year <= 2200 else np.nan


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
