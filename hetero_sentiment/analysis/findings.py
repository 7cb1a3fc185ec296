"""The figures that matter most, as plain sentences."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.figures import Figures
from hetero_sentiment.analysis.statistics.contrasts import FEWEST_REVIEWS, segments

_TALK = {"negative": "Complaints about", "positive": "Praise of"}


def findings(figures: Figures) -> list[str]:
    total = len(figures.reviews)
    found = [
        *_nps(figures),
        *_most(figures.themes, total),
        *_cost(figures),
        *_difference(figures),
        *_change(figures),
    ]
    if total < FEWEST_REVIEWS:
        found.append(f"With only {total} review{'s' * (total != 1)}, these counts say little.")
    return found


def share(fraction: float) -> str:
    return f"{fraction:.1%}" if 0 < fraction < 0.0995 else f"{fraction:.0%}"


def strongest(table: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """Differences or changes, largest first by Cohen's h, with complaints ahead of praise of a like size."""
    size = (
        np.arcsin(np.sqrt(table[first].astype(float))) - np.arcsin(np.sqrt(table[second].astype(float)))
    ).abs()
    worse = (table["polarity"] == "negative") & (table[first] > table[second])
    return table.iloc[np.argsort(-(size * (1 + worse)).to_numpy(float), kind="stable")]


def difference_sentence(row: Any) -> str:
    verb, more = (
        "are" if row.polarity == "negative" else "is",
        "more" if row.share > row.others_share else "less",
    )
    return (
        f'{_TALK[row.polarity]} "{row.theme}" {verb} {more} common for {row.value} ({row.column}): '
        f"{share(row.share)} of its reviews, against {share(row.others_share)} of the others."
    )


def change_sentence(row: Any) -> str:
    verb = ("rose" if row.after > row.before else "fell") + f" for {row.value}" * isinstance(row.value, str)
    since = date.fromisoformat(row.since)
    when = f"{since.day} " * (since.day > 1) + f"{since:%B %Y}"
    return (
        f'{_TALK[row.polarity]} "{row.theme}" {verb} around {when}, '
        f"from {share(row.before)} of reviews before to {share(row.after)} since."
    )


def _nps(figures: Figures) -> Iterator[str]:
    if figures.nps is not None:
        ratings = figures.reviews["rating"].count()
        yield f"The Net Promoter Score is {figures.nps:+.0f}, from {ratings:,} ratings."


def _most(themes: pd.DataFrame, total: int) -> Iterator[str]:
    if not themes["reviews"].any():
        yield "The texts hold too few opinions of any one subject to form a theme."
    for polarity, opening in (
        ("negative", "The commonest complaint is about"),
        ("positive", "The most praised is"),
    ):
        top = themes[themes[polarity] > 0].sort_values(polarity, ascending=False, kind="stable")[:3]
        if len(top):
            (first, count), *rest = zip(top["theme"], top[polarity], strict=True)
            others = " and ".join(f'"{theme}" ({share(count / total)})' for theme, count in rest)
            lead = f'{opening} "{first}", in {count:,} of {total:,} reviews ({share(count / total)})'
            yield f"{lead}, followed by {others}." if rest else f"{lead}."


def _cost(figures: Figures) -> Iterator[str]:
    field, unit = ("cost", "stars") if figures.nps is None else ("nps_cost", "NPS points")
    if figures.nps is None and figures.reviews["rating"].max() != 5:
        unit = "points"
    sure = figures.themes[
        [bool(interval) and interval[0] > 0 for interval in figures.themes.get(f"{field}_interval", [])]
    ]
    if len(sure):
        row, digits = sure.loc[(sure[field] * sure["negative"]).idxmax()], 2 if figures.nps is None else 0
        low, high = row[f"{field}_interval"]
        yield (
            f'"{row["theme"]}" costs the most in all. Other things equal, '
            f"each of its {row['negative']:,} complaints goes with "
            f"a rating {row[field]:.{digits}f} {unit} lower "
            f"(95% interval {low:.{digits}f} to {high:.{digits}f})."
        )
    elif figures.reviews["rating"].notna().any():
        yield "There is too little data to say that any complaint lowers the rating."


def _difference(figures: Figures) -> Iterator[str]:
    if len(figures.differences):
        yield difference_sentence(next(strongest(figures.differences, "share", "others_share").itertuples()))
    elif len(figures.columns.columns):
        names = " or ".join(figures.columns.columns)
        if any(segments(figures.columns)):
            yield f"No difference by {names} is larger than chance would explain."
        elif (figures.columns.nunique() > 1).any():
            yield f"There are too few reviews to compare by {names}: each value needs {FEWEST_REVIEWS}."


def _change(figures: Figures) -> Iterator[str]:
    if len(figures.changes):
        yield change_sentence(next(strongest(figures.changes, "after", "before").itertuples()))
    elif (dated := figures.reviews["date"].count()) >= 2 * FEWEST_REVIEWS:
        yield "No change over time is larger than chance would explain."
    elif dated:
        yield f"There are too few reviews with a date to test for changes: it takes {2 * FEWEST_REVIEWS}."
