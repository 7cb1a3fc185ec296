"""A user's cells as the review table's: clean ids and text, and dates as days."""

import logging
import re
import time
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.reviews.attributes import cell_column
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hsent_core.errors import DataError
from hsent_core.tables import cell_text
from hsent_core.tables.columns import Columns

_SHOP = "amazon|kindle|google|tripadvisor|trustpilot|facebook|flipkart|walmart|etsy|ebay|yelp"
_PLACEHOLDER = re.compile(
    rf"[\[(<]?(an? )?(anon|anonym(ous|e|o)?|anónimo|unknown|deleted|n/a|cliente?( d['’]| de| da)? ?({_SHOP})"
    rf"|(({_SHOP}|anonymous|verified|deleted|unknown|guest|valued)[ _-]?)?"
    r"(customer|user|guest|buyer|shopper|purchaser|member|reviewer|kunde))[\])>.]?",
    re.IGNORECASE,
)

log = logging.getLogger(__name__)


def clean_text(value: Any) -> str:
    """The same text, whichever line ends and Unicode form it was saved with."""
    text = cell_text(value)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).encode(errors="replace").decode()  # No lone surrogates.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()


def text_cells(
    frame: pd.DataFrame, columns: Columns, roles: Iterable[str], *, placeholders: bool
) -> pd.DataFrame:
    """A column of text for each role, empty where the table has none. Several columns are joined by lines.

    With `placeholders`, a user such as "Amazon Customer" is no user.
    """
    cells = {}
    for role in roles:
        parts = [
            list(map(clean_text, frame[name].tolist())) for name in columns.get(role, ()) if name in frame
        ]
        joined = (
            parts[0]
            if len(parts) == 1
            else ["\n".join(filter(None, row)) for row in zip(*parts, strict=True)]
        )
        cells[role] = joined or [""] * len(frame)
    if placeholders and "user" in cells:
        cells["user"] = _without_placeholders(cells["user"])
    return pd.DataFrame(cells, index=frame.index, dtype=object)


def from_records(records: Sequence[Mapping[str, Any]], conventions: Conventions) -> pd.DataFrame:
    """Reviews to predict, from records with a `user`, `product`, `text`, `date` and any attributes.

    They are read as a table's rows would be, without the milliseconds that finding its columns takes.
    """
    cells = {
        role: [clean_text(one.get(role)) for one in records] for role in ("user", "product", "text", "date")
    }
    cells |= {
        cell_column(name): [clean_text(one.get(name)) for one in records] for name in conventions.attributes
    }
    if conventions.placeholders:
        cells["user"] = _without_placeholders(cells["user"])
    days = DateReader(None)(pd.Series(cells.pop("date"), dtype=object), "the reviews")
    columns = {role: pd.Series(column, dtype=object) for role, column in cells.items()}
    return pd.DataFrame(columns | {"date": days}, copy=False)


def _without_placeholders(users: list[str]) -> list[str]:
    nobody = set(filter(_PLACEHOLDER.fullmatch, set(users)))
    return ["" if user in nobody else user for user in users]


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
        self.unread = 0

    def __call__(self, column: pd.Series, source: str) -> NDArray[np.float64]:
        """Days since 1970, or NaN."""
        cells, locate = column.tolist(), locator(column, source)
        self._order = self._order or infer_order(cells, locate)
        days, latest = parse_dates(cells, self._order), time.time() / 86_400 + 366
        ahead = [
            cell
            for cell, day in zip(cells, days, strict=True)
            if day > latest and not re.search(r"\d{4}", cell)
        ]
        if 5 * len(ahead) > np.isfinite(days).sum():  # Most likely the year comes first.
            raise DataError(
                f'{locate(ahead[0])}: "{ahead[0]:.40}" would be a date in the future. Write 2024-01-31.'
            )
        unread = [cell for cell, day in zip(cells, days, strict=True) if cell and np.isnan(day)]
        if unread and not self.unread:
            log.warning(
                '%s: "%.40s" is no date. Such rows are kept, without a date.', locate(unread[0]), unread[0]
            )
        self.unread += len(unread)
        return days
