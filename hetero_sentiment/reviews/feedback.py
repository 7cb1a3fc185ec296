"""Reading a whole table of which only the text is needed, with whatever else it offers."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.cells import DateReader, clean_text, locator, text_cells
from hetero_sentiment.reviews.column_names import named
from hetero_sentiment.reviews.columns import expected_names, find_columns
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.rated_rows import warn_of_unrated_code
from hetero_sentiment.reviews.ratings import is_unrated, on_one_scale, read_ratings
from hetero_sentiment.reviews.skipped import Skipped
from hetero_sentiment.reviews.sources import Source, is_demo, iter_parts, source_name
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import silent
from hsent_core.tables import Request, flatten

_ROLES = {"user": "", "product": "", "text": "Name it with --text-col", "rating": "", "date": ""}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Feedback:
    """The rows that have a text. Both frames are indexed by `row`, which counts the source's
    records from 1."""

    reviews: pd.DataFrame
    """`user`, `product` and `text` ("" if missing), `rating` and `date` (days since 1970; both NaN
    if missing)."""
    others: pd.DataFrame
    """The source's own columns, but for those of the text."""
    product_column: str | None
    name: str
    synthetic: bool
    without_text: int

    def column(self, name: str, flag: str) -> tuple[str, pd.Series]:
        """A column's name as the source spells it, and its cells as text."""
        columns = list(self.others.columns)
        if not (found := [column for column in columns if str(column) == name] or named(columns, [name])):
            listed = ", ".join(f'"{column!s:.40}"' for column in columns[:20]) or "none"
            raise DataError(f'{self.name} has no column "{name}" ({flag}). Beside the text, it has {listed}.')
        return str(found[0]), pd.Series(
            map(clean_text, self.others[found[0]].tolist()), self.others.index, dtype=str
        )


def load_feedback(source: Source, options: ReadOptions) -> Feedback:
    name, skipped, dates = source_name(source), Skipped(options.skip_bad_rows), DateReader(options.date_order)
    request = Request(
        name, expected_names(options, Conventions()), options.encoding, on_bad_row=skipped.bad_row
    )
    cells, others, product = [], [], None
    for part in iter_parts(source, request, silent):
        flat = pd.concat(map(flatten, part.frames))
        skipped.check(len(flat))
        columns = find_columns(flat, options, Conventions(), part.name, _ROLES)
        found = text_cells(flat, columns, _ROLES, placeholders=True)
        cells.append(
            found.assign(
                date=dates(found["date"], part.name), rating=_ratings(found["rating"], options, part.name)
            )
        )
        others.append(flat.drop(columns=columns["text"]))
        product = product or next(map(str, columns.get("product", ())), None)
        skipped.report(part.name)
    rows = pd.RangeIndex(1, sum(map(len, cells)) + 1, name="row")
    reviews, own = pd.concat(cells).set_axis(rows), pd.concat(others).set_axis(rows)
    if not (worded := reviews["text"] != "").any():
        raise DataError(f"{name} has no text to analyse. Check --text-col.")
    warn_of_unrated_code(reviews["rating"].dropna(), name)
    return Feedback(reviews[worded], own[worded], product, name, is_demo(source), int((~worded).sum()))


def narrowed(
    feedback: Feedback, where: list[tuple[str, str]], since: str | None, until: str | None
) -> pd.Index:
    """The rows that pass. Values for one column are alternatives, in any case; both dates are included."""
    passes, days = pd.Series(True, feedback.reviews.index), feedback.reviews["date"]
    columns = [(*feedback.column(name, "--where"), clean_text(value).casefold()) for name, value in where]
    for name, cells, value in columns:
        if not (cells.str.casefold() == value).any():
            listed = ", ".join(f'"{cell:.40}"' for cell in cells.value_counts().index[:8])
            raise DataError(
                f'No row of {feedback.name} has "{value}" as its {name}. The commonest are {listed}.'
            )
        passes &= cells.str.casefold().isin([wanted for column, _, wanted in columns if column == name])
    if (since or until) and days.isna().all():
        raise DataError(
            f"{feedback.name} has no dates for --since or --until. Name their column with --date-col."
        )
    if since:
        passes &= days >= _day(since, "--since")
    if until:
        passes &= days < _day(until, "--until", end=True)
    if not passes.any():
        raise DataError(f"No review of {feedback.name} is left. Widen --where, --since or --until.")
    return passes.index[passes]


def _day(text: str, flag: str, *, end: bool = False) -> float:
    """The start of the day, month or year that `text` names, or its `end`."""
    try:
        day = parse_dates([text], infer_order([text], str))[0]
    except DataError:
        day = np.nan
    if np.isnan(day):
        raise UsageError(f'{flag} is "{text}". Write a date as 2024-01-31, 2024-01 or 2024.')
    unit = {4: "Y", 7: "M"}.get(len(text), "D")
    period = np.datetime64(int(np.floor(day)), "D").astype(f"datetime64[{unit}]") + int(end)
    return float(period.astype("datetime64[D]").astype(int))


def _ratings(cells: pd.Series, options: ReadOptions, source: str) -> pd.Series:
    """A text without a rating that can be read still counts, but not toward costs."""
    spellings = [cell for cell in cells.unique() if not is_unrated(cell, options.unrated_codes)]
    ratings = read_ratings(spellings, options.rating_words)[0]
    if unread := [cell for cell in spellings if cell not in ratings]:
        message = '%s: "%.40s" is no rating, so %d rows count without one. For words, pass --rating-order.'
        log.warning(message, locator(cells, source)(unread[0]), unread[0], cells.isin(unread).sum())
    return cells.map(on_one_scale(ratings, options.rating_scale, locator(cells, source))).astype(float)
