"""Every figure of the insights, computed from the table of mentions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hetero_sentiment.analysis.feedback import Feedback
from hetero_sentiment.analysis.quotes import quotable, varied
from hetero_sentiment.analysis.statistics import contrasts
from hetero_sentiment.analysis.statistics.contrasts import Contrasts
from hetero_sentiment.analysis.statistics.costs import costs, promoter_points
from hetero_sentiment.analysis.statistics.stratified import Key, Said
from hetero_sentiment.analysis.themes.codebook import OTHER, Codebook

POLARITIES = ("negative", "positive")
_TERMS, _QUOTES = 8, 3
_NUMBERS = {"reviews": int, "positive": int, "negative": int, "cost": float}


@dataclass(frozen=True)
class Figures:
    feedback: Feedback
    mentions: pd.DataFrame
    """Of the current reviews and of their history. `review` is a label of `feedback.reviews`."""
    themes: pd.DataFrame
    """Most complaints first. Those that are set apart, such as "Overall" and "Other", are in `apart`."""
    apart: pd.DataFrame
    issues: pd.DataFrame
    strengths: pd.DataFrame
    requests: pd.DataFrame
    leaving: pd.DataFrame
    """The complaints of the reviews that say so. Overall, without an issue, has those that give no reason."""
    sure_costs: set[Key]
    """Those that are above zero, by Holm's correction over all."""
    differences: Contrasts
    changes: Contrasts
    comparison: Contrasts | None
    """The current reviews against their history."""
    nps: float | None
    is_reversed: bool
    """Whether ratings fall as texts get happier. There are then no costs."""

    @property
    def reviews(self) -> pd.DataFrame:
        return self.feedback.reviews[self.feedback.reviews["current"]]

    @property
    def current(self) -> pd.DataFrame:
        return self.mentions[self.mentions["review"].isin(self.reviews.index)]


def compute(feedback: Feedback, mentions: pd.DataFrame, codebook: Codebook, *, nps: bool) -> Figures:
    history, aside = feedback.reviews, codebook.set_apart()
    reviews = history[history["current"]]
    mentions = mentions.assign(is_reason=_reasons(mentions, aside))
    current = mentions[mentions["review"].isin(reviews.index)]
    is_reversed = _is_reversed(history, mentions)
    scales = {"cost": reviews["rating"]} | ({"nps_cost": promoter_points(reviews["rating"])} if nps else {})
    prices = _Prices(
        current, reviews, aside, {k: v.mask(np.full(len(v), is_reversed)) for k, v in scales.items()}
    )
    quotes, names = quotable(current), [name for name in codebook.themes if name not in aside]

    def issues(which: pd.Series) -> pd.DataFrame:
        return _issues(current[which], quotes[which.reindex(quotes.index)], prices)

    said = tested(mentions, history.index, aside)
    is_current, columns = history["current"].to_numpy(), feedback.columns
    kinds = [
        any(contrasts.segments(columns[is_current])),
        history["date"].notna().any(),
        feedback.since is not None,
    ]
    share = 1 / max(1, sum(kinds))
    praises = (current["polarity"] == "positive").astype(bool)
    return Figures(
        feedback,
        mentions,
        _themes(names, codebook, current, quotes, prices).sort_values(
            ["negative", "reviews"], ascending=False, kind="stable", ignore_index=True
        ),
        _themes(aside, codebook, current, quotes, prices),
        issues(current["issue"].notna() & ~praises),
        issues(current["issue"].notna() & praises),
        issues((current["intent"] == "request").fillna(False) & ~praises),
        issues(current["is_reason"]),
        prices.sure,
        contrasts.differences(Said(said.keys, said.lengths[is_current]), reviews, columns[is_current], share),
        contrasts.changes(said, history, columns, share),
        None if feedback.since is None else contrasts.changes(said, history, columns, share, feedback.since),
        float(promoter_points(feedback.ratings).mean()) if nps and len(feedback.ratings) else None,
        is_reversed,
    )


def tested(mentions: pd.DataFrame, reviews: pd.Index, aside: list[str]) -> Said:
    """Each theme's complaints and praise, and each issue. Talk of the whole product restates the rating."""
    themes = mentions[mentions["polarity"].isin(POLARITIES) & ~mentions["theme"].isin(aside)]
    issues = mentions[mentions["issue"].notna() & (mentions["polarity"] != "positive")]
    return said_in(pd.concat([themes.assign(issue=""), issues.assign(polarity="negative")]), reviews)


def said_in(mentions: pd.DataFrame, reviews: pd.Index) -> Said:
    """With a key for each `theme`, `issue` ("" for none) and `polarity` that the mentions have."""
    clauses = mentions.drop_duplicates(["review", "clause_start", *contrasts.KEY])
    groups = clauses.groupby(contrasts.KEY)
    places = reviews.get_indexer(clauses["review"]), groups.ngroup().to_numpy()
    lengths = (clauses["clause_end"] - clauses["clause_start"]).to_numpy(np.float32) + 2
    keys = [(theme, issue or None, polarity) for theme, issue, polarity in groups.size().index]
    return Said(keys, sparse.csr_array((lengths, places), (len(reviews), len(keys))))


