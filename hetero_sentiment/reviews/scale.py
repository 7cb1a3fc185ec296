"""The user's rating scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hsent_core.errors import DataError

MAX_CLASSES = 101

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scale:
    """The distinct ratings of the training reviews, ascending, and the share of each."""

    ratings: Floats
    shares: Floats

    @classmethod
    def of(cls, ratings: Floats) -> "Scale":
        distinct, counts = np.unique(ratings, return_counts=True)
        if len(distinct) < 2:
            raise DataError(
                f"Every training review is rated {distinct[0]:g}, so there is nothing to learn. "
                "Add reviews with other ratings, or check --rating-col."
            )
        if len(distinct) > MAX_CLASSES:
            raise DataError(
                f"The ratings have {len(distinct):,} distinct values, and the limit is {MAX_CLASSES}. "
                "Round them to a coarser scale, or check --rating-col."
            )
        return cls(distinct, counts / counts.sum())

    def __len__(self) -> int:
        return len(self.ratings)

    @property
    def mean(self) -> float:
        return float(self.shares @ self.ratings)

    @property
    def deviation(self) -> float:
        return float(np.sqrt(self.shares @ (self.ratings - self.mean) ** 2))

    def standard(self, ratings: Floats) -> Floats:
        """In standard deviations from the mean."""
        return (ratings - self.mean) / self.deviation

    def classes(self, ratings: Floats) -> NDArray[np.int64]:
        """The number of the class nearest to each rating."""
        return np.searchsorted((self.ratings[1:] + self.ratings[:-1]) / 2, ratings)
