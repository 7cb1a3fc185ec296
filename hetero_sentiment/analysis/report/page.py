"""The page: every number as a link to its reviews, for the template to lay out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.analysis import statements
from hetero_sentiment.analysis.destinations import TITLE
from hetero_sentiment.analysis.feedback import counted
from hetero_sentiment.analysis.figures import Figures
from hetero_sentiment.analysis.findings import cost_terms
from hetero_sentiment.analysis.report.charts import ticks
from hetero_sentiment.analysis.report.payload import payload
from hetero_sentiment.analysis.report.periods import FEWEST_REVIEWS, Periods
from hetero_sentiment.analysis.report.templates import templates
from hetero_sentiment.analysis.report.views import NO_ISSUE, Link, View, Views
from hetero_sentiment.analysis.statements import Finding
from hetero_sentiment.analysis.statistics.contrasts import segments
from hetero_sentiment.analysis.themes.codebook import Codebook

_MOST = {
    "issues": 30,
    "others": 10,
    "themes": 60,
    "contrasts": 12,
    "compared": 15,
    "segments": 20,
    "trends": 9,
}
_SEGMENTS_ABREAST = 5  # So many fit a phone, and a printed page.
_LONGEST_LABEL = 160


@dataclass(frozen=True)
class Chart:
    """Shares of reviews, by period or by segment."""

    labels: list[str]
    links: list[Link]
    marked: list[bool]
    over_time: bool

    @property
    def top(self) -> float:
        shares = [link.share for link in self.links if link.of >= FEWEST_REVIEWS]
        return min(1, ticks(0, max([0.01, *shares]), 0.01)[-1])


def insights_page(
    figures: Figures, findings: list[Finding], notes: list[str], codebook: Codebook, period: str | None
) -> str:
    environment = templates(__package__)
    environment.filters |= {"share": statements.share, "counted": counted, "label": _label}
    packed, held = payload(figures, codebook)
    return environment.get_template("insights.html").render(
        title=TITLE, page=_Page(figures, period), findings=findings, notes=notes, payload=packed, held=held
    )


class _Page:
    most, fewest = _MOST, FEWEST_REVIEWS

    def __init__(self, figures: Figures, period: str | None) -> None:
        self.figures, self.feedback, self.views = figures, figures.feedback, Views(figures)
        self.periods = Periods.of(self.feedback.reviews["date"], period)
        self.cost_field, self.cost_unit, self.cost_style = cost_terms(figures)
        self.themes = figures.themes[figures.themes["reviews"] > 0]
        self.sheet_rows = dict(zip(*self.feedback.reviews[["row", "sheet_row"]].T.to_numpy(), strict=True))
        self.differences = list(
            map(
                statements.difference, statements.distinct(figures.differences.table, "share", "others_share")
            )
        )
        self.changes = list(
            map(statements.change, statements.distinct(figures.changes.table, "after", "before"))
        )
        since = (
            []
            if figures.comparison is None
            else statements.distinct(figures.comparison.table, "after", "before")
        )
        self.comparison = [statements.change(row, exact=True) for row in since]

    def listed(self, table: pd.DataFrame, **view: str) -> list[dict[str, Any]]:
        """Issues, requests or the like, each with its link."""
        records = table.to_dict("records")
        for row in records:
            address = self.views.address({"theme": row["theme"], "issue": row["issue"] or NO_ISSUE, **view})
            row["link"] = Link(address, row["reviews"], len(self.figures.reviews))
        return records

    def anchor(self, finding: Finding) -> str:
        """Of the chart of a difference or a change."""
        charted = [one.text for one in self.comparison + self.differences + self.changes]
        return f"chart-{charted.index(finding.text)}"

    def chart(self, finding: Finding) -> Chart:
        row, view = finding.contrast, statements.view_of(finding.contrast)
        if hasattr(row, "since"):
            return self.trend(view, row.since)
        values = [
            value
            for _, value, _ in segments(self.feedback.columns.loc[self.figures.reviews.index, [row.column]])
        ]
        values = [row.value, *(value for value in values if value != row.value)][:6]
        links = [self.views.link(view | {"value": value}) for value in values]
        return Chart(values, links, [value == row.value for value in values], over_time=False)

    def trend(self, view: View, since: str = "") -> Chart:
        scope, spans = self.views.scope(view), self.periods.views()
        counts, sizes = (
            self.periods.count(scope.intersection(self.views.saying(view))),
            self.periods.count(scope),
        )
        links = [
            Link(self.views.address({**view, **span}), *both)
            for span, *both in zip(spans, counts, sizes, strict=True)
        ]
        since = since or self.views.window.get("from", "")
        return Chart(self.periods.labels(), links, [span["until"] >= since for span in spans], over_time=True)

    def costs(self) -> dict[str, Any] | None:
        """A row for each theme, the costliest in all first, with its interval's place on one axis."""
        table = self.themes.dropna(subset=self.cost_field).rename(columns={self.cost_field: "each"})
        if table.empty:
            return None
        intervals = np.array(table[f"{self.cost_field}_interval"].tolist())
        low, high = min(0, intervals.min()), max(0.01, intervals.max())
        table = table.assign(interval=intervals.tolist(), total=table["each"] * table["negative"])
        rows = table.sort_values("total", ascending=False, kind="stable").to_dict("records")
        return {"rows": rows, "place": lambda value: round(100 * (value - low) / (high - low), 1)}

    def matrices(self) -> Iterator[dict[str, Any]]:
        """For each column that is compared: its largest values, in blocks."""
        columns = self.feedback.columns.loc[self.figures.reviews.index]
        found = self.figures.differences.table.query("issue.isna() and polarity == 'negative'")
        marks = {
            (row.column, row.value, row.theme): row.share > row.others_share for row in found.itertuples()
        }
        for column, cells in columns.items():
            sizes = cells[cells != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
            values = sizes[sizes >= FEWEST_REVIEWS].index[: _MOST["segments"]].to_numpy(object)
            blocks = np.array_split(values, -(-len(values) // _SEGMENTS_ABREAST)) if len(values) > 1 else []
            yield {
                "column": column,
                "blocks": [list(block) for block in blocks],
                "shown": len(values),
                "sizes": sizes,
                "marks": marks,
            }


def _label(text: object) -> str:
    return name if len(name := str(text)) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
