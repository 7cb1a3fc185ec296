"""Writing .xlsx."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hsent_core.errors import DataError
from hsent_core.tables.cells import cell_text, is_missing

MAX_ROWS, MAX_CHARACTERS, _EXCEL_DIGITS = 1_048_576, 32_767, 15


class Chart(NamedTuple):
    """Of a table's first `rows`. `labels` and `values` name its columns."""

    kind: str
    title: str
    labels: str
    values: tuple[str, ...]
    rows: int


class Sheet(NamedTuple):
    table: pd.DataFrame
    chart: Chart | None = None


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
            if written == MAX_ROWS:
                raise DataError(f"A sheet holds at most {MAX_ROWS:,} rows. Write .csv or .parquet.")
            for column, value in enumerate(cells):
                _write_cell(sheet, written, column, value)
            written += 1

    with _disk_errors(), closing(sheet.row_data_fh):
        yield write
        book.close()


@contextmanager
def _disk_errors() -> Iterator[None]:
    from xlsxwriter.exceptions import FileCreateError

    try:
        yield
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError that it wraps.


def write_workbook(path: Path, sheets: dict[str, Sheet]) -> None:
    """Each table with filters and readable columns. Cells are as `xlsx_writer` writes them."""
    import xlsxwriter

    options = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd"}
    with _disk_errors(), xlsxwriter.Workbook(path, options | {"use_zip64": True}) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for name, (table, chart) in sheets.items():
            sheet, is_prose = book.add_worksheet(name), table.shape[1] == 1
            for column, (header, cells) in enumerate(table[:200].items()):
                width = min(
                    max(len(cell_text(cell)) + 4 for cell in [header, *cells]), 130 if is_prose else 50
                )
                sheet.set_column(column, column, width, wrapped if is_prose else None)
            sheet.set_row(0, None, bold)
            for row, values in enumerate(chain([table.columns], table.itertuples(index=False, name=None))):
                for column, value in enumerate(values):
                    _write_cell(sheet, row, column, value)
            sheet.freeze_panes(1, 0)
            if not is_prose:
                sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            if chart and chart.values and len(table):  # On the first sheet, where a reader starts.
                first = book.worksheets()[0]
                first.insert_chart(1 + 26 * len(first.charts), 2, _drawn(book, name, table, chart))


def _drawn(book: Any, sheet: str, table: pd.DataFrame, chart: Chart) -> Any:
    drawn, last = book.add_chart({"type": chart.kind}), min(chart.rows, len(table))
    labels, *columns = table.columns.get_indexer(pd.Index([chart.labels, *chart.values])).tolist()
    for column in columns:
        series = {"categories": [sheet, 1, labels, last, labels], "values": [sheet, 1, column, last, column]}
        drawn.add_series(series | {"name": [sheet, 0, column]})
    drawn.set_title({"name": chart.title})
    drawn.set_y_axis({"reverse": chart.kind == "bar"})
    drawn.set_legend({"position": "bottom", "none": len(columns) == 1})
    drawn.set_size({"width": 820, "height": 480})
    return drawn


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if is_missing(value):
        return
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float | np.number) and abs(value) < 10**_EXCEL_DIGITS:
        sheet.write_number(row, column, value)
    elif isinstance(value, date) and value.year > 1900 and not (isinstance(value, datetime) and value.tzinfo):
        sheet.write_datetime(row, column, value)
    elif len(text := cell_text(value)) > MAX_CHARACTERS:
        raise DataError(
            f"Row {row + 1} has a text of {len(text):,} characters, and a cell of a sheet holds "
            f"{MAX_CHARACTERS:,}. Write .csv or .parquet."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would store this as raw XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
