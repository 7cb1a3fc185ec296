"""A user's cells as the review table's: clean ids and text, and dates as days."""

import logging
import time
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from hetero_sentiment.data.columns import Columns
from hetero_sentiment.data.dates import infer_order, parse_dates
from hsent_core.tables import cell_text

log = logging.getLogger(__name__)


def clean_text(value: Any) -> str:
    """The same text, whichever line ends and Unicode form it was saved with."""
    text = cell_text(value)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).encode(errors="replace").decode()  # No lone surrogates.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()


def text_cells(frame: pd.DataFrame, columns: Columns, roles: Iterable[str]) -> pd.DataFrame:
    """A column of text for each role, empty where the table has none."""
    cells = {
        role: list(map(clean_text, frame[columns[role]].tolist())) if role in columns else [""] * len(frame)
        for role in roles
    }
    return pd.DataFrame(cells, index=frame.index, dtype=str)


def place(index: pd.Index, position: int) -> str:
    """Where a row is, such as "line 412"."""
    return f"{index.name if index.name in ('line', 'record') else 'row'} {index[position]}"


def locator(cells: pd.Series, source: str) -> Callable[[str], str]:
    """A function that says where a value first occurs."""
    return lambda cell: f"{source}, {place(cells.index, int((cells == cell).argmax()))}"


class DateReader:
    """Reads a source's dates piece by piece, and remembers their order once a piece has shown it."""

    def __init__(self, order: str | None) -> None:
        self._order = order
        self._warned = False

    def __call__(self, cells: pd.Series, source: str) -> pd.Series:
        if not any(cells.tolist()):
            return pd.Series(float("nan"), index=cells.index)
        locate = locator(cells, source)
        self._order = self._order or infer_order(cells, locate)
        days = parse_dates(cells, self._order)
        unread = cells[days.isna() & (cells != "")]
        if len(unread) and not self._warned:
            self._warned = True
            first = unread.iloc[0]
            log.warning('%s: "%.40s" is no date. Such rows are kept, without a date.', locate(first), first)
        future = cells[days > time.time() / 86_400 + 366]
        if len(future) and not self._warned:
            self._warned = True
            first = future.iloc[0]
            log.warning(
                '%s: "%.40s" is read as a date in the future. Write 2024-01-31.', locate(first), first
            )
        return days
