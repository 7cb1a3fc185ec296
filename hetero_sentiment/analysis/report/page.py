"""The page of insights: its tables and charts, and the sentences behind them."""

import json
import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.analysis import findings
from hetero_sentiment.analysis.figures import Figures
from hetero_sentiment.analysis.quotes import varied
from hetero_sentiment.analysis.report import charts
from hetero_sentiment.analysis.report.templates import templates
from hetero_sentiment.analysis.statistics.contrasts import segments

PERIODS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}

_SEGMENTS_SHOWN, _COLUMNS_SHOWN, _THEMES_SHOWN, _LISTED = 12, 4, 40, 10
_MOST_PERIODS, _USUAL_PERIODS, _FEWEST_IN_A_PERIOD = 120, 36, 10
_SENTENCE_BYTES = 5_000_000
_LABEL = 80  # Characters of a user's value.


def choose_period(days: pd.Series, asked: str | None) -> tuple[str, pd.Series]:
    """The period asked for, or else the shortest that keeps the chart readable; and each review's period."""
    dates = pd.to_datetime(days.dropna(), unit="D")
    for name in [asked] if asked else PERIODS:
        periods = dates.dt.to_period(PERIODS[name])
        if not len(periods) or (periods.max() - periods.min()).n < min(
            _USUAL_PERIODS, max(6, len(dates) / 40)
        ):
            break
    return name, periods


def insights_page(figures: Figures, sentences: list[str], about: dict[str, Any], period: str | None) -> str:
    """`about` has the source's `name`, whether it is `synthetic`, the `filters`, and the rows
    `without_text`."""
    themes = figures.themes[figures.themes["reviews"] > 0][:_THEMES_SHOWN]
    rows = [*themes.to_dict("records"), *figures.apart.to_dict("records")]
    period, periods = choose_period(figures.reviews["date"], period)
    matrices, trends = _matrices(figures, themes), _trends(figures, themes, periods)
    scopes = {"all": figures.reviews.index} | {
        scope["key"]: scope["rows"] for m in matrices for scope in m["segments"]
    }
    environment = templates(__package__)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"share": findings.share, "label": lambda text: f"{text:.{_LABEL}}"}
    differences = findings.strongest(figures.differences, "share", "others_share")
    changes = findings.strongest(figures.changes, "after", "before")
    return environment.get_template("insights.html").render(
        **about,
        findings=[f"{sentence:.600}" for sentence in sentences],
        total=len(figures.reviews),
        themes=rows[: len(themes)],
        apart=rows[len(themes) :],
        unshown=len(figures.themes) - len(themes),
        widest=max([1, *(max(row["negative"], row["positive"]) for row in rows)]),
        costs=_costs(figures, themes),
        rated=int(figures.reviews["rating"].count()),
        allows_for=figures.allows_for,
        matrices=matrices,
        differences=[
            f"{findings.difference_sentence(row):.600}" for row in differences[:_LISTED].itertuples()
        ],
        changes=[f"{findings.change_sentence(row):.600}" for row in changes[:_LISTED].itertuples()],
        counts={"differences": len(differences), "changes": len(changes)},
        period=period,
        trends=trends,
        behind=_sentences_behind(
            figures, [row["theme"] for row in rows], scopes, periods[periods.isin(trends["periods"])]
        ),
    )


def _costs(figures: Figures, themes: pd.DataFrame) -> dict[str, Any] | None:
    """Points of the chart of cost against frequency, in percent of its width and height."""
    field = "cost" if figures.nps is None else "nps_cost"
    known = themes.assign(number=range(len(themes)))[themes[field].notna()] if len(themes) else themes
    if known.empty:
        return None
    shares, costs = known["negative"] / len(figures.reviews), known[field].astype(float)
    across, up = charts.ticks(0, shares.max()), charts.ticks(min(0, costs.min()), max(costs.max(), 0.01))

    def place(value: float, ticks: list[float]) -> float:
        return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    points = [
        {
            **row,
            "value": row[field],
            "interval": row[f"{field}_interval"],
            "x": place(x, across),
            "y": place(row[field], up),
        }
        for row, x in zip(known.to_dict("records"), shares, strict=True)
    ]
    return {
        "unit": "NPS points"
        if field == "nps_cost"
        else "stars"
        if figures.reviews["rating"].max() == 5
        else "points",
        "style": ".0f" if field == "nps_cost" else ".2f",
        "points": sorted(points, key=lambda point: -point["value"] * point["negative"]),
        "across": [(place(tick, across), f"{100 * tick:g}%") for tick in across],
        "up": [(place(tick, up), f"{tick:g}") for tick in up],
    }


