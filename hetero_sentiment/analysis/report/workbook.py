"""The workbook: the findings, tables with native charts, and every coded sentence."""

from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.figures import Figures
from hetero_sentiment.analysis.report.periods import Periods
from hetero_sentiment.analysis.report.views import Views
from hetero_sentiment.analysis.statistics.contrasts import MOST_SEGMENTS
from hsent_core.tables import beside
from hsent_core.tables.workbook_writing import MAX_CHARACTERS, MAX_ROWS, Chart, Sheet, write_workbook

_BARS, _LINES, _MOST_PERIODS = 15, 5, 600


def write_insights(path: Path, figures: Figures, findings: list[str], period: str | None) -> None:
    reviews, views = figures.feedback.reviews, Views(figures)
    sheet_rows = dict(zip(reviews["row"], reviews["sheet_row"], strict=True))
    periods = Periods.of(reviews["date"], period or "month", _MOST_PERIODS)
    saying = {
        row.issue: views.saying({"theme": row.theme, "issue": row.issue})
        for row in figures.issues.itertuples()
    }
    sentences = _sentences(figures)
    if len(sentences) >= MAX_ROWS:
        findings = [
            *findings,
            f"A sheet holds only the first {MAX_ROWS - 1:,} sentences. --mentions writes them all.",
        ]

    def bars(title: str, table: pd.DataFrame, label: str, *values: str) -> Sheet:
        return Sheet(_plain(table, sheet_rows), Chart("bar", title, label, values, _BARS))

    sheets = {
        "Findings": Sheet(pd.DataFrame({"finding": findings})),
        "Issues": bars("Reviews that raise each issue", figures.issues, "issue", "reviews"),
        "Themes": bars("Reviews that complain and praise", figures.themes, "theme", "negative", "positive"),
        f"Issues by {periods.unit}": _by_period(periods, saying),
        "Issues by segment": Sheet(_by_segment(figures, saying)),
    }
    tables = {"Requests": figures.requests, "Leaving": figures.leaving, "Strengths": figures.strengths}
    tables |= {
        "Set apart": figures.apart,
        "Differences": figures.differences.table,
        "Changes": figures.changes.table,
    }
    tables |= {} if figures.comparison is None else {"Against before": figures.comparison.table}
    sheets |= {name: Sheet(_plain(table, sheet_rows)) for name, table in tables.items()}
    write_workbook(path, sheets | {"Sentences": Sheet(sentences[: MAX_ROWS - 1])})


def _plain(table: pd.DataFrame, sheet_rows: dict[int, int]) -> pd.DataFrame:
    """With a plain value in every cell."""
    columns: dict[str, object] = {}
    for name, cells in table.items():
        if name == "quotes":
            columns["quotation"] = [own[0]["text"] if own else None for own in cells]
            columns["its row"] = [sheet_rows[own[0]["row"]] if own else None for own in cells]
        elif str(name).endswith("_interval"):
            for end, side in enumerate(("low", "high")):
                columns[str(name).replace("interval", side)] = [pair[end] if pair else None for pair in cells]
        else:
            columns[str(name)] = list(map(", ".join, cells) if name == "terms" else cells)
    return pd.DataFrame(columns)


def _by_period(periods: Periods, saying: dict[str, pd.Index]) -> Sheet:
    ours = pd.DataFrame({periods.unit: periods.labels(), "all reviews": periods.count(periods.numbers.index)})
    table = beside(ours, pd.DataFrame({issue: periods.count(reviews) for issue, reviews in saying.items()}))
    lines = tuple(table.columns[2 : 2 + _LINES])
    return Sheet(table, Chart("line", "Reviews that raise the top issues", periods.unit, lines, len(table)))


def _by_segment(figures: Figures, saying: dict[str, pd.Index]) -> pd.DataFrame:
    rows = []
    for column, cells in figures.feedback.columns.loc[figures.reviews.index].items():
        sizes = cells[cells != ""].value_counts()[:MOST_SEGMENTS]
        for theme, issue in figures.issues[["theme", "issue"]].to_numpy():
            counts = cells.reindex(saying[issue]).value_counts().reindex(sizes.index, fill_value=0)
            rows += [
                (theme, issue, column, value, n, sizes[value], n / sizes[value])
                for value, n in counts.items()
            ]
    return pd.DataFrame(
        rows, columns=["theme", "issue", "column", "value", "reviews", "all reviews", "share"]
    )


def _sentences(figures: Figures) -> pd.DataFrame:
    """`counts` is 1 for a review's first sentence of an issue, so that a pivot table can sum reviews."""
    mentions = figures.current.reset_index(drop=True)
    reviews = figures.feedback.reviews.loc[mentions["review"]].reset_index(drop=True)
    days = np.floor(reviews["date"].to_numpy()).astype("datetime64[D]")
    table = reviews[["sheet_row", "id", "product", "rating"]].rename(columns={"sheet_row": "row"})
    table = table.assign(
        date=days.astype(object),
        month=pd.Series(days.astype("datetime64[M]").astype(str)).mask(np.isnat(days)),
    )
    table = table.join(mentions[["theme", "issue", "polarity", "intent", "field"]]).assign(
        **{name: mentions[name].str[:MAX_CHARACTERS] for name in ("clause", "sentence")},
        counts=1 - mentions.duplicated(["review", "theme", "issue", "polarity"]),
    )
    columns = figures.feedback.columns.loc[mentions["review"]].reset_index(drop=True)
    table = table.loc[
        :,
        (table.astype(object).fillna("") != "").any() | table.empty | table.columns.isin(["issue", "intent"]),
    ]
    return beside(
        table,
        columns.loc[
            :, [name not in table or not table[name].equals(cells) for name, cells in columns.items()]
        ],
    )
