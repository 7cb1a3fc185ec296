"""An edited table of mentions, turned into entries of the codebook."""

import zlib
from pathlib import Path
from typing import Any

import pandas as pd

from hetero_sentiment.analysis.themes.codebook import MAX_THEMES, OTHER, Codebook, Issue, Theme
from hetero_sentiment.analysis.themes.wording import verbatim
from hetero_sentiment.opinions.labels import POLARITIES
from hsent_core.errors import DataError, UsageError
from hsent_core.tables import cell_text, iter_table, name_key

EDITABLE = ["theme", "issue", "polarity"]
CHECK = "check"
"""The column by which edited cells are known, whichever run the table came from."""


def checks(mentions: pd.DataFrame) -> list[str]:
    return ["x" + "".join(map(_check, cells)) for cells in mentions[EDITABLE].fillna("").to_numpy()]


def read_corrections(source: pd.DataFrame | str | Path) -> pd.DataFrame:
    frames = (
        [source]
        if isinstance(source, pd.DataFrame)
        else list(iter_table(source, expect=["clause", *EDITABLE]))
    )
    table = pd.concat(frames).rename(columns=name_key)
    table = table.loc[:, ~table.columns.duplicated()]
    name = "The corrections" if isinstance(source, pd.DataFrame) else source
    if "clause" not in table or table.columns.intersection(EDITABLE).empty:
        raise DataError(
            f"{name} must have the columns clause, theme, issue and polarity, as --mentions writes them."
        )
    table = (
        table[table.columns.intersection(["clause", CHECK, *EDITABLE])]
        .astype(object)
        .map(cell_text)
        .map(str.strip)
    )
    if "polarity" in table:
        table["polarity"] = table["polarity"].str.lower()
        for row, cell in table["polarity"][~table["polarity"].isin([*POLARITIES, ""])].items():
            raise DataError(
                f'{name}, row {row}: the polarity is "{cell:.40}". Write negative, positive or neutral.'
            )
    return table[table["clause"] != ""]


def refuse_edited(path: str | Path) -> None:
    """A table of mentions that holds corrections is the user's work."""
    if Path(path).is_file() and Path(path).stat().st_size:
        rows = read_corrections(path).to_dict("records")
        if any(row.get(CHECK) and _edited(row, row[CHECK]) for row in rows):
            raise UsageError(
                f"{path} holds your corrections. Choose another name, or pass --force to replace it."
            )


def corrected(codebook: Codebook, table: pd.DataFrame, coded: pd.DataFrame) -> Codebook:
    """`coded` are this run's mentions. A table without its checks is edited where it differs from them."""
    codebook, ours = codebook.model_copy(deep=True), dict[str, list[str]]()
    for clause, check in zip(coded["clause"], checks(coded), strict=True):
        ours.setdefault(verbatim(clause), []).append(check)
    moves, polarities = {}, dict[str, Any]()
    for row in table.to_dict("records"):
        known = [row[CHECK]] if row.get(CHECK) else ours.get(verbatim(row["clause"]), [""])
        edited = min((_edited(row, check) for check in known), key=len)
        if "polarity" in edited:
            polarities[row["clause"]] = row["polarity"] or "neutral"
        if edited - {"polarity"}:
            moves[row["clause"]] = row, edited
    _unlist(codebook, set(map(verbatim, moves)), set(map(verbatim, polarities)))
    for clause, polarity in polarities.items():
        codebook.polarity.setdefault(polarity, []).append(clause)
    homes = {verbatim(name): (theme, name) for theme, _, name, _ in codebook.issues()}
    for clause, (row, edited) in moves.items():
        home, issue = homes.get(verbatim(row.get("issue", "")), (None, row.get("issue", "")))
        name = home if home and "theme" not in edited else row.get("theme") or OTHER
        name = next((known for known in codebook.themes if verbatim(known) == verbatim(name)), name)
        theme = codebook.themes.setdefault(name, Theme())
        if issue and ("issue" in edited or home in (None, name)):
            issues = theme.strengths if row.get("polarity") == "positive" else theme.issues
            entry: Issue | Theme = issues.setdefault(issue, Issue())
        else:  # The issue of the theme that it has left does not go with it.
            entry = theme
        entry.examples, entry.automatic = [clause, *entry.examples], False
    if len(codebook.themes) > MAX_THEMES:
        raise DataError(f"The corrections make more than {MAX_THEMES} themes, which is the limit.")
    return codebook


def _unlist(codebook: Codebook, moved: set[str], rejudged: set[str]) -> None:
    """A theme or an issue that loses all its examples has been renamed, and goes."""
    for side, clauses in codebook.polarity.items():
        codebook.polarity[side] = [clause for clause in clauses if verbatim(clause) not in rejudged]
    for name, theme in list(codebook.themes.items()):
        for issues in (theme.issues, theme.strengths):
            for own, issue in list(issues.items()):
                kept = [text for text in issue.examples if verbatim(text) not in moved]
                if issue.examples and not kept:
                    del issues[own]
                issue.examples = kept
        kept = [text for text in theme.examples if verbatim(text) not in moved]
        if theme.examples and not (kept or theme.terms or theme.issues or theme.overall):
            del codebook.themes[name]
        theme.examples = kept


def _edited(row: dict, check: str) -> set[str]:
    parts = {name: check[1 + 4 * at : 5 + 4 * at] for at, name in enumerate(EDITABLE)}
    return {name for name in EDITABLE if name in row and _check(row[name]) != parts[name]}


def _check(cell: str) -> str:
    """Blind to case and punctuation, which a spreadsheet may change."""
    return f"{zlib.crc32(verbatim(cell).encode()) % 2**16:04x}"
