"""A whole source as one table of reviews."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import groupby

import pandas as pd
from pandas.api.types import union_categoricals

from hetero_sentiment.reviews.attributes import cell_column
from hetero_sentiment.reviews.cells import DateReader, locator
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ROLES, ReadOptions
from hetero_sentiment.reviews.rated_rows import rated_rows
from hetero_sentiment.reviews.ratings import is_unrated, on_one_scale, read_ratings
from hetero_sentiment.reviews.reading import read_chunks
from hetero_sentiment.reviews.scale_checks import refuse_strays
from hetero_sentiment.reviews.sheet_rows import SheetRows
from hetero_sentiment.reviews.skipped import Skipped
from hetero_sentiment.reviews.sources import Source, is_demo, source_name
from hetero_sentiment.reviews.spool import TextSpool
from hetero_sentiment.reviews.suggestions import suggested_attributes
from hsent_core.errors import DataError
from hsent_core.progress import Progress, silent

_IDS = ("user", "product")
_DEFAULTS, _UNTRAINED = ReadOptions(), Conventions()


@dataclass(frozen=True)
class Reviews:
    table: pd.DataFrame
    """`user` and `product` (categorical) and `text`, each "" if missing; `rating` and `date` (days since
    1970), or NaN; and `split` (train, dev or test; "" if the source has none)."""
    name: str
    synthetic: bool = False
    skipped: dict[str, int] = field(default_factory=dict)
    """How many rows were left out, or kept without their rating or their date, by reason."""
    conventions: Conventions = _UNTRAINED
    """How the source was read."""
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Unless only rated rows were asked for: the source's own columns, but for those of the text."""
    texts: pd.DataFrame = field(default_factory=pd.DataFrame)
    """And those of the text, as they were given. `table` then has `id`, and `sheet_row` too."""
    suggested: dict[str, list[str]] = field(default_factory=dict)
    """For "user", "product" and "review", the unread columns that look like its attributes."""


def load_reviews(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    rated: bool = True,
    need_ids: str | None = None,
    need_text: bool = True,
    conventions: Conventions = _UNTRAINED,
    scale: Collection[float] = (),
    required: Collection[str] = (),
    spool: bool = False,
    progress: Progress = silent,
) -> Reviews:
    """Read a DataFrame, a file, a folder or archive of splits, or demo, imdb, yelp13 or yelp14.

    Args:
        rated: Keep only the rows with a rating. Otherwise all are kept, and need no such column.
        need_ids: Makes a table without users or products an error, whose advice ends with this.
        scale: Ratings that are known to be such, however odd they look.
        required: Those of `conventions.attributes` that the source must have.
        spool: Map the texts from disk, in a column that should only be iterated over.
    """
    name, skipped, dates = source_name(source), Skipped(options.skip_bad_rows), DateReader(options.date_order)
    wanted = dict.fromkeys(_IDS, need_ids) | {
        "text": "" if need_text else None,
        "rating": "" if rated else None,
        "date": None,
    }
    wanted |= {"split": None} if rated else {"id": None}
    order = options.rating_words or conventions.rating_order
    unrated = options.unrated_codes or conventions.unrated
    files: dict[str, pd.DataFrame] = {}
    texts, others, given = TextSpool(), [], []
    coded, suggested = [*_IDS, *map(cell_column, conventions.attributes)], None
    chunks = read_chunks(source, options, wanted, conventions, skipped, progress)
    for file, its_chunks in groupby(chunks, lambda chunk: chunk.file):
        pieces, sheet_rows = [], SheetRows()
        for chunk in its_chunks:
            piece = chunk.cells.astype(str).astype(dict.fromkeys(coded, "category"))
            for column in (column for column in required if cell_column(column) not in chunk.columns):
                raise DataError(
                    f'{file} has no column "{column}". Check its name. '
                    f"Its columns are {', '.join(map(str, chunk.flat.columns[:20]))}."
                )
            suggested = suggested_attributes(chunk) if suggested is None and rated else suggested
            if spool:  # A text's opening stays, by which a row of totals is told.
                piece = piece.assign(
                    number=texts.add(chunk.cells["text"].tolist()), text=piece["text"].str[:16]
                )
            if not rated:
                others.append(chunk.flat.drop(columns=chunk.columns["text"], errors="ignore"))
                given.append(chunk.text_cells())
                piece = piece.assign(sheet_row=sheet_rows(chunk))
            pieces.append(piece)
            progress(f"Reading {file}", sum(map(len, pieces)), None)
        cells = _joined(pieces, coded)
        progress(f"Reading {file}", len(cells), len(cells))
        order = read_ratings(cells["rating"].unique(), order)[1]
        cells = rated_rows(cells, order, unrated, file, skipped) if rated else cells
        skipped.check(len(cells) + sum(map(len, files.values())))
        files[file] = cells.assign(date=dates(cells["date"], file))
        skipped.report(file)
    table = _joined(list(files.values()), coded).reset_index(drop=True)
    if rated and table.empty:
        raise DataError(f"{name} has no rated reviews. It needs rows with a rating and a text.")

    def locate(cell: str) -> str:
        file, cells = next((file, cells) for file, cells in files.items() if (cells["rating"] == cell).any())
        return locator(cells["rating"], file)(cell)

    spellings = [cell for cell in table["rating"].unique() if not is_unrated(cell, unrated)]
    ratings = read_ratings(spellings, order)[0]
    for cell in (cell for cell in spellings if cell not in ratings):
        skipped.counts["no readable rating"] += int((table["rating"] == cell).sum())
    values = on_one_scale(ratings, options.rating_scale, locate)
    table["rating"] = table["rating"].map(values).astype(float)
    if "none" not in map(str.casefold, unrated) and not order:
        refuse_strays(
            table["rating"], scale, lambda value: locate(next(c for c in values if values[c] == value))
        )
    if spool:
        table["text"] = texts.column(table.pop("number").to_numpy())
    names = {role: list(map(str, found)) for role, found in chunk.columns.items() if role in ROLES}
    read_as = replace(conventions, columns=names, rating_order=order, unrated=unrated)
    counts = dict(skipped.counts) | ({"no readable date": dates.unread} if dates.unread and not rated else {})
    rest, said = (pd.concat(parts or [pd.DataFrame()], ignore_index=True) for parts in (others, given))
    return Reviews(table, name, is_demo(source), counts, read_as, rest, said, suggested=suggested or {})


def _joined(pieces: list[pd.DataFrame], coded: list[str]) -> pd.DataFrame:
    """`pd.concat`, but with ids still as integer codes."""
    ids = {role: union_categoricals([piece[role] for piece in pieces]) for role in coded}
    return pd.concat([piece.drop(columns=coded) for piece in pieces]).assign(**ids)[pieces[0].columns]
