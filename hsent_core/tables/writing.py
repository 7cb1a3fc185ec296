"""Writing frames to standard output, or to a file that appears whole or not at all."""

import csv
import gzip
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from hsent_core.atomic import atomic
from hsent_core.errors import DataError, UsageError
from hsent_core.tables.cells import cell_text, is_missing, to_json
from hsent_core.tables.parquet import parquet_writer
from hsent_core.tables.workbook_writing import xlsx_writer

Write = Callable[[pd.DataFrame], None]
_Emit = Callable[[str], object]

_SEPARATORS = {"": ",", ".csv": ",", ".tsv": "\t"}
_BINARY_WRITERS = {".parquet": parquet_writer, ".xlsx": xlsx_writer}
_FORMULA = re.compile(r"[\t\r]*[=+\-@]")
_NUMBER_OR_ID = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|[\w-]+")
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@contextmanager
def table_writer(path: str | Path | None, *, verbatim: bool = False) -> Iterator[Write]:
    """Yield a function that appends a frame's rows, without the index. The first frame sets the columns.

    `None` and `-` mean CSV on standard output; a file's extension picks its format. In CSV and TSV,
    text that a spreadsheet would run as a formula gets a leading apostrophe, unless `verbatim`.
    """
    if path is None or str(path) == "-":
        yield _with_fixed_columns(_csv_writer(_to_stdout, ",", verbatim))
        return
    name = Path(path).name.lower()
    packed, suffix = name.endswith(".gz"), Path(name.removesuffix(".gz")).suffix
    if suffix not in (*_SEPARATORS, ".jsonl", *(() if packed else _BINARY_WRITERS)):
        raise UsageError(
            f"Cannot tell the format of {path}. End it in .csv, .tsv, .jsonl, .parquet or .xlsx."
        )
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {Path(path, 'out.csv')}.")
    with atomic(path) as partial, ExitStack() as stack:
        if suffix in _BINARY_WRITERS:
            write = stack.enter_context(_BINARY_WRITERS[suffix](partial))
        else:
            opener: Callable[..., Any] = gzip.open if packed else open
            file = stack.enter_context(opener(partial, "wt", encoding="utf-8", errors="replace", newline=""))
            if suffix == ".jsonl":
                write = _jsonl_writer(file.write)
            else:
                write = _csv_writer(file.write, _SEPARATORS[suffix], verbatim)
        yield _with_fixed_columns(write)


def _with_fixed_columns(write: Write) -> Write:
    first: list[pd.Index] = []

    def aligned(frame: pd.DataFrame) -> None:
        if not first:
            first.append(frame.columns)
        if not frame.columns.equals(first[0]):
            if len(extra := frame.columns.difference(first[0], sort=False)):
                raise DataError(
                    f'Only later rows have the column "{extra[0]}". Give every file the same columns.'
                )
            frame = frame.reindex(columns=first[0])
        write(frame)

    return aligned


def _to_stdout(text: str) -> None:
    if sys.stdout.isatty():
        sys.stdout.write(_TERMINAL_CONTROL.sub(" ", text))
    elif hasattr(sys.stdout, "buffer"):  # Bytes, so that neither the locale nor Windows changes them.
        sys.stdout.buffer.write(text.encode(errors="replace"))
    else:
        sys.stdout.write(text)


def _csv_writer(emit: _Emit, separator: str, verbatim: bool) -> Write:
    # The csv module quotes a carriage return only if its line end has one, so that is swapped afterwards.
    sink = SimpleNamespace(write=lambda line: emit(line.removesuffix("\r\n") + "\n"))
    writer = csv.writer(sink, delimiter=separator, lineterminator="\r\n")
    started = False

    def write(frame: pd.DataFrame) -> None:
        nonlocal started
        header: list[Sequence[object]] = [] if started else [list(frame.columns)]
        started = True
        for cells in [*header, *frame.itertuples(index=False, name=None)]:
            writer.writerow([_csv_cell(cell, verbatim) for cell in cells])

    return write


def _csv_cell(value: object, verbatim: bool) -> str:
    text = repr(float(value)) if isinstance(value, float) and not is_missing(value) else cell_text(value)
    return f"'{text}" if not verbatim and _FORMULA.match(text) and not _NUMBER_OR_ID.fullmatch(text) else text


def _jsonl_writer(emit: _Emit) -> Write:
    def write(frame: pd.DataFrame) -> None:
        names = list(map(str, frame.columns))
        for cells in frame.itertuples(index=False, name=None):
            emit(to_json(dict(zip(names, cells, strict=True))) + "\n")

    return write


def beside(ours: pd.DataFrame, theirs: pd.DataFrame, *, first: bool = True) -> pd.DataFrame:
    """Our columns before, or after, the user's own for the same rows."""
    theirs = theirs.set_axis(
        [spare_name(name, ours.columns, theirs.columns) for name in theirs.columns], axis=1
    )
    return pd.concat([ours, theirs] if first else [theirs, ours], axis=1)


def spare_name(column: Any, ours: Collection[str], theirs: Collection[Any]) -> Any:
    """The name of a user's column, with `input_` before it if it is one of ours."""
    name = column
    while name in ours or (name != column and name in theirs):
        name = f"input_{name}"
    return name
