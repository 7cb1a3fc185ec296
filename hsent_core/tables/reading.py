"""Opening a source and handing it to the reader of its format, which its bytes decide."""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from hsent_core.archives import decompressed, is_archive, list_members, members
from hsent_core.decoding import display_name
from hsent_core.errors import DataError
from hsent_core.tables.delimited import delimited_frames
from hsent_core.tables.lines import Lines
from hsent_core.tables.parquet import parquet_frames
from hsent_core.tables.records import json_frames
from hsent_core.tables.request import DEFAULT_ROWS, BadRow, Request, refuse
from hsent_core.tables.workbooks import workbook_frames

_TABLE_NAME = re.compile(r"\.(csv|tsv|tab|jsonl?|ndjson|parquet|pq|xls[xmb]?|ods)(\.(gz|bz2|xz))?$", re.I)
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.\w+)?$", re.I)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_table(path: str | Path) -> bool:
    """Whether the file's name says that it is a table."""
    return bool(_TABLE_NAME.search(str(path)))


def iter_table(
    source: str | Path,
    *,
    expect: Collection[str] = (),
    encoding: str | None = None,
    rows: int = DEFAULT_ROWS,
    on_bad_row: Callable[[BadRow], None] = refuse,
    sheets: Collection[str] = (),
) -> Iterator[pd.DataFrame]:
    """Yield a file, or standard input for `-`, as one or more frames of at most `rows` rows.

    Cells of a CSV file stay text; other formats keep their own types. The index is each row's place
    in the file, and its name says in what: "line", "row" or "record". `expect` holds column names
    that help to find the header under a title. A malformed row goes to `on_bad_row`, which raises
    it by default; if it returns, the row is passed over.
    """
    name = display_name(source)
    if not is_archive(source):
        with open_source(source) as stream:
            yield from iter_stream(stream, Request(name, expect, encoding, rows, on_bad_row, sheets))
        return
    inside = list_members(source, is_table)
    if len(inside) != 1:
        found = f"several tables ({', '.join(inside[:3])})" if inside else "no table"
        raise DataError(f"{name} holds {found}. Unpack it and pass one file.")
    for member, stream in members(source, is_table):
        yield from iter_stream(
            stream, Request(f"{name}/{member}", expect, encoding, rows, on_bad_row, sheets)
        )


@contextmanager
def open_source(source: str | Path) -> Iterator[IO[bytes]]:
    """A file's bytes as a seekable stream; those of a pipe wait in a temporary file."""
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if str(source) == "-" else stack.enter_context(Path(source).open("rb"))
            if str(source) == "-" or not stream.seekable():
                pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
                stream.seek(0)
        except OSError as error:
            raise DataError(
                f"Cannot read {display_name(source)}: {error.strerror}. Check the path."
            ) from error
        yield stream


def iter_stream(stream: IO[bytes], request: Request) -> Iterator[pd.DataFrame]:
    """`iter_table` for an open, seekable stream, compressed or not."""
    with decompressed(stream, request.name) as stream:
        start = stream.read(4)
        stream.seek(0)
        if request.sheets and start not in _WORKBOOK_STARTS:
            raise DataError(f"{request.name} is no workbook, so it has no sheets. Leave out --sheet.")
        if start == b"PAR1":
            yield from parquet_frames(stream, request)
        elif start in _WORKBOOK_STARTS:
            yield from workbook_frames(stream, request)
        else:
            lines = Lines(stream, request)
            is_json = _JSON_NAME.search(request.name) or _JSON_START.match(lines.read(4096))
            yield from (json_frames if is_json else delimited_frames)(lines, request)
