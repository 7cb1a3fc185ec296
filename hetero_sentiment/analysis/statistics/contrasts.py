"""Differences between segments and changes over time, by Fisher's exact test, corrected for all
tests made."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import hypergeom

ALPHA = 0.05
FEWEST_REVIEWS = 30
"""On each side of a comparison."""
MOST_SEGMENTS = 40
"""Of one column: the largest."""
DIFFERENCE = ["column", "value", "theme", "polarity", "share", "others_share", "p_adjusted"]
CHANGE = ["theme", "polarity", "column", "value", "since", "before", "after", "p_adjusted"]

_MOST_DATES = 120
_STEEP = 6  # Times as common.

Counts = NDArray[np.int64]


def segments(columns: pd.DataFrame) -> Iterator[tuple[str, str, NDArray[np.bool_]]]:
    """Each column's name and value that is large enough to compare, with its reviews."""
    for column, cells in columns.items():
        sizes = cells[cells != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        for value in sizes[sizes.between(FEWEST_REVIEWS, len(cells) - FEWEST_REVIEWS)].index[:MOST_SEGMENTS]:
            yield str(column), value, (cells == value).to_numpy(bool)


def contrasts(
    said: pd.DataFrame, columns: pd.DataFrame, days: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The differences and the changes that survive Bonferroni's correction over both, the surest first.

    `said` has a row for each review, and a column of booleans for each (theme, polarity).
    """
    hits, differences, changes, tests = said.to_numpy(bool), [], [], 0
    scopes = [(None, None, np.ones(len(said), bool)), *segments(columns)]
    for column, value, inside in scopes:
        if column:
            outside = ~inside & (columns[column] != "").to_numpy(bool)
            ours, theirs = hits[inside].sum(0), hits[outside].sum(0)
            if outside.sum() >= FEWEST_REVIEWS:
                p_values = _fisher(ours, inside.sum(), theirs, outside.sum())
                shares = zip(said.columns, ours / inside.sum(), theirs / outside.sum(), p_values, strict=True)
                differences += [(column, value, *key, *figures) for key, *figures in shares]
                tests += len(p_values)
        dated = inside & days.notna().to_numpy()
        starts, earlier, before = _before_each_date(days.to_numpy()[dated], hits[dated])
        if len(starts):
            later, after = dated.sum() - earlier, hits[dated].sum(0) - before
            p_values = _fisher(before, earlier, after, later)
            for number, (key, at) in enumerate(zip(said.columns, p_values.argmin(0), strict=True)):
                shares_then = before[at, number] / earlier[at, 0], after[at, number] / later[at, 0]
                changes.append((*key, column, value, str(starts[at]), *shares_then, p_values[at, number]))
            tests += p_values.size

    def surviving(rows: list, names: list[str]) -> pd.DataFrame:
        table = pd.DataFrame(
            [(*row[:-1], row[-1] * tests) for row in rows if row[-1] * tests < ALPHA], columns=names
        )
        return table.sort_values("p_adjusted", kind="stable", ignore_index=True)

    return surviving(differences, DIFFERENCE), surviving(changes, CHANGE)


def steep_rises(days: NDArray[np.float64], hits: NDArray[np.bool_], alpha: float) -> NDArray[np.float64]:
    """For each column of `hits`, how many times as common it became at its steepest rise, or 0 if it has
    none that is steep, and significant at `alpha` after a correction for the dates tried."""
    _, earlier, before = _before_each_date(days, hits)
    later, after = len(hits) - earlier, hits.sum(0) - before
    times = after / later / ((before + 0.5) / earlier)
    dates, columns = steep = np.nonzero(times >= _STEEP)
    p_values = _fisher(before[steep], earlier[dates, 0], after[steep], later[dates, 0])
    rises = np.zeros(hits.shape[1])
    np.maximum.at(rises, columns, times[steep] * (p_values * len(earlier) < alpha))
    return rises


def _before_each_date(
    days: NDArray[np.float64], hits: NDArray[np.bool_]
) -> tuple[np.ndarray, Counts, Counts]:
    """The dates to test; for each, the reviews before it, (dates, 1), and their hits, (dates, columns).

    The dates are the firsts of months, or Mondays in under a year of data, and leave enough reviews
    on each side.
    """
    order = np.argsort(days, kind="stable")
    dates = np.floor(days[order]).astype("datetime64[D]")
    if len(days) and np.ptp(days) < 365:
        starts = np.unique(np.busday_offset(dates, 0, "backward", weekmask="Mon"))
    else:
        starts = np.unique(dates.astype("datetime64[M]")).astype("datetime64[D]")
    earlier = np.searchsorted(dates, starts)
    usable = np.flatnonzero((earlier >= FEWEST_REVIEWS) & (earlier <= len(days) - FEWEST_REVIEWS))
    usable = usable[:: len(usable) // _MOST_DATES + 1]
    return starts[usable], earlier[usable, None], hits[order].cumsum(0, np.int32)[earlier[usable] - 1]


def _fisher(first: Counts, first_size: Counts, second: Counts, second_size: Counts) -> NDArray[np.float64]:
    """Two-sided p-values, as twice the smaller tail."""
    table = first_size + second_size, first + second, first_size
    return np.minimum(
        1, 2 * np.minimum(hypergeom.sf(first - 1, *table), hypergeom.sf(second - 1, *table[:2], second_size))
    )
