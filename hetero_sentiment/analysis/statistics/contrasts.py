"""Differences between segments and changes over time, corrected for all the tests that are made."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from hetero_sentiment.analysis.statistics.stratified import Said, Sample, confirmed, screen

ALPHA = 0.05
FEWEST_REVIEWS = 30
"""On each side of a comparison."""
MOST_SEGMENTS = 40
"""Of one column: the largest."""
KEY = ["theme", "issue", "polarity"]
DIFFERENCE = ["column", "value", *KEY, "share", "others_share", "p_adjusted"]
CHANGE = [*KEY, "column", "value", "since", "before", "after", "p_adjusted"]

_MOST_DATES = 120
_STEEP, _SUSPECT = 3, 1e-4  # Times as common, and the p-value, of a rise that deserves a test of its own.


@dataclass(frozen=True)
class Contrasts:
    table: pd.DataFrame
    """Those that survive Bonferroni's correction, the surest first."""
    tests: int
    """How many could be made."""


def segments(columns: pd.DataFrame) -> Iterator[tuple[str, str, NDArray[np.bool_]]]:
    """Each column's name and value that is large enough to compare, with its reviews."""
    for column, cells in columns.items():
        sizes = cells[cells != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        fit = sizes.between(FEWEST_REVIEWS, sizes.sum() - FEWEST_REVIEWS)
        for value in sizes[fit].index[:MOST_SEGMENTS]:
            yield str(column), value, (cells == value).to_numpy(bool)


def differences(said: Said, reviews: pd.DataFrame, columns: pd.DataFrame, share: float = 1) -> Contrasts:
    """Each segment against the rest, among reviews of one product, unless the segment is a set of products.

    `reviews` has `user`, `product`, `language`, `length` and `date`. These tests get `share` of the alarms.
    """
    tried = []
    for column, cells in columns.items():
        rows = np.flatnonzero(cells != "")
        values = cells.iloc[rows].groupby(reviews["product"].to_numpy()[rows]).transform("nunique")
        sample = Sample.of(said, reviews, rows, by_product=(values == 1).mean() < 0.9)
        for _, value, inside in segments(columns[[column]]):
            p_values, informs = screen(sample, inside[rows, None])
            tried += [(column, value, sample, inside[rows], p_values[0])] if informs[0] else []
    tests, found = len(tried) * len(said.keys), []
    for column, value, sample, side, p_values in tried:
        for key in np.flatnonzero(p_values * tests < ALPHA * share).tolist():
            p_value, ours, theirs = confirmed(sample, side, key)
            found.append((column, value, *said.keys[key], ours, theirs, p_value * tests / share))
    return Contrasts(_surviving(found, DIFFERENCE), tests)


def changes(
    said: Said, reviews: pd.DataFrame, columns: pd.DataFrame, share: float = 1, since: float | None = None
) -> Contrasts:
    """Before against after each of many dates, or the day `since`; for all reviews, and for each segment."""
    tried = list(_over_time(said, reviews, columns, since))
    tests, found = sum(p_values.size for *_, p_values in tried), []
    for column, value, sample, days, starts, p_values in tried:
        for key in np.flatnonzero(p_values.min(0) * tests < ALPHA * share).tolist():
            start = _likeliest(starts[p_values[:, key] * tests < ALPHA * share], days, sample.hits(key))
            p_value, after, before = confirmed(sample, days >= start, key)
            day = str(np.datetime64(int(start), "D"))
            found.append((*said.keys[key], column, value, day, before, after, p_value * tests / share))
    return Contrasts(_surviving(found, CHANGE), tests)


def steep_rises(said: Said, reviews: pd.DataFrame, columns: pd.DataFrame) -> list[int]:
    """The keys that may have become several times as common at some date, the likeliest first."""
    best = np.ones(len(said.keys))
    for *_, sample, days, starts, p_values in _over_time(said, reviews, columns, None):
        for key in np.flatnonzero(p_values.min(0) < _SUSPECT).tolist():
            later, hits = days >= starts[p_values[:, key].argmin()], sample.hits(key)
            if hits[later].mean() >= _STEEP * hits[~later].mean():
                best[key] = min(best[key], p_values[:, key].min())
    return [key for key in np.argsort(best, kind="stable").tolist() if best[key] < 1]


def _over_time(
    said: Said, reviews: pd.DataFrame, columns: pd.DataFrame, since: float | None
) -> Iterator[tuple[str | None, str | None, Sample, np.ndarray, np.ndarray, np.ndarray]]:
    """For each scope: its column and value, its reviews and their days, the dates, and p by date and key."""
    dates = reviews["date"].to_numpy(float)
    for column, value, inside in [(None, None, np.ones(len(dates), bool)), *segments(columns)]:
        days = dates[rows := np.flatnonzero(inside & ~np.isnan(dates))]
        starts = _first_days(days) if since is None else np.array([since])
        earlier = np.sort(days).searchsorted(starts)
        starts = starts[(earlier >= FEWEST_REVIEWS) & (earlier <= len(days) - FEWEST_REVIEWS)]
        if len(starts := starts[:: len(starts) // _MOST_DATES + 1]) and len(said.keys):
            p_values, informs = screen(sample := Sample.of(said, reviews, rows), days[:, None] >= starts)
            if informs.any():
                yield column, value, sample, days, starts[informs], p_values[informs]


def _likeliest(starts: np.ndarray, days: np.ndarray, hits: NDArray[np.bool_]) -> float:
    """The date at which two shares fit best. Far in the tail, p-values are too rough to tell dates apart."""
    later = days[:, None] >= starts
    sizes = np.array([later.sum(0), (~later).sum(0)])
    counts = np.array([later[hits].sum(0), (~later[hits]).sum(0)])
    entropy = sizes * (special.entr(counts / sizes) + special.entr(1 - counts / sizes))
    return starts[entropy.sum(0).argmin()]


def _first_days(days: np.ndarray) -> np.ndarray:
    """Of months, or of weeks in under a year of data."""
    dates = np.floor(days).astype("datetime64[D]")
    if len(days) and np.ptp(days) < 365:
        return np.unique(np.busday_offset(dates, 0, "backward", weekmask="Mon")).astype(float)
    return np.unique(dates.astype("datetime64[M]")).astype("datetime64[D]").astype(float)


def _surviving(rows: list[tuple], names: list[str]) -> pd.DataFrame:
    table = pd.DataFrame([row for row in rows if row[-1] < ALPHA], columns=names, dtype=object)
    table = table.astype(dict.fromkeys(names[-3:], float))
    return table.sort_values("p_adjusted", kind="stable", ignore_index=True)
