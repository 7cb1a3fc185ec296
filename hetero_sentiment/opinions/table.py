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


def with_columns(chunk: Chunk, readings: Sequence[Reading], themes: list[str] | None = None) -> pd.DataFrame:
    """The table of mentions, with any `themes`, one for each, and then the user's own columns."""
    table = mention_table(readings, chunk.first)
    if themes is not None:
        table["theme"] = pd.array(themes, "string")
    return beside(table, chunk.others().iloc[table["row"] - chunk.first].reset_index(drop=True))


def text_records(chunk: Chunk, readings: Sequence[Reading], themes: list[str] | None = None) -> pd.DataFrame:
    """A row for each text: its `id`, or else its row, with `stars` and `mentions`."""
    named = [place for place, name in enumerate(chunk.given.columns) if name_key(name) == "id"]
    ids = chunk.given.iloc[:, named[0]].tolist() if named else [None] * len(readings)
    more = iter([{"theme": theme} for theme in themes or ()])
    records = [
        (
            given if cell_text(given) else row,
            reading.stars,
            [vars(one) | next(more, {}) for one in reading.mentions],
        )
        for row, (given, reading) in enumerate(zip(ids, readings, strict=True), chunk.first)
    ]
    return pd.DataFrame(records, columns=["id", "stars", "mentions"], dtype=object)