class _Prices:
    """Costs by key, from one fit on the themes, and one in which each issue stands apart from its theme."""

    def __init__(self, mentions: pd.DataFrame, reviews: pd.DataFrame, aside: list[str], scales: dict) -> None:
        from statsmodels.stats.multitest import multipletests

        own = mentions[mentions["polarity"].isin(POLARITIES) | mentions["issue"].notna()]
        is_issue = own["issue"].notna() & (own["polarity"] != "positive")
        by_theme = own[~own["theme"].isin(aside) & (own["polarity"] != "neutral")].assign(issue="")
        rest = by_theme[~is_issue[by_theme.index]]
        fits = {False: by_theme, True: pd.concat([rest, own[is_issue].assign(polarity="negative")])}
        self._found: dict[str, dict[Key, list[float]]] = {field: {} for field in scales}
        for of_issues, said in ((flag, said_in(part, reviews.index)) for flag, part in fits.items()):
            for field, ratings in scales.items():
                for number, *figures in costs(said.lengths, reviews, ratings).itertuples():
                    if (key := said.keys[number])[2] == "negative" and bool(key[1]) == of_issues:
                        self._found[field][key] = figures
        main = self._found[list(scales)[-1]]
        rejected = multipletests([p for *_, p in main.values()], method="holm")[0] if main else []
        self.sure = {key for key, is_sure in zip(main, rejected, strict=True) if is_sure and main[key][0] > 0}

    def of(self, theme: str, issue: str | None) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for field, found in self._found.items():
            cost, *interval = (
                np.round(found[key][:3], 3).tolist()
                if (key := (theme, issue, "negative")) in found
                else [None]
            )
            record |= {field: cost, f"{field}_interval": interval or None}
        return record


def _themes(
    names: list[str], codebook: Codebook, mentions: pd.DataFrame, quotes: pd.DataFrame, prices: _Prices
) -> pd.DataFrame:
    def record(name: str) -> dict[str, Any]:
        own, shown = mentions[mentions["theme"] == name], quotes[quotes["theme"] == name]
        terms = codebook.themes[name].terms if name in codebook.themes else []
        used = own["term"].str.lower().value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return {
            "theme": name,
            "terms": (terms or list(used.index))[:_TERMS],
            "reviews": own["review"].nunique(),
            **{side: own["review"][own["polarity"] == side].nunique() for side in POLARITIES[::-1]},
            **prices.of(name, None),
            "quotes": [
                one for side in POLARITIES for one in varied(shown[shown["polarity"] == side], _QUOTES)
            ],
        }

    return pd.DataFrame(map(record, names), columns=list(record(OTHER))).astype(_NUMBERS)


def _issues(mentions: pd.DataFrame, quotes: pd.DataFrame, prices: _Prices) -> pd.DataFrame:
    """Most reviews first. Mentions without an issue count for their theme, after the issues."""
    keys = ["theme", "issue"]
    counts = mentions.fillna({"issue": ""}).groupby(keys)["review"].nunique()
    shown = dict(list(quotes.fillna({"issue": ""}).groupby(keys).head(20 * _QUOTES).groupby(keys)))
    records = [
        (
            theme,
            issue or None,
            count,
            *prices.of(theme, issue or None).values(),
            varied(shown.get((theme, issue), quotes[:0]), _QUOTES, issue),
        )
        for (theme, issue), count in sorted(counts.items(), key=lambda item: (not item[0][1], -item[1]))
    ]
    table = pd.DataFrame(records, columns=[*keys, "reviews", *prices.of("", None), "quotes"], dtype=object)
    return table.astype({"reviews": int, "cost": float})


def _reasons(mentions: pd.DataFrame, aside: list[str]) -> pd.Series:
    """The leavers' specific complaints; for one who has none, the words with which they leave."""
    leaves = (mentions["intent"] == "leaving").fillna(False).astype(bool)
    theirs = mentions["review"].isin(mentions["review"][leaves]) & ~mentions["theme"].isin(aside[:-1])
    specific = (theirs & (mentions["polarity"] == "negative")).astype(bool)
    is_silent = ~mentions["review"].isin(mentions["review"][specific])
    return specific | (leaves & is_silent)


def _is_reversed(reviews: pd.DataFrame, mentions: pd.DataFrame) -> bool:
    pairs = reviews[["rating"]].join(mentions.groupby("review")["stars"].first()).dropna()
    if len(pairs) < 10 or pairs.nunique().min() < 2:
        return False
    return bool(pairs["rating"].corr(pairs["stars"]) < -max(0.3, 2.5 / len(pairs) ** 0.5))
