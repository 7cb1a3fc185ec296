"""Choosing the rows to analyse, and the columns to compare by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.cells import clean_text
from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hetero_sentiment.reviews.table import Reviews
from hsent_core.errors import DataError, UsageError
from hsent_core.tables.columns import named

FIELD = "field"
"""Beside the table's own columns: the question that a text answers."""


def column(reviews: Reviews, name: str, flag: str) -> tuple[str, pd.Series]:
    """A column's name as the source spells it, and its cells as text."""
    columns = list(reviews.others.columns)
    if not (found := [column for column in columns if str(column) == name] or named(columns, [name])):
        listed = ", ".join(f'"{column!s:.40}"' for column in columns[:20]) or "none"
        raise DataError(f'{reviews.name} has no column "{name}" ({flag}). Beside the text, it has {listed}.')
    return str(found[0]), reviews.others[found[0]].astype(object).map(clean_text).astype(str)


def is_field(reviews: Reviews, name: str) -> bool:
    return name.casefold() == FIELD and not named(list(reviews.others.columns), [name])


@dataclass(frozen=True)
class Narrowing:
    where: Sequence[tuple[str, str]] = ()
    """Columns and values. Those for one column are alternatives, in any case."""
    since: str | None = None
    until: str | None = None

    def with_fields(self, reviews: Reviews) -> Reviews:
        """With only the texts of the questions that are asked for."""
        questions, chosen = list(reviews.texts.columns), []
        for value in (value for name, value in self.where if is_field(reviews, name)):
            if not (found := named(questions, [value])):
                listed = ", ".join(f'"{question}"' for question in questions)
                raise DataError(f'{reviews.name} has no field "{value}". Its texts are in {listed}.')
            chosen += found
        return replace(reviews, texts=reviews.texts[list(dict.fromkeys(chosen)) or questions])

    def passes(self, reviews: Reviews) -> pd.Series:
        """Rows before `since` pass too, as history."""
        passes, days = pd.Series(True, reviews.table.index), reviews.table["date"]
        columns = [
            (*column(reviews, name, "--where"), clean_text(value).casefold())
            for name, value in self.where
            if not is_field(reviews, name)
        ]
        for name, cells, value in columns:
            if not (cells.str.casefold() == value).any():
                listed = ", ".join(f'"{cell:.40}"' for cell in cells.value_counts().index[:8])
                raise DataError(
                    f'No row of {reviews.name} has "{value}" as its {name}. The commonest are {listed}.'
                )
            passes &= cells.str.casefold().isin([wanted for other, _, wanted in columns if other == name])
        if (self.since or self.until) and days.isna().all():
            raise DataError(
                f"{reviews.name} has no dates for --since or --until. Name their column with --date-col."
            )
        passes &= days.notna() if self.since else True
        passes &= days < _day(self.until, "--until", end=True) if self.until else True
        if not passes.any():
            raise DataError(f"No review of {reviews.name} is left. Widen --where, --since or --until.")
        return passes

    def first_day(self) -> float | None:
        return _day(self.since, "--since") if self.since else None

    def describe(self) -> list[str]:
        where = self.where
        filters = [f"{name} is {' or '.join(v for c, v in where if c == name)}" for name in dict(where)]
        days = {"from": self.since, "until": self.until}
        return filters + [f"the date is {word} {day}" for word, day in days.items() if day]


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
