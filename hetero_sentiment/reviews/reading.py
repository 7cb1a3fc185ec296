"""Reading rated reviews whole, and streaming unrated ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pandas as pd
from pandas.api.types import union_categoricals

from hetero_sentiment.reviews.cells import DateReader, locator, text_cells
from hetero_sentiment.reviews.columns import Columns, expected_names, find_columns
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.rated_rows import rated_rows, warn_of_unrated_code
from hetero_sentiment.reviews.ratings import on_one_scale, read_ratings
from hetero_sentiment.reviews.skipped import Skipped
from hetero_sentiment.reviews.sources import Part, Source, is_demo, iter_parts, source_name
from hetero_sentiment.reviews.spool import TextSpool
from hsent_core.errors import DataError
from hsent_core.progress import Progress, silent
from hsent_core.tables import Request, flatten

# The roles that are read. Those that a table must have map to the advice for one that lacks them.
_UNRATED = {"user": "", "product": "", "text": "Name it with --text-col", "date": ""}
_RATED = {"user": "", "product": "", "text": _UNRATED["text"], "rating": "Name it with --rating-col"}
_RATED |= {"date": "", "split": ""}
_IDS = ("user", "product")
_DEFAULTS, _UNTRAINED = ReadOptions(), Conventions()


@dataclass(frozen=True)
class Reviews:
    table: pd.DataFrame
    """`user` and `product` (categorical) and `text`, each "" if missing; `rating`; `date` (days since
    1970, or NaN); and `split` (train, dev or test; "" if the source has none)."""
    name: str
    synthetic: bool = False
    skipped: dict[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason."""
    conventions: Conventions = _UNTRAINED
    """How the source was read."""


def load_reviews(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    need_ids: bool = False,
    or_else: str = "",
    conventions: Conventions = _UNTRAINED,
    spool: bool = False,
    progress: Progress = silent,
) -> Reviews:
    """Read a DataFrame, a file, a folder or archive of splits, or demo, imdb, yelp13 or yelp14.

    With `need_ids`, a table without users or products is an error, whose advice ends with `or_else`.
    With `spool` the texts are mapped from disk, in a column that should only be iterated over.
    """
    name = source_name(source)
    skipped, dates = Skipped(options.skip_bad_rows), DateReader(options.date_order)
    request = Request(
        name, expected_names(options, conventions), options.encoding, on_bad_row=skipped.bad_row
    )
    roles = _RATED | {role: f"Name it with --{role}-col{or_else}" for role in _IDS if need_ids}
    order, unrated = (
        options.rating_words or conventions.rating_order,
        options.unrated_codes or conventions.unrated,
    )
    parts: dict[str, pd.DataFrame] = {}
    texts = TextSpool()
    for part in iter_parts(source, request, progress):
        pieces, stage = [], f"Reading {part.name}"
        for _, cells, columns in _with_cells(part, options, conventions, roles):  # noqa: B007
            piece = cells.astype(str).astype(dict.fromkeys(_IDS, "category"))
            if spool:  # A text's opening stays, by which a row of totals is told.
                piece = piece.assign(number=texts.add(cells["text"].tolist()), text=piece["text"].str[:16])
            pieces.append(piece)
            progress(stage, sum(map(len, pieces)), None)
        cells = _joined(pieces).assign(split=part.split) if part.split else _joined(pieces)
        progress(stage, len(cells), len(cells))
        order = read_ratings(cells["rating"].unique(), order)[1]
        cells = rated_rows(cells, order, unrated, part.name, skipped)
        skipped.check(len(cells) + sum(map(len, parts.values())))
        parts[part.name] = cells.assign(date=dates(cells["date"], part.name))
        skipped.report(part.name)
    table = _joined(list(parts.values())).reset_index(drop=True)
    if table.empty:
        raise DataError(f"{name} has no rated reviews. It needs rows with a rating and a text.")

    def locate(cell: str) -> str:
        file, cells = next((file, cells) for file, cells in parts.items() if (cells["rating"] == cell).any())
        return locator(cells["rating"], file)(cell)

    ratings = read_ratings(table["rating"].unique(), order)[0]
    table["rating"] = table["rating"].map(on_one_scale(ratings, options.rating_scale, locate)).astype(float)
    if spool:
        table["text"] = texts.column(table.pop("number").to_numpy())
    warn_of_unrated_code(table["rating"], name)
    names = {role: list(map(str, found)) for role, found in columns.items() if role != "split"}
    read_as = replace(conventions, columns=names, rating_order=order, unrated=unrated)
    return Reviews(table, name, is_demo(source), dict(skipped.counts), read_as)


def iter_unrated(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    rows: int = 10_000,
    conventions: Conventions = _UNTRAINED,
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield every row, at most `rows` at a time: as it came, and as `user`, `product`, `text` and `date`.

    The two frames share an index, and the second's `attrs["columns"]` says where each role was found.
    Only a row that is malformed in its file is an error, or is skipped under `skip_bad_rows`.
    """
    skipped, dates = Skipped(options.skip_bad_rows), DateReader(options.date_order)
    name, expect = source_name(source), expected_names(options, conventions)
    # Long pieces, so that the order of dates is judged on many of them.
    request, done = Request(name, expect, options.encoding, max(rows, 50_000), skipped.bad_row), 0
    for part in iter_parts(source, request, silent):
        for frame, cells, columns in _with_cells(part, options, conventions, _UNRATED):
            skipped.check(done := done + len(frame))
            cells["date"] = dates(cells["date"], part.name)
            cells.attrs["columns"] = columns
            for start in range(0, len(frame), rows):
                piece = slice(start, start + rows)
                yield (frame, cells) if len(frame) <= rows else (frame.iloc[piece], cells.iloc[piece])
        skipped.report(part.name)
    if not done:
        raise DataError(f"{name} has no rows. It needs at least one below the header.")


def _with_cells(
    part: Part, options: ReadOptions, conventions: Conventions, roles: dict[str, str]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, Columns]]:
    """Each frame as it came, its cells by role, and the columns that were chosen on the first."""
    columns = None
    dotted = any("." in name for names in options.columns.values() for name in names)
    for frame in part.frames:
        flat = frame if conventions.first_release and not dotted else flatten(frame)
        columns = columns or find_columns(flat, options, conventions, part.name, roles)
        yield frame, text_cells(flat, columns, roles, placeholders=not conventions.first_release), columns


def _joined(pieces: list[pd.DataFrame]) -> pd.DataFrame:
    """`pd.concat`, but with ids still as integer codes."""
    ids = {role: union_categoricals([piece[role] for piece in pieces]) for role in _IDS}
    return pd.concat([piece.drop(columns=list(_IDS)) for piece in pieces]).assign(**ids)[pieces[0].columns]
