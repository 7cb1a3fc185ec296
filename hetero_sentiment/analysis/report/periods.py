"""Cutting dates into weeks, months, quarters or years."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

PERIODS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
FEWEST_REVIEWS = 10
"""A period with fewer shows no share."""

_LABELS = {"month": "%b %Y", "quarter": "Q%q %Y", "year": "%Y"}
_MOST_PERIODS = 30


@dataclass(frozen=True)
class Periods:
    unit: str
    spans: pd.PeriodIndex
    """The latest ones, without gaps."""
    numbers: pd.Series
    """For each review, the place of its period, or -1."""

    @classmethod
    def of(cls, days: pd.Series, unit: str | None, most: int = _MOST_PERIODS) -> "Periods":
        """Without a `unit`, the shortest that is not too many, and of which most have enough reviews."""
        dates = pd.DatetimeIndex(np.floor(days.to_numpy(float)).astype("datetime64[D]"))
        for name in [unit] if unit else PERIODS:
            own = dates.to_period(PERIODS[name])
            spans = pd.period_range(own.min(), own.max()) if days.notna().any() else own[:0]
            if len(spans) <= most and (len(spans) <= 6 or days.count() >= 2 * FEWEST_REVIEWS * len(spans)):
                break
        return cls(name, spans[-most:], pd.Series(spans[-most:].get_indexer(own), days.index))

    def labels(self) -> list[str]:
        if self.unit == "week":
            return [f"{span.start_time.day} {span.start_time:%b %Y}" for span in self.spans]
        return list(self.spans.strftime(_LABELS[self.unit]))

    def views(self) -> list[dict[str, str]]:
        return [
            {"from": f"{span.start_time:%Y-%m-%d}", "until": f"{span.end_time:%Y-%m-%d}"}
            for span in self.spans
        ]

    def count(self, reviews: np.ndarray | pd.Index) -> list[int]:
        """How many of these fall in each period."""
        return np.bincount(self.numbers[reviews] + 1, minlength=len(self.spans) + 1)[1:].tolist()
