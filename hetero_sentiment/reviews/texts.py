"""Streaming a table of which only the text is read."""

from collections.abc import Hashable, Iterator

import pandas as pd

from hetero_sentiment.reviews.columns import expected_names, find_columns
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.skipped import Skipped
from hetero_sentiment.reviews.sources import Source, iter_parts, source_name
from hsent_core.errors import DataError
from hsent_core.progress import silent
from hsent_core.tables import Request, cell_text, flatten

_ROLES = {"text": "Name it with --text-col"}


def iter_texts(
    source: Source, options: ReadOptions, *, rows: int = 2048
) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Yield every row, at most `rows` at a time: its other columns, and its text.

    The text is not cleaned, and gets no title unasked, so that offsets into it are offsets into the user's
    cell. Several text columns are joined by line breaks.
    """
    name, skipped, done = source_name(source), Skipped(options.skip_bad_rows), 0
    expect = expected_names(options, Conventions())
    request = Request(name, expect, options.encoding, on_bad_row=skipped.bad_row)
    for part in iter_parts(source, request, silent):
        chosen: list[Hashable] = []
        for frame in part.frames:
            skipped.check(done := done + len(frame))
            flat = flatten(frame)
            chosen = (
                chosen or find_columns(flat, options, Conventions(), part.name, _ROLES, titles=False)["text"]
            )
            cells = [flat[column].tolist() if column in flat else [""] * len(flat) for column in chosen]
            texts = ["\n".join(map(cell_text, row)) for row in zip(*cells, strict=True)]
            others = frame.drop(columns=chosen, errors="ignore")
            for start in range(0, len(frame), rows):
                yield others.iloc[start : start + rows], texts[start : start + rows]
        skipped.report(part.name)
    if not done:
        raise DataError(f"{name} has no rows. It needs at least one below the header.")
