"""Any tabular file as DataFrames, and back."""

from hsent_core.tables.cells import cell_text, name_key
from hsent_core.tables.reading import is_table, iter_stream, iter_table, open_source, read_table
from hsent_core.tables.request import BadRow, Request
from hsent_core.tables.writing import table_writer

__all__ = [
    "BadRow",
    "Request",
    "cell_text",
    "is_table",
    "iter_stream",
    "iter_table",
    "name_key",
    "open_source",
    "read_table",
    "table_writer",
]
