"""Readings beside the user's own columns: the table of mentions, and a record for each text."""

from collections.abc import Sequence

import pandas as pd

from hetero_sentiment.opinions.mentions import Reading
from hetero_sentiment.reviews.reading import Chunk
from hsent_core.tables import beside, cell_text, name_key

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
    "clause_start": "int64",
    "clause_end": "int64",
    "intent": "string",
    "field": "string",
    "language": "string",
}
"""The table of mentions opens with these. An input column of the same name becomes `input_NAME`."""


def mention_table(readings: Sequence[Reading], first: int = 1) -> pd.DataFrame:
    """A row for each mention. A text without one has no row."""
    found = [
        {"row": row, **vars(mention), "stars": reading.stars}
        for row, reading in enumerate(readings, first)
        for mention in reading.mentions
    ]
    return pd.DataFrame(found, columns=list(COLUMNS)).astype(COLUMNS)


def with_columns(
    chunk: Chunk, readings: Sequence[Reading], coded: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The table of mentions, and then the user's own columns. `coded` has more fields of each mention."""
    table = mention_table(readings, chunk.first)
    table = table if coded is None else table.assign(**coded)
    return beside(table, chunk.others().iloc[table["row"] - chunk.first].reset_index(drop=True))


def text_records(
    chunk: Chunk, readings: Sequence[Reading], coded: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each text: its `id`, or else its row, with `stars`, `language` and `mentions`."""
    named = [place for place, name in enumerate(chunk.given.columns) if name_key(name) == "id"]
    ids = chunk.given.iloc[:, named[0]].tolist() if named else [None] * len(readings)
    more = iter([] if coded is None else coded.astype(object).where(coded.notna(), None).to_dict("records"))
    records = [
        (
            given if cell_text(given) else row,
            reading.stars,
            reading.language,
            [vars(one) | next(more, {}) for one in reading.mentions],
        )
        for row, (given, reading) in enumerate(zip(ids, readings, strict=True), chunk.first)
    ]
    return pd.DataFrame(records, columns=["id", "stars", "language", "mentions"], dtype=object)
