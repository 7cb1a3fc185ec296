"""Reviews as flat arrays, with users and products as node numbers."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from hetero_sentiment.reviews.attributes import Codes
from hetero_sentiment.reviews.spool import spooled
from hsent_core.encoder import Vectors

SIDES = ("user", "product")
OTHER = {"user": "product", "product": "user"}
UNSEEN = 0
"""The node of each side that has no edges, and stands for every id that is not in the graph."""
ANONYMOUS = "\0"
"""Starts the id of the node that a review without a user, or without a product, has to itself."""

Numbers = NDArray[np.int64]
Pairs = dict[str, Numbers]
"""For each side, the node of each review."""
Ids = dict[str, pd.Index]
"""For each side, the ids of the nodes 1, 2, and so on."""


@dataclass(frozen=True)
class Edges:
    """Reviews without their text, one a row: those in the graph, or those to be predicted."""

    fingerprint: NDArray[np.uint64]
    user: Numbers
    product: Numbers
    day: NDArray[np.float64]  # Since 1970; NaN if unknown.
    scores: Vectors  # (n, s): what the text says of the rating. The first column is its verdict.
    topic: Vectors  # (n, t): what the text is about, as a unit vector.
    aspects: sparse.csr_array  # (n, a): 1 where the text mentions an aspect.
    polarity: (
        sparse.csr_array
    )  # (n, a): of those mentions, from -1 to 1. (n, 0) for a review to be predicted.
    rating: NDArray[np.float64]  # NaN for a review to be predicted.
    attributes: Codes  # (n, k): see `review_codes`. (n, 0) in the graph, whose nodes have them instead.

    def __len__(self) -> int:
        return len(self.fingerprint)

    def __getitem__(self, rows: Any) -> Self:
        if self.aspects.shape[1]:
            return replace(self, **{name: array[rows] for name, array in vars(self).items()})
        # SciPy would take longer over the two empty arrays than NumPy does over all the rest.
        dense = {name: array[rows] for name, array in vars(self).items() if isinstance(array, np.ndarray)}
        nothing = no_aspects(len(dense["user"]))
        return replace(self, **dense | {"aspects": nothing, "polarity": nothing})

    def __add__(self, more: Self) -> Self:
        both = {name: [array, getattr(more, name)] for name, array in vars(self).items()}
        wide = {name: sparse.vstack(both.pop(name), format="csr") for name in ("aspects", "polarity")}
        return replace(self, **wide, **{name: np.concatenate(arrays) for name, arrays in both.items()})

    @property
    def pairs(self) -> Pairs:
        return {"user": self.user, "product": self.product}

    @property
    def verdict(self) -> Vectors:
        """The standardised rating that the text suggests; 0 for a model without text scores."""
        return self.scores[:, :1].sum(1)

    def spooled(self) -> Self:
        """The same, with its columns of single numbers on disk too if they are large."""
        columns = {name: array for name, array in vars(self).items() if array.ndim == 1}
        return replace(self, **{name: spooled([array]) for name, array in columns.items()})

    def bare(self) -> Self:
        """As the graph holds them."""
        return replace(self, attributes=np.zeros((len(self), 0), np.int32))

    def at(self, pairs: Pairs) -> Self:
        """The same reviews at other nodes."""
        return replace(self, user=pairs["user"], product=pairs["product"])


@lru_cache(8)
def no_aspects(reviews: int) -> sparse.csr_array:
    return sparse.csr_array((reviews, 0), dtype=np.float32)


def node_ids(column: Any, fingerprints: NDArray[np.uint64]) -> tuple[Numbers, pd.Index]:
    """A column of users or products as codes into its distinct ids. Empty cells do not share an id."""
    codes, distinct = pd.factorize(column)
    ids = distinct.tolist()
    if "" in ids:
        blank = ids.index("")
        anonymous = codes == blank
        own, prints = pd.factorize(fingerprints[anonymous])
        ids += [f"{ANONYMOUS}{fingerprint}" for fingerprint in prints.tolist()]
        codes[anonymous] = len(distinct) + own
        del ids[blank]
        codes -= codes > blank
    return codes, pd.Index(ids, dtype=object)
