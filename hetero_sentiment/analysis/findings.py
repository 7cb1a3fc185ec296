"""The figures that matter most, as plain sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hetero_sentiment.analysis.feedback import counted
from hetero_sentiment.analysis.figures import Figures
from hetero_sentiment.analysis.statements import Finding, change, difference, distinct, share
from hetero_sentiment.analysis.statistics.contrasts import FEWEST_REVIEWS, segments

_LEADING_ISSUES = 3
_MOST_OF_A_THEME = 0.7  # An issue with this share of its theme's complaints says all that the theme would.


def findings(figures: Figures) -> list[Finding]:
    parts = _nps, _against_before, _problems, _difference, _change, _leaving, _request, _praise
    found = [finding for part in parts for finding in part(figures)]
    if (total := len(figures.reviews)) < FEWEST_REVIEWS:
        found.append(Finding(f"With only {counted(total, 'review')}, these counts say little."))
    return found


def cost_terms(figures: Figures) -> tuple[str, str, str]:
    """The field of the costs that are shown, their unit, and their format."""
    if figures.nps is not None:
        return "nps_cost", "NPS points", "z.0f"
    return "cost", "stars" if figures.feedback.ratings.max() == 5 else "points", "z.2f"


def _nps(figures: Figures) -> Iterator[Finding]:
    if figures.nps is not None:
        yield Finding(
            f"The Net Promoter Score is {figures.nps:+z.0f}, from {len(figures.feedback.ratings):,} ratings."
        )


def _problems(figures: Figures) -> Iterator[Finding]:
    """The commonest issues and the costliest, and then what the themes add to them."""
    total, (field, unit, style) = len(figures.reviews), cost_terms(figures)
    themes = figures.themes[figures.themes["negative"] > 0]
    complained = figures.current.query("polarity == 'negative'")["issue"].dropna()
    issues = figures.issues[figures.issues["issue"].isin(complained)]
    issues = issues[issues["reviews"] >= min(2, issues["reviews"].max())]

    def is_sure(row: Any) -> bool:
        return (row.theme, getattr(row, "issue", None), "negative") in figures.sure_costs

    def cost(row: Any) -> str:
        low, high = getattr(row, f"{field}_interval")
        interval = f"95% interval {low:{style}} to {high:{style}}"
        return f"a rating {getattr(row, field):{style}} {unit} lower ({interval})"

    def costliest(table: pd.DataFrame, count: str) -> Any:
        sure = filter(is_sure, table.itertuples())
        return max(sure, key=lambda row: getattr(row, field) * getattr(row, count), default=None)

    leading, dearest = list(issues[:_LEADING_ISSUES].itertuples()), costliest(themes, "negative")
    if (row := costliest(issues, "reviews")) and row.Index not in issues.index[:_LEADING_ISSUES]:
        leading.append(row)
    counts = dict(zip(themes["theme"], themes["negative"], strict=True))
    covered = {row.theme for row in leading if row.reviews >= _MOST_OF_A_THEME * counts.get(row.theme, 0)}
    for row in leading:
        text = f'"{row.issue}" ({row.theme}) is raised in {row.reviews:,} of {total:,} reviews'
        text += f" ({share(row.reviews / total)})"
        text += f", and goes with {cost(row)}." if is_sure(row) else "."
        if dearest and row.theme == dearest.theme and row.theme in covered and is_sure(row):
            text, dearest = f"{text} Its theme costs the most in all.", None
        yield Finding(text, {"theme": row.theme, "issue": row.issue}, quote=next(iter(row.quotes), None))
    if not set(themes["theme"][:3]) <= covered:
        listed = ", ".join(f'"{name}" ({share(count / total)})' for name, count in list(counts.items())[:3])
        yield Finding(f"By theme, the most reviews complain about {listed}.")
    if not leading and not len(themes):
        yield Finding("The texts hold too few complaints of any one subject to form a theme.")
    if dearest:
        text = f'Of the themes, "{dearest.theme}" costs the most in all: each of its {dearest.negative:,}'
        yield Finding(
            f"{text} complaints goes with {cost(dearest)}.", {"theme": dearest.theme, "polarity": "negative"}
        )
    elif not figures.sure_costs and figures.reviews["rating"].notna().any() and not figures.is_reversed:
        yield Finding("There is too little evidence to say that any one complaint lowers the rating.")


def _difference(figures: Figures) -> Iterator[Finding]:
    columns = figures.feedback.columns.loc[figures.reviews.index]
    names = " or ".join(columns.columns)
    if len(figures.differences.table):
        yield difference(distinct(figures.differences.table, "share", "others_share")[0])
    elif figures.differences.tests:
        yield Finding(
            f"No difference by {names} is larger than chance, or the length of reviews, would explain."
        )
    elif any(segments(columns)):
        yield Finding(
            f"Nothing could be compared by {names}, whose values share no theme, language or product."
        )
    elif (columns.nunique() > 1).any():
        yield Finding(f"There are too few reviews to compare by {names}: each value needs {FEWEST_REVIEWS}.")


def _change(figures: Figures) -> Iterator[Finding]:
    if figures.comparison is not None:
        return
    if len(figures.changes.table):
        yield change(distinct(figures.changes.table, "after", "before")[0])
    elif figures.changes.tests:
        yield Finding("No change over time is larger than chance would explain.")
    elif figures.reviews["date"].notna().any():
        yield Finding(
            f"Changes could not be tested: that takes {FEWEST_REVIEWS} like reviews on each side of a week."
        )


def _against_before(figures: Figures) -> Iterator[Finding]:
    if figures.comparison is None:
        return
    yield from (change(row, exact=True) for row in distinct(figures.comparison.table, "after", "before")[:3])
    if not figures.comparison.tests:
        yield Finding(
            f"Changes could not be tested: that takes {FEWEST_REVIEWS} like reviews before, and since."
        )
    elif not len(figures.comparison.table):
        yield Finding("Nothing differs from the time before by more than chance would explain.")


def _leaving(figures: Figures) -> Iterator[Finding]:
    mentions = figures.current
    if (count := mentions["review"][mentions["intent"] == "leaving"].nunique()) > 1:
        text = f"In {count:,} reviews ({share(count / len(figures.reviews))}) the customer is leaving."
        for row in figures.leaving.query("issue.notna() and reviews > 1")[:1].itertuples():
            text += f' Their commonest complaint is "{row.issue}" ({row.reviews:,}).'
        yield Finding(text, {"intent": "leaving"})


def _request(figures: Figures) -> Iterator[Finding]:
    told = figures.issues["issue"][:_LEADING_ISSUES]
    wishes = figures.requests.query("issue.notna() and reviews > 2")
    for row in wishes[~wishes["issue"].isin(told)][:1].itertuples():
        view = {"theme": row.theme, "issue": row.issue, "intent": "request"}
        text = f'A common request, in {row.reviews:,} reviews, concerns "{row.theme}".'
        yield Finding(text, view, quote=next(iter(row.quotes), None))


def _praise(figures: Figures) -> Iterator[Finding]:
    for row in figures.themes.query("positive > 0").nlargest(1, "positive").itertuples():
        text = f'The most praised is "{row.theme}", in {counted(row.positive, "review")}'
        yield Finding(
            f"{text} ({share(row.positive / len(figures.reviews))}).",
            {"theme": row.theme, "polarity": "positive"},
        )
