"""A user's cells as the review table's: clean ids and text, and dates as days."""

import logging
import time
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    return pd.DataFrame(cells, index=frame.index, dtype=object)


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

    def __call__(self, column: pd.Series, source: str) -> NDArray[np.float64]:
        """Days since 1970, or NaN."""
        cells, locate = column.tolist(), locator(column, source)
        self._order = self._order or infer_order(cells, locate)
        days, latest = parse_dates(cells, self._order), time.time() / 86_400 + 366
        for cell, day in zip(cells, days.tolist(), strict=True):
            if cell and not day <= latest and not self._warned:
                self._warned = True
                future = "is read as a date in the future. Write 2024-01-31"
                fault = future if day > latest else "is no date. Such rows are kept, without a date"
                log.warning('%s: "%.40s" %s.', locate(cell), cell, fault)
        return days
