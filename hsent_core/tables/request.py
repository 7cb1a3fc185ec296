"""What every reader is told, and the limits that they all keep."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from hsent_core.errors import DataError

DEFAULT_ROWS = 10_000
MAX_COLUMNS = 16_384
MAX_ROW_CHARS = 2**24
MAX_FRAME_CHARS = 2**25


class BadRow(DataError):
    """One row cannot be read, though the rest of its file may be sound."""

    def __init__(self, message: str, reason: str = "", place: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.place = place


def refuse(row: BadRow) -> None:
    raise row


@dataclass(frozen=True)
class Request:
    """How to read one file. `name` is for messages, and its extension hints at the format."""

    name: str
    expect: Collection[str] = ()
    encoding: str | None = None
    rows: int = DEFAULT_ROWS
    on_bad_row: Callable[[BadRow], None] = refuse
    sheets: Collection[str] = ()

    def reject(self, place: str, reason: str, advice: str) -> None:
        """Hand a bad row to `on_bad_row`. If that returns, the reader passes over the row."""
        self.on_bad_row(BadRow(f"{self.name}, {place}: {advice}", reason, place))

    def check_width(self, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise DataError(f"{self.name} has more than the limit of {MAX_COLUMNS:,} columns. Drop some.")
