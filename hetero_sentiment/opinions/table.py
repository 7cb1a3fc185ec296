"""Readings beside the user's own columns: the table of mentions, and a record for each text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hetero_sentiment.opinions.mentions import Reading
from hsent_core.tables import cell_text, name_key

COLUMNS = {
    "row": "int64",
    "term": "string",
    "start": "Int64",
    "end": "Int64",
    "polarity": "string",
    "confidence": "float64",
    "clause": "string",
    "sentence": "string",
    "stars": "float64",
}
"""The table of mentions opens with these. An input column of the same name becomes `input_NAME`."""


class Rows(NamedTuple):
    """Consecutive rows of a table."""

    first: int  # The number of the first, counted from 1.
    others: pd.DataFrame  # Every column but the text.
    texts: list[str]


def numbered(pieces: Iterable[tuple[pd.DataFrame, list[str]]]) -> Iterator[Rows]:
    first = 1
    for others, texts in pieces:
        yield Rows(first, others, texts)
        first += len(texts)


def mention_table(rows: Rows, readings: Sequence[Reading], themes: list[str] | None = None) -> pd.DataFrame:
    """A row for each mention. A text without one has no row. `themes` has one for each mention."""
    found = [
        {"row": row, **vars(mention), "stars": reading.stars}
        for row, reading in enumerate(readings, rows.first)
        for mention in reading.mentions
    ]
    table = pd.DataFrame(found, columns=list(COLUMNS)).astype(COLUMNS)
    if themes is not None:
        table["theme"] = pd.array(themes, "string")
    others = rows.others.iloc[table["row"].to_numpy(np.intp) - rows.first].reset_index(drop=True)
    for name in set(table.columns) & set(others.columns):
        spare = f"input_{name}"
        while spare in others.columns:
            spare = f"input_{spare}"
        others = others.rename(columns={name: spare})
    return pd.concat([table, others], axis=1)


def text_records(rows: Rows, readings: Sequence[Reading], themes: list[str] | None = None) -> pd.DataFrame:
    """A row for each text: its `id`, or else its row, with `stars` and `mentions`."""
    named = [place for place, name in enumerate(rows.others.columns) if name_key(name) == "id"]
    ids = rows.others.iloc[:, named[0]].tolist() if named else [None] * len(readings)
    records = [
        (
            given if cell_text(given) else row,
            reading.stars,
            [dict(vars(mention)) for mention in reading.mentions],
        )
        for row, (given, reading) in enumerate(zip(ids, readings, strict=True), rows.first)
    ]
    for fields, theme in zip(
        (fields for record in records for fields in record[2]), themes or (), strict=False
    ):
        fields["theme"] = theme
    return pd.DataFrame(records, columns=["id", "stars", "mentions"], dtype=object)