def _matrices(figures: Figures, themes: pd.DataFrame) -> list[dict[str, Any]]:
    """For each column that is compared, its largest segments with their complaints about each theme."""
    by_column, complaints = (
        defaultdict(list),
        figures.said[[(theme, "negative") for theme in themes["theme"]]],
    )
    sure = figures.differences[figures.differences["polarity"] == "negative"]
    higher = {(row.column, row.value, row.theme): row.share > row.others_share for row in sure.itertuples()}
    for number, (column, value, inside) in enumerate(segments(figures.columns)):
        counts = complaints[inside].sum().tolist()
        cells = [
            (count, higher.get((column, value, theme)))
            for count, theme in zip(counts, themes["theme"], strict=True)
        ]
        by_column[column].append(
            {"key": f"s{number}", "value": value, "rows": figures.reviews.index[inside], "cells": cells}
        )
    return [
        {
            "column": column,
            "segments": found[:_SEGMENTS_SHOWN],
            "values": figures.columns[column].replace("", None).nunique(),
        }
        for column, found in list(by_column.items())[:_COLUMNS_SHOWN]
    ]


def _trends(figures: Figures, themes: pd.DataFrame, periods: pd.Series) -> dict[str, Any]:
    """The latest periods, the reviews in each, and for each theme the complaints in each."""
    if periods.nunique() < 2:
        return {"periods": []}
    span = pd.period_range(max(periods.min(), periods.max() - _MOST_PERIODS + 1), periods.max())
    said = figures.said.loc[periods.index, [(theme, "negative") for theme in themes["theme"]]]
    counts, sizes = (
        said.groupby(periods).sum().reindex(span, fill_value=0),
        periods.value_counts().reindex(span, fill_value=0),
    )
    shares = counts.div(sizes.where(sizes >= _FEWEST_IN_A_PERIOD), axis=0)
    return {
        "periods": list(span),
        "labels": [_period_name(period) for period in span],
        "cut": span[0] > periods.min(),
        "sizes": sizes.tolist(),
        "fewest": _FEWEST_IN_A_PERIOD,
        "counts": counts.to_numpy().T.tolist(),
        "tops": [
            max(0.01, math.ceil(100 * top) / 100) for top in np.nan_to_num(shares.max().to_numpy(float))
        ],
    }


def _period_name(period: pd.Period) -> str:
    return period.start_time.strftime("Week of %Y-%m-%d") if period.freqstr.startswith("W") else str(period)


def _sentences_behind(
    figures: Figures, themes: list[str], scopes: dict[str, pd.Index], periods: pd.Series
) -> dict[str, Any]:
    """A sample of `sentences` as [row, text], and under `of` their numbers for each "theme polarity
    scope"."""
    quotes = figures.quotes[figures.quotes["theme"].isin(themes)]
    quotes = quotes.assign(
        key=quotes["theme"].map({theme: str(n) for n, theme in enumerate(themes)}).astype(str)
        + " "
        + quotes["polarity"].astype(str)
    )
    complaints = quotes[quotes["polarity"] == "negative"]
    dated = complaints[complaints["row"].isin(periods.index)]
    narrow = [
        complaints[complaints["row"].isin(rows)].assign(scope=key)
        for key, rows in scopes.items()
        if key != "all"
    ]
    names = dict(zip(periods.index, map(_period_name, periods), strict=True))
    narrow.append(dated.assign(scope=[names[row] for row in dated["row"]]))
    overall = [varied(group, 24).assign(scope="all") for _, group in quotes.groupby("key")]
    for each in (8, 4, 2, 1, 0):
        chosen = pd.concat([*overall, pd.concat(narrow).groupby(["key", "scope"]).head(each)])
        numbers, distinct = pd.factorize(
            pd.Series(zip(chosen["row"].tolist(), chosen["sentence"].tolist(), strict=True), dtype=object)
        )
        if (
            len(
                json.dumps(distinct.tolist())
                .replace("<", "<" * 6)
                .replace(">", ">" * 6)
                .replace("&", "&" * 6)
                .replace("'", "'" * 6)
            )
            <= _SENTENCE_BYTES
        ):
            break
    of = defaultdict(list)
    for key, scope, number in zip(chosen["key"], chosen["scope"], numbers.tolist(), strict=True):
        of[f"{key} {scope}"].append(number)
    return {"sentences": distinct.tolist(), "of": of}
