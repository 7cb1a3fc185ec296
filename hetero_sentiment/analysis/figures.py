"""Every figure of the insights, computed from the table of mentions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from hetero_sentiment.analysis.quotes import quotable, varied
from hetero_sentiment.analysis.statistics.contrasts import contrasts
from hetero_sentiment.analysis.statistics.costs import complaint_costs, promoter_points, returning
from hetero_sentiment.analysis.themes.codebook import OTHER, Codebook

POLARITIES = ("negative", "positive")
_TERMS, _QUOTES = 8, 3


@dataclass(frozen=True)
class Figures:
    reviews: pd.DataFrame
    """By row: `user`, `product`, `rating` and `date`."""
    columns: pd.DataFrame
    """By row: the columns that are compared, as text."""
    said: pd.DataFrame
    """By row: for each (theme, polarity), whether the review has such a mention."""
    themes: pd.DataFrame
    """Most complaints first. Those that are set apart, such as "Overall" and "Other", are in `apart`."""
    apart: pd.DataFrame
    differences: pd.DataFrame
    changes: pd.DataFrame
    quotes: pd.DataFrame
    """The mentions that can be quoted, best first."""
    allows_for: list[str]
    """Of "user" and "product", those that come back often enough for the costs to allow for them."""
    nps: float | None


def compute(
    mentions: pd.DataFrame, codebook: Codebook, reviews: pd.DataFrame, columns: pd.DataFrame, *, nps: bool
) -> Figures:
    names = [theme.name for theme in codebook if not theme.overall and theme.name != OTHER]
    aside = list(dict.fromkeys([*(theme.name for theme in codebook if theme.overall), OTHER]))
    rows_of = mentions.groupby(["theme", "polarity"])["row"].unique()
    keys = pd.MultiIndex.from_product([names + aside, POLARITIES])
    said = pd.DataFrame({key: reviews.index.isin(rows_of.get(key, [])) for key in keys}, reviews.index)
    # Talk of the whole product restates the rating, and would hide what the themes cost.
    specific = said[[key for key in keys if key[0] in names]]
    groups = {side: codes for side in ("user", "product") if len(set(codes := returning(reviews[side]))) > 1}
    scales = {"cost": reviews["rating"]} | ({"nps_cost": promoter_points(reviews["rating"])} if nps else {})
    costs = {
        field: complaint_costs(specific, ratings, list(groups.values())) for field, ratings in scales.items()
    }
    quotes, terms = quotable(mentions), {theme.name: theme.terms for theme in codebook}

    def table(themes: list[str]) -> pd.DataFrame:
        records = []
        for theme in themes:
            own, shown = mentions[mentions["theme"] == theme], quotes[quotes["theme"] == theme]
            record: dict[str, Any] = {
                "theme": theme,
                "terms": list(terms.get(theme) or own["term"].str.lower().value_counts().index)[:_TERMS],
            }
            record |= {"reviews": own["row"].nunique()} | {
                side: int(said[theme, side].sum()) for side in POLARITIES[::-1]
            }
            for field, found in costs.items():
                cost, *interval = found.loc[theme].round(3).tolist() if theme in found.index else [None]
                record |= {field: cost, f"{field}_interval": interval or None}
            chosen = pd.concat(varied(shown[shown["polarity"] == side], _QUOTES) for side in POLARITIES)
            record["quotes"] = (
                chosen[["row", "polarity", "sentence"]]
                .rename(columns={"sentence": "text"})
                .to_dict("records")
            )
            records.append(record)
        fields = (
            list(records[0])
            if records
            else ["theme", "terms", "reviews", "positive", "negative", "cost", "cost_interval", "quotes"]
        )
        return pd.DataFrame(records, columns=fields).astype({"cost": float})

    themes = table(names).sort_values(
        ["negative", "reviews"], ascending=False, kind="stable", ignore_index=True
    )
    score = float(scales["nps_cost"].mean()) if nps else None
    found = contrasts(specific, columns, reviews["date"])
    return Figures(reviews, columns, said, themes, table(aside), *found, quotes, list(groups), score)
