"""What the graph remembers of each review."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from hsent_core.encoder import Vectors

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Edges:
    """Reviews without their text, one a row: those in the graph, or those to be predicted."""

    fingerprint: NDArray[np.uint64]
    user: NDArray[np.object_]
    product: NDArray[np.object_]
    day: NDArray[np.float64]  # Since 1970; NaN if unknown.
    scores: Vectors  # (n, s): what the text says of the rating. The first column is its verdict.
    topic: Vectors  # (n, t): what the text is about, as a unit vector.
    aspects: sparse.csr_array  # (n, a): 1 where the text mentions an aspect.
    rating: NDArray[np.float64]  # NaN for a review to be predicted.

    def __len__(self) -> int:
        return len(self.fingerprint)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    def __add__(self, more: Self) -> Self:
        dense = [field.name for field in fields(self) if field.name != "aspects"]
        joined = {name: np.concatenate([getattr(self, name), getattr(more, name)]) for name in dense}
        return replace(self, aspects=sparse.vstack([self.aspects, more.aspects], format="csr"), **joined)

    @property
    def verdict(self) -> Vectors:
        """The standardised rating that the text suggests; 0 for a model without text scores."""
        return self.scores[:, :1].sum(1)

    def names(self, side: str) -> pd.Index:
        """The `user` or `product` ids. A review without one gets a node of its own, not a shared one."""
        ids = getattr(self, side).copy()
        missing = ids == ""
        ids[missing] = [f"\0{fingerprint}" for fingerprint in self.fingerprint[missing]]
        return pd.Index(ids, dtype=object)


def ranges(starts: Numbers, counts: Numbers) -> Numbers:
    """`arange(start, start + count)` for each pair, joined."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
