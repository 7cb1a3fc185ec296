"""`insights`: the public face of the analysis. It needs no training, and imports no DGL."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from hetero_sentiment.analysis.feedback import read_feedback
from hetero_sentiment.analysis.figures import Figures, compute
from hetero_sentiment.analysis.narrowing import Narrowing
from hetero_sentiment.analysis.report.periods import PERIODS
from hetero_sentiment.analysis.results import Insights
from hetero_sentiment.analysis.sorting import sorted_mentions
from hetero_sentiment.analysis.tagging import Tagging
from hetero_sentiment.analysis.themes.codebook import read_codebook
from hetero_sentiment.analysis.themes.corrections import read_corrections
from hetero_sentiment.opinions.tagger import OpinionTagger
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.table import Reviews, load_reviews
from hsent_core.errors import DataError, UsageError
from hsent_core.language import AUTO
from hsent_core.progress import Progress, silent
from hsent_core.tables import cell_text


def insights(
    data: pd.DataFrame | str | Path,
    *,
    by: str | Iterable[str] | None = None,
    where: Mapping[str, Any] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    period: str | None = None,
    nps: bool = False,
    themes: str | Path | None = None,
    corrections: pd.DataFrame | str | Path | None = None,
    keep_repeats: bool = False,
    redact: bool = True,
    lang: str = AUTO,
    tagger: str | Path | None = None,
    device: str = "auto",
    precision: str = "auto",
    read: ReadOptions | None = None,
    progress: Progress = silent,
) -> Insights:
    """What the texts of a table praise and complain about, what it costs, who differs and what has changed.

    Args:
        by: The columns to compare by, or `field` for the questions. By default, the product's.
        where: For each column, the value that rows must have, or a list of alternatives.
        since, until: The first and last day, month or year. Rows before `since` are compared with the rest.
        period: Of the trends: `week`, `month`, `quarter` or `year`.
        nps: Read ratings from 0 to 10 as a Net Promoter Score.
        themes: A codebook. Without one, themes are found in the rows that `where` leaves.
        corrections: The table of mentions, with cells of `theme`, `issue` or `polarity` edited.
        keep_repeats: Count each copy of a review.
        redact: Mask e-mail addresses, and phone and card numbers.
    """
    if period not in (None, *PERIODS):
        raise UsageError(f'The period is "{period}". Choose from {", ".join(PERIODS)}.')
    reader = OpinionTagger(tagger, lang=lang, device=device, precision=precision)
    given = None if themes is None else read_codebook(themes)
    edits = None if corrections is None else read_corrections(corrections)
    wanted = [
        (column, cell_text(value))
        for column, values in (where or {}).items()
        for value in (values if isinstance(values, list | tuple | set) else [values])
    ]
    narrowing = Narrowing(wanted, *(None if day is None else str(day) for day in (since, until)))
    source = load_reviews(data, read or ReadOptions(), rated=False)
    if nps:
        _check_nps(source)
    names = [by] if isinstance(by, str) else None if by is None else list(by)
    feedback = read_feedback(source, narrowing, names, reader, keep_repeats=keep_repeats, redact=redact)
    del source
    mentions, codebook, new = sorted_mentions(feedback, Tagging(reader), given, edits, progress)
    figures = compute(feedback, mentions, codebook, nps=nps)
    if figures.is_reversed and nps:
        raise DataError(_reversed(figures))
    notes = feedback.notes + [f"{_reversed(figures)} Until then, no costs are given."] * figures.is_reversed
    if new := [f'"{name}"' for name in figures.issues["issue"] if name in new]:
        notes.append(f"Issues that the codebook lacked: {', '.join(new)}.")
    return Insights(figures, codebook, notes, period)


def _check_nps(source: Reviews) -> None:
    ratings = source.table["rating"].dropna()
    if not (ratings.isin(range(11)).all() and ratings.max() >= (9 if len(ratings) >= 50 else 8)):
        found = (
            f"run from {rating_label(ratings.min())} to {rating_label(ratings.max())}"
            if len(ratings)
            else "are missing"
        )
        raise DataError(
            f"--nps needs whole ratings from 0 to 10, and those of {source.name} {found}. "
            "Name the right column with --rating-col, or leave out --nps."
        )


def _reversed(figures: Figures) -> str:
    order = ",".join(
        map(rating_label, sorted(figures.feedback.reviews["rating"].dropna().unique(), reverse=True))
    )
    return (
        "The rating scale looks reversed: the happier a text, the lower its rating. "
        f"If the lowest is the best, pass --rating-order {order}."
    )
