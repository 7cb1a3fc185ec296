"""`Insights`: what the analysis found, as tables, as a dict and as files."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.destinations import check_report
from hetero_sentiment.analysis.figures import Figures
from hetero_sentiment.analysis.findings import findings
from hetero_sentiment.analysis.report.page import insights_page
from hetero_sentiment.analysis.report.workbook import write_insights
from hetero_sentiment.analysis.themes.codebook import OTHER, Codebook, to_toml
from hetero_sentiment.analysis.themes.corrections import CHECK, checks
from hetero_sentiment.opinions.table import COLUMNS
from hsent_core.atomic import atomic
from hsent_core.outputs import refuse_edited_file
from hsent_core.tables import beside

_NEW = 10  # What is so many times as common as before is new.


class Insights:
    """What `insights` found. docs/insights.md describes the columns.

    Attributes:
        findings, notes: The main results, and what a reader must know about the data, as sentences.
        themes, issues: A row for each, most complaints first.
        mentions: A row for each mention, with its `theme` and `issue`. Every count can be rebuilt from it.
        differences, changes: Those that survive the correction for the number of tests.
    """

    def __init__(self, figures: Figures, codebook: Codebook, notes: list[str], period: str | None) -> None:
        self._figures, self._codebook, self._period = figures, codebook, period
        self._findings = findings(figures)
        self.findings, self.notes = list(map(str, self._findings)), notes
        self.themes, self.issues = figures.themes, figures.issues
        self.differences, self.changes = figures.differences.table, figures.changes.table

    def __repr__(self) -> str:
        return "\n".join(self.findings + self.notes)

    @property
    def mentions(self) -> pd.DataFrame:
        feedback, table = self._figures.feedback, self._figures.current.reset_index(drop=True)
        ids = feedback.reviews["id"].where(feedback.reviews["id"] != "", feedback.reviews["row"].astype(str))
        ours = table[[*COLUMNS, "theme", "issue"]].assign(
            id=ids[table["review"]].to_numpy(), **{CHECK: checks(table)}
        )
        has_ids = feedback.reviews["id"].ne("").any()
        others = feedback.others.drop(columns="id", errors="ignore") if has_ids else feedback.others
        return beside(ours, others.loc[table["review"]].reset_index(drop=True))

    def to_dict(self) -> dict[str, Any]:
        """What `hsent insights --json` prints."""
        figures = self._figures
        complaints = figures.current.query("polarity == 'negative'")["theme"]

        def with_issues(themes: pd.DataFrame) -> list[dict]:
            kinds = {"issues": figures.issues, "strengths": figures.strengths}
            return [
                theme
                | {
                    kind: _records(own[own["theme"] == theme["theme"]].drop(columns="theme"))
                    for kind, own in kinds.items()
                }
                for theme in _records(themes)
            ]

        return {
            "reviews": len(figures.reviews),
            "left_out": figures.feedback.left_out,
            "findings": self.findings,
            "notes": self.notes,
            "nps": figures.nps,
            "coverage": float((complaints != OTHER).mean()) if len(complaints) else None,
            "themes": with_issues(figures.themes),
            "set_apart": with_issues(figures.apart),
            "requests": _records(figures.requests),
            "leaving": _records(figures.leaving),
            "differences": _records(self.differences),
            "changes": _records(self.changes),
            "comparison": self._comparison(),
        }

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write the report. The extension picks a page (`.html`), a workbook (`.xlsx`) or `.json`.

        Without `force`, it replaces nothing but an earlier report.
        """
        suffix = check_report(path, force=force)
        with atomic(path) as partial:
            if suffix == ".xlsx":
                write_insights(partial, self._figures, self.findings + self.notes, self._period)
            elif suffix == ".json":
                partial.write_text(json.dumps(self.to_dict()) + "\n")
            else:
                page = insights_page(self._figures, self._findings, self.notes, self._codebook, self._period)
                partial.write_text(page, encoding="utf-8", errors="replace")

    def save_themes(self, path: str | Path, *, force: bool = False) -> None:
        """Write the codebook, to edit and to pass as `themes`. Without `force`, it replaces no other file."""
        text = to_toml(self._codebook).encode(errors="replace")
        if not (Path(path).is_file() and Path(path).read_bytes() == text):
            refuse_edited_file(None if force else path)
        with atomic(path) as partial:
            partial.write_bytes(text)

    def _comparison(self) -> dict[str, Any] | None:
        if self._figures.comparison is None:
            return None
        reviews, table = self._figures.feedback.reviews, self._figures.comparison.table

        def span(days: pd.Series) -> dict[str, Any]:
            first, last = (
                (str(np.datetime64(int(day // 1), "D")) for day in days.agg(["min", "max"]))
                if len(days)
                else (None, None)
            )
            return {"from": first, "until": last, "reviews": len(days)}

        rises, is_new = table["after"] > table["before"], table["after"] >= _NEW * table["before"]
        lists = {"new": is_new, "rising": rises & ~is_new, "falling": ~rises}
        spans = {"before": ~reviews["current"], "after": reviews["current"]}
        found: dict[str, Any] = {name: span(reviews["date"][rows]) for name, rows in spans.items()}
        return found | {name: _records(table[rows]) for name, rows in lists.items()}


def _records(table: pd.DataFrame) -> list[dict]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
