"""Any tabular file as DataFrames, and back."""

from hsent_core.tables.cells import cell_text, holds_words, name_key, name_keys
from hsent_core.tables.nesting import flatten
from hsent_core.tables.reading import is_table, iter_stream, iter_table, open_source
from hsent_core.tables.request import BadRow, Request
from hsent_core.tables.writing import table_writer

__all__ = [
    "BadRow",
    "Request",
    "cell_text",
    "flatten",
    "holds_words",
    "is_table",
    "iter_stream",
    "iter_table",
    "name_key",
    "name_keys",
    "open_source",
    "table_writer",
]
