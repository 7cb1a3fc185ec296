"""The one reader: any source as chunks of rows, with their cells by role. `table.py` gathers them."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from hetero_sentiment.reviews.attributes import cell_column
from hetero_sentiment.reviews.cells import DateReader, text_cells
from hetero_sentiment.reviews.columns import Wanted, expected_names, find_columns
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.skipped import Skipped
from hetero_sentiment.reviews.sources import Source, iter_parts, source_name
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress, silent
from hsent_core.tables import Request, flatten
from hsent_core.tables.columns import Columns, named

TEXT_ONLY: Wanted = {"text": ""}
UNRATED: Wanted = {"user": None, "product": None, "text": "", "date": None}
_ROWS_READ = 50_000  # Many, so that columns and the order of dates are judged on many.


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of one file. The frames share an index: each row's place in that file."""

    file: str
    first: int
    """The number of the first row, counted from 1 through the whole source."""
    given: pd.DataFrame
    flat: pd.DataFrame
    """As given, but with nested objects spread over dotted columns."""
    columns: Columns
    cells: pd.DataFrame
    """Clean text for each wanted role, "" if missing."""

    def __len__(self) -> int:
        return len(self.given)

    def text_cells(self) -> pd.DataFrame:
        """Not cleaned, so that offsets into them are offsets into the user's cells."""
        return self.flat.reindex(columns=self.columns["text"])

    def others(self) -> pd.DataFrame:
        return self.given.drop(columns=self.columns["text"], errors="ignore")


def read_chunks(
    source: Source,
    options: ReadOptions,
    wanted: Wanted,
    conventions: Conventions,
    skipped: Skipped,
    progress: Progress = silent,
) -> Iterator[Chunk]:
    """Rows that are malformed in their file go to `skipped`. Columns are chosen on each file's first rows."""
    expect, first = expected_names(options, conventions), 1
    request = Request(
        source_name(source), expect, options.encoding, _ROWS_READ, skipped.bad_row, options.sheets
    )
    for part in iter_parts(source, request, progress):
        columns = None
        for frame in part.frames:
            flat = flatten(frame)
            columns = columns or _columns(flat, part.name, wanted, options, conventions)
            roles = [*wanted, *map(cell_column, conventions.attributes)]
            cells = text_cells(flat, columns, roles, placeholders=conventions.placeholders)
            yield Chunk(
                part.name,
                first,
                frame,
                flat,
                columns,
                cells.assign(split=part.split) if part.split else cells,
            )
            first += len(frame)


def _columns(
    flat: pd.DataFrame, source: str, wanted: Wanted, options: ReadOptions, conventions: Conventions
) -> Columns:
    columns = find_columns(flat, source, wanted, options, conventions)
    for name in conventions.attributes:
        if found := named(list(flat.columns), [name])[:1]:
            if role := next((role for role in ("rating", "split") if columns.get(role) == found), None):
                raise UsageError(f'"{name}" is the {role} of {source}, so it cannot be an attribute too.')
            columns[cell_column(name)] = found
    return columns


def stream(
    source: Source, options: ReadOptions, wanted: Wanted, conventions: Conventions, *, rows: int
) -> Iterator[Chunk]:
    """Every row, at most `rows` at a time, with any `date` as days since 1970."""
    skipped, dates, done = Skipped(options.skip_bad_rows), DateReader(options.date_order), 0
    for chunk in read_chunks(source, options, wanted, conventions, skipped):
        skipped.check(done := done + len(chunk))
        skipped.report(chunk.file)
        if "date" in wanted:
            chunk.cells["date"] = dates(chunk.cells["date"], chunk.file)
        for start in range(0, len(chunk), rows):
            given, flat, cells = (
                part.iloc[start : start + rows] for part in (chunk.given, chunk.flat, chunk.cells)
            )
            yield Chunk(chunk.file, chunk.first + start, given, flat, chunk.columns, cells)
    if not done:
        raise DataError(f"{source_name(source)} has no rows. It needs at least one below the header.")
