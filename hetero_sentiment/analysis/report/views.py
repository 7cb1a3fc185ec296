"""Views: the reviews behind a number. `data.js` selects the same ones from a view's address."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.figures import Figures

View = Mapping[str, Any]
NO_ISSUE = "-"


class Link(NamedTuple):
    address: str
    reviews: int
    of: int = 0
    """The reviews that it is a share of."""

    @property
    def share(self) -> float:
        return self.reviews / max(self.of, 1)


class Views:
    """A view may have `theme`, `issue`, `polarity`, `intent`, `column` with `value`, `from` and `until`."""

    def __init__(self, figures: Figures) -> None:
        self._mentions, self._feedback = figures.mentions, figures.feedback
        since = figures.feedback.since
        self.window = {} if since is None else {"from": str(np.datetime64(int(since), "D"))}
        """What every view has, unless it names dates of its own."""

    def address(self, view: View) -> str:
        return "#reviews?" + urlencode(self.window | dict(view), errors="replace")

    def link(self, view: View) -> Link:
        scope = self.scope(self.window | dict(view))
        return Link(self.address(view), len(scope.intersection(self.saying(view))), len(scope))

    def saying(self, view: View) -> pd.Index:
        """The reviews of any date or segment that have such a mention."""
        found = self._by_theme.get(view["theme"], self._mentions[:0]) if "theme" in view else self._mentions
        for name in view.keys() & {"issue", "polarity", "intent"}:
            found = found[found[name].eq(view[name]).fillna(False)]
        return pd.Index(found["review"].unique())

    def scope(self, view: View) -> pd.Index:
        """The reviews of the view's dates and segment, whatever they say."""
        days = self._feedback.reviews["date"]
        inside = np.ones(len(days), bool)
        if "column" in view:
            inside &= (self._feedback.columns[view["column"]] == view["value"]).to_numpy()
        if "from" in view:
            inside &= days.to_numpy() >= np.datetime64(view["from"]).astype(int)
        return days.index[inside]

    @cached_property
    def _by_theme(self) -> dict[Any, pd.DataFrame]:
        return dict(list(self._mentions[["review", "theme", "issue", "polarity", "intent"]].groupby("theme")))
