"""Rows of cells, from a CSV file or a sheet: finding their header and making frames of them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import Any

import pandas as pd

from hsent_core.errors import DataError
from hsent_core.tables.cells import cell_text, count_expected
from hsent_core.tables.request import MAX_FRAME_CHARS, Request

HEAD_ROWS = 50
_MAX_FRAME_CELLS = 2**21

Row = tuple[int, list[Any]]
"""A row's number in its file, and its cells."""

log = logging.getLogger(__name__)


def is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell is None


def find_header(head: Sequence[Row], expect: Iterable[str]) -> int:
    """The first row with the most expected names, then with the shape of the rows below it."""
    filled = [sum(not is_blank(cell) for cell in cells) for _, cells in head]

    def merit(position: int) -> tuple[int, bool]:
        cells, below = head[position][1], head[position + 1 :]
        is_title = filled[position] == 1 and len(cells) > 1 and not is_blank(cells[0])
        fits = sum(len(row) == len(cells) for _, row in below) > 0.8 * len(below)
        return count_expected(cells, expect), fits and not is_title

    return max(range(len(head)), key=merit)


def grid_frames(rows: Iterable[Row], request: Request, unit: str) -> Iterator[pd.DataFrame]:
    """Frames of the rows below the header. `unit` is what the rows' numbers count."""
    rows = (row for row in rows if not all(map(is_blank, row[1])))
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise DataError(f"{request.name} is empty. It needs a header and at least one row.")
    top = find_header(head, request.expect)
    if top:
        log.info(
            "%s: the header is on %s %d; what is above it is left out.", request.name, unit, head[top][0]
        )
    names = column_names(head[top][1], [cells for _, cells in head[top + 1 :]])
    request.check_width(len(names))
    if "\0" in "".join(names):
        raise DataError(f"{request.name} is not a table. If it is text, name its encoding with --encoding.")
    header, below = head[top][1], head[top + 1 :]
    if extra := _subheaders([cells for _, cells in below]):
        places = " and ".join(str(number) for number, _ in below[:extra])
        log.warning("%s: left out %s %s, as more of the header.", request.name, unit, places)
    # Files that were joined end to end repeat their header.
    body = (row for row in chain(below[extra:], rows) if row[1] != header or len(names) == 1)
    yield from frames(_fitted(body, len(names), request, unit), names, request, unit)


def _subheaders(rows: list[list[Any]]) -> int:
    """How many first rows are more header, as a survey's questions are: words above numbers and dates."""

    def is_figure(cell: Any) -> bool:
        return cell_text(cell).lstrip()[:1].isdigit()

    body = [[cell for cell in column if not is_blank(cell)] for column in zip(*rows[2:], strict=False)]
    typed = [place for place, cells in enumerate(body) if len(cells) > 1 and all(map(is_figure, cells))]

    def is_subheader(row: list[Any]) -> bool:
        if "Open-Ended Response" in row:  # SurveyMonkey's, which leaves the other columns empty.
            return True
        labels = {cell_text(cell) for place, cell in enumerate(row) if place in typed}
        return len(labels) == len(typed) > 1 and all(
            len(label) > 4 and not is_figure(label) for label in labels
        )

    return len(list(takewhile(is_subheader, rows[:2])))


def column_names(header: list[Any], below: list[list[Any]]) -> list[str]:
    names = [cell_text(cell).strip() for cell in header]
    while not names[-1] and all(is_blank(cell) for row in below for cell in row[len(names) - 1 : len(names)]):
        names.pop()
    unique: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"column {position}"
        unique[f"{name} [{position}]" if name in unique else name] = None
    return list(unique)


def _fitted(rows: Iterable[Row], width: int, request: Request, unit: str) -> Iterator[Row]:
    fragment, text_first = None, False
    for number, cells in rows:
        if len(cells) > width and not all(map(is_blank, cells[width:])):
            request.reject(
                f"{unit} {number}",
                "too many cells",
                f"the row has {len(cells)} cells and the header {width}. "
                "Put quotes around a cell that holds the separator.",
            )
            continue
        if fragment and len(cells) == width and not (text_first or len(cell_text(cells[0]).split()) > 3):
            advice = "the row is short of cells. If a text runs over several lines, put quotes around it."
            request.reject(f"{unit} {fragment}", "a broken row", advice)
        # A short row is one without its last, empty cells, or a footer, or the rest of an unquoted text.
        wordy = len(cell_text(cells[0]).split()) > 3
        text_first |= wordy and len(cells) == width
        fragment = (fragment or number) if len(cells) < width - 1 and wordy else None
        yield number, cells[:width] + [""] * (width - len(cells))


def frames(rows: Iterable[Row], names: list[str], request: Request, unit: str) -> Iterator[pd.DataFrame]:
    """Frames of bounded size; one empty frame if there is no row, so that the columns are known."""

    def frame() -> pd.DataFrame:
        index = pd.Index(list(batch), name=unit, dtype="int64")
        # Objects, or pandas would turn a column of integers with one gap into floats.
        return pd.DataFrame(list(batch.values()), index=index, columns=names, dtype=object)

    most_rows = min(request.rows, _MAX_FRAME_CELLS // max(len(names), 1))
    batch: dict[int, list[Any]] = {}
    chars = 0
    for number, cells in rows:
        if len(batch) >= most_rows or chars >= MAX_FRAME_CHARS:
            yield frame()
            batch, chars = {}, 0
        batch[number] = cells
        chars += sum(len(cell) for cell in cells if isinstance(cell, str))
    yield frame()
