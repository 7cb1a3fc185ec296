"""The rows of a table that the analysis counts, and what a reader must know of the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.narrowing import FIELD, Narrowing, column, is_field
from hetero_sentiment.analysis.redaction import masked, masked_cell
from hetero_sentiment.opinions import LANGUAGES
from hetero_sentiment.opinions.tagger import OpinionTagger
from hetero_sentiment.opinions.texts import Text, row_texts
from hetero_sentiment.reviews.repeats import repeats
from hetero_sentiment.reviews.table import Reviews
from hsent_core.errors import DataError


@dataclass(frozen=True)
class Feedback:
    name: str
    synthetic: bool
    filters: list[str]
    reviews: pd.DataFrame
    """What is counted, by its place in `texts`: `row`, `id`, `sheet_row`, `user`, `product`, `rating`,
    `date`, `language`, `length`, the `text` to show, and whether it is `current`: not before `since`."""
    columns: pd.DataFrame
    """For the same: the columns to compare by, as text."""
    others: pd.DataFrame
    """For the same: the table's own columns."""
    texts: list[Text]
    """Those of the whole table."""
    ratings: pd.Series
    """Of the current rows, with a text or without."""
    since: float | None
    left_out: dict[str, int]
    notes: list[str]


def read_feedback(
    source: Reviews,
    narrowing: Narrowing,
    by: Sequence[str] | None,
    tagger: OpinionTagger,
    *,
    keep_repeats: bool,
    redact: bool,
) -> Feedback:
    """To compare by `field`, each answer counts as a review of its own."""
    table = source.table.astype({"user": object, "product": object}).assign(row=source.table.index + 1)
    is_stray = _stray_dates(table["date"])
    table["date"] = table["date"].mask(is_stray)
    source = narrowing.with_fields(replace(source, table=table))
    table, since = source.table, narrowing.first_day()
    rows = table[narrowing.passes(source)]
    current = pd.Series(True, rows.index) if since is None else rows["date"] >= since
    is_copy = pd.Series(False if keep_repeats else repeats(rows, source.others.loc[rows.index]), rows.index)
    ratings = rows.loc[current & ~is_copy, "rating"].dropna()

    cells, origins = source.texts, table.index.to_numpy()
    names = list(source.conventions.columns.get("product", ()) if by is None else by)
    texts = row_texts(cells, tagger.lang, gaps=False)
    has_text = pd.Series([bool(text.answers) for text in texts])[rows.index]
    is_read = pd.Series([bool(tagger.folder) or text.language in LANGUAGES for text in texts])[rows.index]
    causes = {"no_text": ~has_text & ~is_copy, "repeat": is_copy, "language": has_text & ~is_copy & ~is_read}
    left_out = {cause: int((found & current).sum()) for cause, found in causes.items()}
    kept = rows.index[has_text & ~is_copy & is_read]
    if not current[kept].any():
        raise DataError(_nothing_left(source.name, left_out, narrowing))
    others = source.others
    if any(is_field(source, name) for name in names):
        texts, origins, fields = _answers(texts)
        others = others.iloc[origins].reset_index(drop=True).assign(**{FIELD: fields})
    places = np.flatnonzero(np.isin(origins, kept))
    reviews = table.iloc[origins[places]].set_axis(places)
    shown = [masked(texts[place].whole) if redact else texts[place].whole for place in places]
    reviews = reviews.assign(
        text=pd.array(shown, "string"),
        language=[texts[place].language for place in places],
        length=[sum(end - start for _, start, end in texts[place].answers) for place in places],
        current=current[origins[places]].to_numpy(),
    )
    others = others.iloc[places].set_axis(places)
    columns = pd.DataFrame(
        dict(column(replace(source, others=others), name, "--by") for name in names), places
    )
    filters = narrowing.describe()
    if redact:
        columns, filters = columns.apply(_masked_values), list(map(masked_cell, filters))
        reviews = reviews.assign(
            id=reviews["id"].map(masked_cell), product=_masked_values(reviews["product"])
        )
    notes = [
        *_notes(
            left_out,
            int((is_stray[rows.index] if narrowing.where else is_stray).sum()),
            reviews,
            source,
            narrowing,
        )
    ]
    name = Path(source.name).name
    return Feedback(
        name, source.synthetic, filters, reviews, columns, others, texts, ratings, since, left_out, notes
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _answers(texts: list[Text]) -> tuple[list[Text], np.ndarray, list[str]]:
    """Each answer as a text of its own, with the same offsets; the place of its row; and its field."""
    parts = [
        (text._replace(answers=[one]), at, one.field or "")
        for at, text in enumerate(texts)
        for one in text.answers
    ]
    own, origins, fields = zip(*parts, strict=True)
    return list(own), np.array(origins), list(fields)


def _masked_values(cells: pd.Series) -> pd.Series:
    """Values that look alike once they are masked are told apart by a number."""
    changed = {cell: hidden for cell in cells.unique() if (hidden := masked_cell(cell)) != cell}
    numbered = {cell: f"{hidden} {number}" for number, (cell, hidden) in enumerate(changed.items(), 1)}
    return cells.map(lambda cell: numbered.get(cell, cell))


def _stray_dates(days: pd.Series) -> pd.Series:
    """Those that a wide gap parts from the rest: slips of the hand, and stand-ins such as 1900-01-01."""
    kept = np.sort(days.dropna().to_numpy())
    while len(kept) >= 10:
        cut = np.diff(kept).argmax() + 1
        few, many = sorted([kept[:cut], kept[cut:]], key=len)
        gap, is_stand_in = kept[cut] - kept[cut - 1], np.ptp(few) == 0 and kept[cut] - kept[cut - 1] > 3650
        if gap < max(2 * np.ptp(many), 730) or not (is_stand_in or len(few) <= max(1, 0.05 * len(kept))):
            break
        kept = many
    return days.notna() & ~days.isin(kept)


def _nothing_left(name: str, left_out: dict[str, int], narrowing: Narrowing) -> str:
    if left_out["language"]:
        return (
            f"{name} has no text in a language that we read: {', '.join(LANGUAGES)}. If it has, pass --lang."
        )
    if narrowing.describe():
        return f"No review of {name} is left. Widen --where, --since or --until."
    return f"{name} has no text to analyse. Check --text-col."


def _notes(
    left_out: dict[str, int], strays: int, reviews: pd.DataFrame, source: Reviews, narrowing: Narrowing
) -> Iterator[str]:
    causes = {
        "no_text": "without a text",
        "repeat": "as repeats",
        "language": "in languages that we cannot read",
    }
    if parts := [f"{counted(count, 'row')} {causes[cause]}" for cause, count in left_out.items() if count]:
        yield f"Left out: {', '.join(parts)}."
    if strays:
        yield f"{counted(strays, 'date')} far from all the others, counted as unknown."
    # These counts are the whole table's, of which a narrowed report says nothing.
    for reason, count in source.skipped.items() if not narrowing.where else ():
        yield f"{counted(count, 'row')} with {reason}" + (
            ", left out." if not reason.startswith("no ") else "."
        )
    if len(languages := reviews.loc[reviews["current"], "language"].value_counts()) > 1:
        yield f"Languages: {', '.join(f'{count:,} {code}' for code, count in languages.items())}."
    authors = reviews.loc[reviews["current"] & (reviews["user"] != ""), "user"].value_counts()
    if len(authors) and authors.iloc[0] >= max(10, 0.1 * reviews["current"].sum()):
        yield f"One author wrote {authors.iloc[0]:,} of these reviews."
