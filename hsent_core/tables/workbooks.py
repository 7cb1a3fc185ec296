"""Reading the sheets of a workbook that hold the table."""

import logging
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import pandas as pd

from hsent_core.archives import check_unpacked
from hsent_core.errors import DataError, first_line
from hsent_core.tables.cells import count_expected, name_key
from hsent_core.tables.grid import HEAD_ROWS, Row, column_names, find_header, grid_frames, is_blank
from hsent_core.tables.request import Request

MAX_SHEET_CELLS = 50_000_000

log = logging.getLogger(__name__)


def workbook_frames(stream: IO[bytes], request: Request) -> Iterator[pd.DataFrame]:
    """The sheets that are asked for, or else the likeliest and all like it, as one table.

    Where there are several, or any was asked for, each row's `sheet` is a column.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(stream, request.name)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        if request.sheets:
            names = [
                _sheet_named(wanted, [sheet.name for sheet in listed], request) for wanted in request.sheets
            ]
        if not names:
            raise DataError(f"{request.name} has no visible sheet. Unhide the one with the table.")
        headers = {name: _header(book.get_sheet_by_name(name), request) for name in names if len(names) > 1}
        if len(names) > 1 and not request.sheets:
            names = _alike(headers, request)
        spelling = {name_key(column): column for name in reversed(names) for column in headers.get(name, ())}
        columns = list(dict.fromkeys(spelling[name_key(c)] for name in names for c in headers.get(name, ())))
        for name in names:
            own = replace(request, name=f'{request.name}, sheet "{name}"') if len(names) > 1 else request
            for frame in grid_frames(_rows(book.get_sheet_by_name(name)), own, "row"):
                if len(names) > 1:
                    frame = frame.rename(columns=lambda c: spelling.get(name_key(c), c)).reindex(
                        columns=columns
                    )
                if len(names) > 1 or request.sheets:
                    frame["sheet name" if "sheet" in map(name_key, frame) else "sheet"] = name
                yield frame
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(
            f"Cannot read {request.name} as a workbook ({first_line(error)}). Save it again, or as CSV."
        ) from error


def _sheet_named(wanted: str, names: list[str], request: Request) -> str:
    for name in (name for name in names if name.strip().casefold() == wanted.strip().casefold()):
        return name
    raise DataError(f'{request.name} has no sheet "{wanted}" (--sheet). It has {", ".join(names[:20])}.')


def _header(sheet: Any, request: Request) -> list[str]:
    head = list(islice((row for row in _rows(sheet) if not all(map(is_blank, row[1]))), HEAD_ROWS))
    if not head:
        return []
    top = find_header(head, request.expect)
    return column_names(head[top][1], [cells for _, cells in head[top + 1 :]])


def _alike(headers: dict[str, list[str]], request: Request) -> list[str]:
    """A sheet with a column more or less is the same table. One that differs more may be so, or may not."""
    keys = {name: set(map(name_key, header)) for name, header in headers.items()}
    best = max(headers, key=lambda name: (count_expected(headers[name], request.expect), bool(headers[name])))
    shared = {name: len(own & keys[best]) / max(len(own | keys[best]), 1) for name, own in keys.items()}
    nested = {name for name, own in keys.items() if own <= keys[best] or own >= keys[best]}
    for name in (name for name in headers if shared[name] > 0.5 and name not in nested):
        raise DataError(
            f'{request.name}: the sheets "{best}" and "{name}" have columns that differ in part. '
            "Give them the same header, or choose with --sheet."
        )
    alike = [name for name in headers if name == best or shared[name] > 0.5]
    if others := ", ".join(f'"{name}"' for name in headers if name not in alike and headers[name]):
        log.info("%s: passed over %s (--sheet), with other columns", request.name, others)
    return alike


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
