"""Any tabular file as DataFrames, and back."""

from hsent_core.tables.cells import cell_text, name_key
from hsent_core.tables.nesting import flatten
from hsent_core.tables.reading import iter_table
from hsent_core.tables.request import BadRow, Request
from hsent_core.tables.writing import beside, table_writer

__all__ = ["BadRow", "Request", "beside", "cell_text", "flatten", "iter_table", "name_key", "table_writer"]
