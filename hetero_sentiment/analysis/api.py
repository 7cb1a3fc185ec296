"""`insights`: the public face of the analysis. It needs no training, and imports no DGL."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from hetero_sentiment.analysis import cache, narrowing
from hetero_sentiment.analysis.figures import Figures, compute
from hetero_sentiment.analysis.findings import findings
from hetero_sentiment.analysis.report.page import PERIODS, insights_page
from hetero_sentiment.analysis.themes.codebook import Codebook, read_codebook, to_toml
from hetero_sentiment.analysis.themes.wording import Wording
from hetero_sentiment.opinions.languages import warn_of_language
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.atomic import atomic
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress, silent
from hsent_core.tables import beside, cell_text
from hsent_core.tables.workbooks import write_workbook

FORMATS = (".html", ".htm", ".xlsx", ".json")


class Insights:
    """What `insights` found. docs/insights.md describes the columns.

    Attributes:
        findings: The main results, as sentences.
        themes: A row for each theme, most complaints first.
        mentions: A row for each mention, with its `theme`. Every count can be rebuilt from it.
        differences, changes: Those that survive the correction for the number of tests.
    """

    def __init__(
        self,
        figures: Figures,
        mentions: pd.DataFrame,
        codebook: Codebook,
        about: dict[str, Any],
        period: str | None,
    ) -> None:
        self.findings, self.themes, self.mentions = findings(figures), figures.themes, mentions
        self.differences, self.changes = figures.differences, figures.changes
        self._figures, self._codebook, self._about, self._period = figures, codebook, about, period

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    def to_dict(self) -> dict[str, Any]:
        """What `hsent insights --json` prints."""
        records = {
            name: table.astype(object).where(table.notna(), None).to_dict("records")
            for name, table in self._tables().items()
        }
        return {
            "reviews": len(self._figures.reviews),
            "findings": self.findings,
            "nps": self._figures.nps,
            **records,
        }

    def save(self, path: str | Path) -> None:
        """Write the report. The extension picks a page (`.html`), a workbook (`.xlsx`) or `.json`."""
        suffix = check_output(path)
        with atomic(path) as partial:
            if suffix == ".xlsx":
                write_workbook(partial, self._sheets())
            elif suffix == ".json":
                partial.write_text(json.dumps(self.to_dict()) + "\n")
            else:
                page = insights_page(self._figures, self.findings, self._about, self._period)
                partial.write_text(page, encoding="utf-8", errors="replace")

    def save_themes(self, path: str | Path) -> None:
        """Write the themes as a codebook, to edit and to pass as `themes`."""
        with atomic(path) as partial:
            partial.write_text(to_toml(self._codebook), encoding="utf-8")

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {
            "themes": self.themes,
            "set_apart": self._figures.apart,
            "differences": self.differences,
            "changes": self.changes,
        }

    def _sheets(self) -> dict[str, pd.DataFrame]:
        """As `_tables`, with a plain value in every cell."""
        sheets, quotes = {"Findings": pd.DataFrame({"finding": self.findings})}, []
        for name, table in self._tables().items():
            if "quotes" in table:
                quotes += [
                    {"theme": row.theme, **quote} for row in table.itertuples() for quote in row.quotes
                ]
                table = table.drop(columns="quotes").assign(terms=table["terms"].map(", ".join))
            for column in [column for column in table if column.endswith("_interval")]:
                for end, side in enumerate(("low", "high")):
                    table[column.replace("interval", side)] = [
                        pair[end] if pair else None for pair in table[column]
                    ]
                del table[column]
            sheets[name.replace("_", " ").capitalize()] = table
        return sheets | {"Quotes": pd.DataFrame(quotes, columns=["theme", "row", "polarity", "text"])}


def check_output(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS or Path(path).is_dir():
        raise UsageError(f"Cannot tell the format of {path}. Name a file that ends in .html, .xlsx or .json.")
    return suffix


def insights(
    data: pd.DataFrame | str | Path,
    *,
    by: str | Iterable[str] | None = None,
    where: Mapping[str, Any] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    period: str | None = None,
    nps: bool = False,
    themes: str | Path | None = None,
    lang: str = "en",
    tagger: str | Path | None = None,
    device: str = "auto",
    read: ReadOptions | None = None,
    progress: Progress = silent,
) -> Insights:
    """What the texts of a table praise and complain about, what it costs, who differs and what has changed.

    Args:
        by: The columns to compare by. By default, the product's.
        where: For each column, the value that rows must have, or a list of alternatives.
        since, until: The first and last day, month or year.
        period: Of the page's trends: `week`, `month`, `quarter` or `year`.
        nps: Read ratings from 0 to 10 as a Net Promoter Score.
        themes: A codebook. Without one, themes are found in the whole table, whatever narrows its rows.
    """
    if period not in (None, *PERIODS):
        raise UsageError(f'The period is "{period}". Choose from {", ".join(PERIODS)}.')
    codebook = None if themes is None else read_codebook(themes)
    whole = load_reviews(data, read or ReadOptions(), rated=False)
    table, others = (
        part.set_axis(part.index + 1)[whole.table["text"].to_numpy() != ""]
        for part in (whole.table, whole.others)
    )
    if table.empty:
        raise DataError(f"{whole.name} has no text to analyse. Check --text-col.")
    feedback = replace(whole, table=table.astype({"user": object, "product": object}), others=others)
    wanted = [
        (column, cell_text(value))
        for column, values in (where or {}).items()
        for value in (values if isinstance(values, list | tuple | set) else [values])
    ]
    first, last = (None if day is None else str(day) for day in (since, until))
    rows = narrowing.narrowed(feedback, wanted, first, last)
    names = (
        [by]
        if isinstance(by, str)
        else list(feedback.conventions.columns.get("product", ()) if by is None else by)
    )
    columns = pd.DataFrame(
        dict(narrowing.column(feedback, name, "--by") for name in names), feedback.table.index
    ).loc[rows]
    ratings = feedback.table["rating"].dropna()
    if nps and not (ratings.between(0, 10).all() and ratings.max() > 5):
        raise DataError(
            f"--nps needs ratings from 0 to 10. Name their column in {feedback.name} with --rating-col."
        )
    if tagger is None:
        warn_of_language(feedback.table["text"].iloc[:500].tolist(), lang)
    mentions = cache.tagged(feedback.table["text"], Path(tagger) if tagger else None, lang, device, progress)
    mentions, codebook = cache.with_themes(
        mentions, feedback.table, codebook, Wording(lang, device), progress
    )
    mentions = mentions[mentions["row"].isin(rows)].reset_index(drop=True)
    figures = compute(mentions, codebook, feedback.table.loc[rows].drop(columns="text"), columns, nps=nps)
    filters = [f"{column} is {' or '.join(v for c, v in wanted if c == column)}" for column in dict(wanted)]
    filters += [f"the date is {word} {day}" for word, day in (("from", first), ("until", last)) if day]
    about = {
        "name": Path(feedback.name).name,
        "synthetic": feedback.synthetic,
        "without_text": len(whole.table) - len(table),
    }
    table = beside(mentions.drop(columns="matched"), others.loc[mentions["row"]].reset_index(drop=True))
    return Insights(figures, table, codebook, about | {"filters": filters}, period)
