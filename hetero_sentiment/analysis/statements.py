"""A finding, and those that state a difference or a change."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.themes.wording import stems

_MOSTLY_GENERAL = 0.6


class Finding(NamedTuple):
    text: str
    view: dict[str, Any] | None = None
    """What its reviews have in common."""
    contrast: Any = None
    """The row of a difference or a change."""
    quote: dict | None = None

    def __str__(self) -> str:
        return self.text + (f' For example: "{self.quote["text"]}"' if self.quote else "")


def share(fraction: float) -> str:
    return f"{fraction:.1%}" if 0 < fraction < 0.0995 else f"{fraction:.0%}"


def day_name(day: str) -> str:
    when = date.fromisoformat(day)
    return f"{when.day} " * (when.day > 1) + f"{when:%B %Y}"


def distinct(table: pd.DataFrame, first: str, second: str) -> list[Any]:
    """Differences or changes, the most useful first, without those that another one says already.

    That is by Cohen's h, with more complaints ahead of all else, and an issue ahead of its theme. What only
    repeats a segment's name, as mint does for the mint flavour, comes after the rest.
    """

    def merit(row: Any) -> tuple[bool, bool, bool, float]:
        ours, theirs = getattr(row, first), getattr(row, second)
        named = {stem for stem in stems(row.value or "", "en") if len(stem) > 2}
        repeats = not named.isdisjoint(stems(f"{row.theme} {row.issue or ''}", "en"))
        size = abs(np.arcsin(ours**0.5) - np.arcsin(theirs**0.5)) * (1.5 if row.issue else 1)
        return row.polarity == "negative", not repeats, ours > theirs, size

    def says_the_same(row: Any, other: Any) -> bool:
        rises = [getattr(one, first) > getattr(one, second) for one in (row, other)]
        is_kin = (row.theme, row.polarity) == (other.theme, other.polarity)
        if not is_kin or (row.issue and other.issue and row.issue != other.issue):
            return False
        if first == "share":  # That the others have less goes without saying.
            return row.column == other.column and (row.value == other.value or rises == [False, True])
        return rises[0] == rises[1] and (row.value == other.value or None in (row.value, other.value))

    def is_news(row: Any) -> bool:
        """A segment's change is, only if it is far larger than that of all reviews."""
        of_all = general.get((row.theme, row.issue, row.polarity)) if row.value else None
        return of_all is None or of_all / (row.after - row.before) < _MOSTLY_GENERAL

    rows, kept = list(table.itertuples()), list[Any]()
    general = {(row.theme, row.issue, row.polarity): row.after - row.before for row in rows if not row.value}
    for row in sorted(filter(is_news, rows), key=merit, reverse=True):
        kept += [] if any(says_the_same(row, other) for other in kept) else [row]
    return kept


def difference(row: Any) -> Finding:
    subject, verb = _talk(row)
    text = (
        f"{subject} {verb} {'more' if row.share > row.others_share else 'less'} common for {row.value} "
        f"({row.column}): {share(row.share)} of its reviews, against {share(row.others_share)} of the others."
    )
    return Finding(text, view_of(row), row)


def change(row: Any, *, exact: bool = False) -> Finding:
    """An `exact` date is the user's, and any other is our best guess."""
    verb = ("rose" if row.after > row.before else "fell") + f" for {row.value}" * bool(row.value)
    when = f"{'from' if exact else 'around'} {day_name(row.since)}"
    text = f"{_talk(row)[0]} {verb} {when}: {share(row.before)} of reviews before, {share(row.after)} since."
    return Finding(text, view_of(row) | {"from": row.since}, row)


def view_of(row: Any) -> dict[str, Any]:
    view = {"theme": row.theme} | ({"issue": row.issue} if row.issue else {"polarity": row.polarity})
    return view | ({"column": row.column, "value": row.value} if row.value else {})


def _talk(row: Any) -> tuple[str, str]:
    if row.issue:
        return f'"{row.issue}" ({row.theme})', "is"
    if row.polarity == "positive":
        return f'Praise of "{row.theme}"', "is"
    return f'Complaints about "{row.theme}"', "are"
