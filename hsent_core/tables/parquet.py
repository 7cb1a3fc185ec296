"""Parquet, with each column's own type kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from hsent_core.errors import DataError, first_line
from hsent_core.tables.cells import cell_text, is_missing
from hsent_core.tables.request import Request


def parquet_frames(stream: IO[bytes], request: Request) -> Iterator[pd.DataFrame]:
    try:
        file = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        schema = file.schema_arrow
        request.check_width(len(schema))
        kept = [i for i, name in enumerate(schema.names) if not name.startswith("__index_level_")]
        done = 0
        for batch in file.iter_batches(request.rows) if file.metadata.num_rows else [schema.empty_table()]:
            # Arrow's types, or a column of 19-digit ids with one gap would be rounded to floats.
            frame = batch.select(kept).to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
            yield frame.set_axis(pd.RangeIndex(done + 1, done + 1 + len(frame), name="row"))
            done += len(frame)
    except (pa.ArrowException, OSError) as error:
        raise DataError(
            f"Cannot read {request.name} as Parquet ({first_line(error)}). Export it again."
        ) from error


@contextmanager
def parquet_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """A column's type is known only after the last frame, so frames wait on disk beside `path`."""
    parts: dict[Path, pa.Schema] = {}

    def write(frame: pd.DataFrame) -> None:
        table = pa.table({str(name): _array(column) for name, column in frame.items()})
        part = path.with_name(f"{len(parts)}.part")
        pq.write_table(table, part)
        parts[part] = table.schema

    yield write
    schema = pa.schema(map(_common_field, zip(*parts.values(), strict=True)))
    with pq.ParquetWriter(path, schema) as writer:
        for part in parts:
            columns = zip(pq.read_table(part).columns, schema.types, strict=True)
            writer.write_table(pa.table([_cast(column, kind) for column, kind in columns], schema=schema))
            part.unlink()


def _array(column: pd.Series) -> pa.Array:
    """JSON and sheets let a column mix types, which Parquet can keep only as text."""
    kinds = {type(value) for value in column if not is_missing(value)} if column.dtype == object else set()
    if len(kinds) <= 1 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError):
            array = pa.array(column, from_pandas=True)
            if "struct<>" not in str(array.type):  # Nor can it store an object without keys.
                return array
    return _texts(column.tolist())


def _texts(values: list[object]) -> pa.Array:
    return pa.array([None if is_missing(value) else cell_text(value) for value in values], pa.string())


def _common_field(fields: tuple[pa.Field, ...]) -> pa.Field:
    try:
        return pa.unify_schemas([pa.schema([field]) for field in fields], promote_options="permissive")[0]
    except pa.ArrowException:
        return fields[0].with_type(pa.string())


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array:
    return _texts(column.to_pylist()) if kind == pa.string() != column.type else column.cast(kind, safe=False)
