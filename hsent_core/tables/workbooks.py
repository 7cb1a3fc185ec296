"""Spreadsheets: reading the sheet that holds the table, and writing .xlsx."""

import logging
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from hsent_core.archives import check_unpacked
from hsent_core.errors import DataError, first_line
from hsent_core.tables.cells import cell_text, count_expected, is_missing
from hsent_core.tables.grid import HEAD_ROWS, Row, grid_frames
from hsent_core.tables.request import Request

MAX_SHEET_CELLS = 50_000_000
_EXCEL_ROWS, _EXCEL_CHARS, _EXCEL_DIGITS = 1_048_576, 32_767, 15

log = logging.getLogger(__name__)


def workbook_frames(stream: IO[bytes], request: Request) -> Iterator[pd.DataFrame]:
    """The first visible sheet with the most expected column names."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def merit(name: str) -> tuple[int, bool]:
        head = list(islice(_rows(book.get_sheet_by_name(name)), HEAD_ROWS))
        return max((count_expected(cells, request.expect) for _, cells in head), default=0), bool(head)

    try:
        _check_size(stream, request.name)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        if not names:
            raise DataError(f"{request.name} has no visible sheet. Unhide the one with the table.")
        merits = {name: merit(name) for name in names} if len(names) > 1 else {names[0]: (0, True)}
        best = max(merits, key=merits.__getitem__)
        alike = min(merits[best], (2, True))
        if others := ", ".join(f'"{name}"' for name in names if name != best and merits[name] >= alike):
            log.warning('%s: only the sheet "%s" is read, not %s.', request.name, best, others)
        sheet = book.get_sheet_by_name(best)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(
            f"Cannot read {request.name} as a workbook ({first_line(error)}). Save it again, or as CSV."
        ) from error
    return grid_frames(_rows(sheet), request, "row")


def _check_size(stream: IO[bytes], name: str) -> None:
    """calamine holds a sheet's whole rectangle in memory, so one stray cell far away can exhaust it."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        check_unpacked(name, sum(entry.file_size for entry in archive.infolist()), len(archive.infolist()))
        for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(part) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3}\d{1,9})"', sheet.read(4096))
            if corner and math.prod(n + 1 for n in xl_cell_to_rowcol(corner[1].decode())) > MAX_SHEET_CELLS:
                raise DataError(
                    f"A sheet of {name} reaches to {corner[1].decode()}, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete the stray cells, or save the table as CSV."
                )


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is None:  # calamine panics on iterating an empty sheet.
        return
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, list(map(_value, cells))


def _value(cell: Any) -> Any:
    """A sheet's numbers are all floats, and an id of 7 must not become 7.0."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return None if cell == "" else cell


@contextmanager
def xlsx_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Text goes into text cells, which a spreadsheet never takes for a formula, link or number."""
    import xlsxwriter

    options = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    book = xlsxwriter.Workbook(path, options | {"use_zip64": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    written = 0

    def write(frame: pd.DataFrame) -> None:
        nonlocal written
        header = [] if written else [list(map(str, frame.columns))]
        for cells in [*header, *frame.itertuples(index=False, name=None)]:
            if written == _EXCEL_ROWS:
                raise DataError(f"A sheet holds at most {_EXCEL_ROWS:,} rows. Write .csv or .parquet.")
            for column, value in enumerate(cells):
                _write_cell(sheet, written, column, value)
            written += 1

    try:
        yield write
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # The OSError that it wraps.
    finally:
        sheet.row_data_fh.close()


def write_workbook(path: Path, sheets: dict[str, pd.DataFrame]) -> None:
    """Small tables, one a sheet, with cells as `xlsx_writer` writes them and columns wide enough to read."""
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([table.columns, *table.itertuples(index=False, name=None)]):
                for column, value in enumerate(cells):
                    _write_cell(sheet, row, column, value)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            sheet.autofit()


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if is_missing(value):
        return
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float | np.number) and abs(value) < 10**_EXCEL_DIGITS:
        sheet.write_number(row, column, value)
    elif isinstance(value, date) and value.year > 1900 and not (isinstance(value, datetime) and value.tzinfo):
        sheet.write_datetime(row, column, value)
    elif len(text := cell_text(value)) > _EXCEL_CHARS:
        raise DataError(
            f"Row {row + 1} has a text of {len(text):,} characters, and a cell of a sheet holds "
            f"{_EXCEL_CHARS:,}. Write .csv or .parquet."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would store this as raw XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
