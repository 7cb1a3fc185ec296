"""Reading rated reviews whole, and streaming unrated ones."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from hetero_sentiment.data.cells import DateReader, locator, place, text_cells
from hetero_sentiment.data.columns import Columns, expected_names, find_columns
from hetero_sentiment.data.ratings import is_unrated, on_one_scale, parse_rating
from hetero_sentiment.data.skipped import Skipped
from hetero_sentiment.data.sources import Part, Source, is_demo, iter_parts, source_name
from hetero_sentiment.data.splits import SPLIT_NAMES
from hetero_sentiment.read_options import ReadOptions
from hsent_core.errors import DataError
from hsent_core.progress import Progress, silent
from hsent_core.tables import Request, name_key

# The roles that are read, and whether a table must have a column for each.
_RATED = {"user": True, "product": True, "text": True, "rating": True, "date": False, "split": False}
_UNRATED = {"user": False, "product": False, "text": True, "date": False}
_IDS = ("user", "product")
_TOTAL = r"(?i)(grand total|subtotal|totals?|sum|average|mean)?:?"
_DEFAULTS = ReadOptions()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reviews:
    table: pd.DataFrame
    """`user` and `product` (categorical) and `text`, each "" if missing; `rating`, `date` (days
    since 1970, or NaN) and `split` (train, dev or test; "" if the source has none)."""
    name: str
    synthetic: bool = False
    skipped: dict[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason."""


def load_reviews(
    source: Source, options: ReadOptions = _DEFAULTS, *, need_ids: bool = True, progress: Progress = silent
) -> Reviews:
    """Read a DataFrame, a file, a folder or archive of splits, or demo, imdb, yelp13 or yelp14."""
    name = source_name(source)
    skipped, dates = Skipped(options.skip_bad_rows), DateReader(options.date_order)
    request = Request(name, expected_names(options), options.encoding, on_bad_row=skipped.bad_row)
    parts, roles = {}, _RATED | {"user": need_ids, "product": need_ids}
    for part in iter_parts(source, request, progress):
        cells = _usable(_read_cells(part, options, roles, progress), part.name, skipped)
        parts[part.name] = cells.assign(date=dates(cells["date"], part.name))
        skipped.report(part.name)
    table = _joined(list(parts.values())).reset_index(drop=True)
    if table.empty:
        raise DataError(f"{name} has no rated reviews. It needs rows with a user, product, rating and text.")

    def locate(cell: str) -> str:
        file, cells = next((file, cells) for file, cells in parts.items() if (cells["rating"] == cell).any())
        return locator(cells["rating"], file)(cell)

    ratings = {cell: rating for cell in table["rating"].unique() if (rating := parse_rating(cell))}
    table["rating"] = table["rating"].map(on_one_scale(ratings, options.rating_scale, locate)).astype(float)
    return Reviews(table, name, is_demo(source), dict(skipped.counts))


def _read_cells(part: Part, options: ReadOptions, roles: dict[str, bool], progress: Progress) -> pd.DataFrame:
    """Only the columns in use, so that the others never fill the memory."""
    pieces, done, stage = [], 0, f"Reading {part.name}"
    for frame, columns in _with_columns(part, options, roles):
        pieces.append(text_cells(frame, columns, roles).astype(str).astype(dict.fromkeys(_IDS, "category")))
        done += len(frame)
        progress(stage, done, None)
    progress(stage, done, done)
    cells = _joined(pieces)
    return cells.assign(split=part.split) if part.split else cells


def _joined(pieces: list[pd.DataFrame]) -> pd.DataFrame:
    """`pd.concat`, but with ids still as integer codes."""
    ids = {role: union_categoricals([piece[role] for piece in pieces]) for role in _IDS}
    return pd.concat([piece.drop(columns=list(_IDS)) for piece in pieces]).assign(**ids)[pieces[0].columns]


def _usable(cells: pd.DataFrame, source: str, skipped: Skipped) -> pd.DataFrame:
    """The rows that have a rating and, if any row has a split, a known split."""
    spellings = cells["rating"].unique()
    total = np.all([cells["text"] == "", *(cells[role].str.fullmatch(_TOTAL) for role in _IDS)], axis=0)
    unrated = cells["rating"].isin([cell for cell in spellings if is_unrated(cell)]).to_numpy()
    unreadable = cells["rating"].isin([cell for cell in spellings if not parse_rating(cell)]).to_numpy()
    splits = cells["split"].str.lower().map(SPLIT_NAMES)
    unsplit = splits.isna().to_numpy() & (cells["split"] != "").any()
    request = Request(source, on_bad_row=skipped.bad_row)
    left_out = total | unreadable | unsplit
    for row in np.flatnonzero(left_out).tolist():
        where = place(cells.index, row)
        if total[row] or unrated[row]:
            skipped.add("no rating" if unrated[row] else "a total, not a review", where)
        elif unreadable[row]:
            advice = f'the rating "{cells["rating"].iloc[row]:.40}" is not a number. Fix the cell.'
            request.reject(where, "rating is not a number", advice)
        else:
            advice = f'the split "{cells["split"].iloc[row]:.40}" is not train, dev or test. Fix the cell.'
            request.reject(where, "unknown split", advice)
    return cells.assign(split=splits.fillna("").astype(str).to_numpy())[~left_out]


def iter_unrated(
    source: Source, options: ReadOptions = _DEFAULTS, *, rows: int = 10_000
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield every row, at most `rows` at a time: as it came, and as `user`, `product`, `text` and `date`.

    The two frames share an index. Only a row that is malformed in its file is an error, or is
    skipped under `skip_bad_rows`.
    """
    skipped, dates = Skipped(options.skip_bad_rows), DateReader(options.date_order)
    name = source_name(source)
    # Long pieces, so that the order of dates is judged on many of them.
    request = Request(name, expected_names(options), options.encoding, max(rows, 50_000), skipped.bad_row)
    done = 0
    for part in iter_parts(source, request, silent):
        for frame, columns in _with_columns(part, options, _UNRATED):
            cells = text_cells(frame, columns, _UNRATED)
            cells["date"] = dates(cells["date"], part.name)
            for start in range(0, len(frame), rows):
                piece = slice(start, start + rows)
                yield (frame, cells) if len(frame) <= rows else (frame.iloc[piece], cells.iloc[piece])
            done += len(frame)
        skipped.report(part.name)
    if not done:
        raise DataError(f"{name} has no rows. It needs at least one below the header.")


def _with_columns(
    part: Part, options: ReadOptions, roles: dict[str, bool]
) -> Iterator[tuple[pd.DataFrame, Columns]]:
    columns = None
    for frame in part.frames:
        if columns is None:
            columns = find_columns(list(frame.columns), options, part.name, roles)
            if unusual := [f'{role} "{name}"' for role, name in columns.items() if name_key(name) != role]:
                log.info("%s: reading the columns as %s", part.name, ", ".join(unusual))
            for role in ("user", "product"):
                if role not in columns:
                    log.warning(
                        "%s has no %s column (--%s-col), so each counts as new.", part.name, role, role
                    )
        yield frame, columns
