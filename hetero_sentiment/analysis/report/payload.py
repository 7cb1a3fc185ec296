"""The reviews and mentions that travel in the page, compressed, for its script to search and to list."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.figures import POLARITIES, Figures
from hetero_sentiment.analysis.themes.codebook import FORMAT, HEADING, Codebook

MAX_BYTES = 9_000_000
"""Of the payload, which leaves a tenth of 10 MB for the rest of the page."""

_CHARACTERS_FOR_A_BYTE = 4  # Text that compresses better is tried only up to this.
_FOR_EACH_ISSUE = 5


def payload(figures: Figures, codebook: Codebook) -> tuple[str, int]:
    """gzip in base64, and how many reviews it holds. If all are too many, it holds a sample."""
    reviews, mentions = figures.feedback.reviews, figures.mentions
    order = np.random.default_rng(0).random(len(reviews))
    best = mentions.sort_values("fits", ascending=False, kind="stable").groupby(
        ["theme", "issue"], dropna=False
    )
    order[reviews.index.isin(best.head(_FOR_EACH_ISSUE)["review"])] -= 1
    ranked = reviews.iloc[np.argsort(order)]
    count = int(((ranked["text"].str.len() + 20).cumsum() <= _CHARACTERS_FOR_A_BYTE * MAX_BYTES).sum())
    while True:
        data = json.dumps(
            _data(figures, codebook, ranked[:count].sort_index()), ensure_ascii=False, separators=(",", ":")
        )
        packed = base64.b64encode(gzip.compress(data.encode(errors="replace"), 4, mtime=0)).decode()
        if len(packed) <= MAX_BYTES or not count:
            return packed, count
        count = int(0.98 * count * MAX_BYTES / len(packed))


def _data(figures: Figures, codebook: Codebook, reviews: pd.DataFrame) -> dict[str, Any]:
    """Column by column, which compresses best. Names are numbered, and -1 is none."""
    mentions = figures.mentions[figures.mentions["review"].isin(reviews.index)]
    themes = pd.Index([*figures.themes["theme"], *figures.apart["theme"]])
    issues = [
        {"theme": themes.get_loc(theme), "kind": kind, "name": name}
        for theme, kind, name, _ in codebook.issues()
    ]
    numbers = {(themes[issue["theme"]], issue["name"]): number for number, issue in enumerate(issues)}
    asks, leaves = (mentions["intent"].isin([intent]).to_numpy() for intent in ("request", "leaving"))
    flags = (
        (asks & mentions["polarity"].ne("positive").to_numpy(bool)) + 2 * leaves + 4 * mentions["is_reason"]
    )
    columns = figures.feedback.columns.loc[reviews.index]

    def listed(cells: pd.Series) -> list:
        return cells.astype(object).where(cells.notna(), None).tolist()

    def coded(cells: pd.Series) -> dict[str, list]:
        codes, values = pd.factorize(cells, sort=True)
        return {"codes": codes.tolist(), "values": values.tolist()}

    return {
        "total": len(figures.feedback.reviews),
        "themes": [{"name": name} for name in themes],
        "issues": issues,
        "codebook": {
            "heading": f"{HEADING}\nformat = {FORMAT}\ndata = {json.dumps(codebook.data)}",
            "themes": [
                [name, theme.model_dump(exclude={"issues", "strengths"})]
                for name, theme in codebook.themes.items()
            ],
            "issues": [issue.model_dump() for *_, issue in codebook.issues()],
            "polarity": codebook.polarity,
        },
        "columns": [{"name": name} | coded(cells) for name, cells in columns.items()],
        "reviews": {
            **{name: listed(reviews[name]) for name in ("text", "id", "sheet_row", "rating")},
            "day": listed(np.floor(reviews["date"]).astype("Int64")),
            "product": coded(reviews["product"]),
        },
        "mentions": {
            "step": np.diff(reviews.index.get_indexer(mentions["review"]), prepend=0).tolist(),
            "sentence": mentions["sentence_start"].tolist(),
            "before": (mentions["clause_start"] - mentions["sentence_start"]).tolist(),
            "length": (mentions["clause_end"] - mentions["clause_start"]).tolist(),
            "after": (mentions["sentence_end"] - mentions["clause_end"]).tolist(),
            "theme": themes.get_indexer(mentions["theme"]).tolist(),
            "issue": [
                numbers.get(key, -1)
                for key in zip(mentions["theme"], mentions["issue"].fillna(""), strict=True)
            ],
            "polarity": pd.Index([*POLARITIES, "neutral"]).get_indexer(mentions["polarity"]).tolist(),
            "flags": flags.astype(int).tolist(),
        },
    }
