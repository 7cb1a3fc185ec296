"""Whether one side of some reviews says a thing more often than the other, among reviews that are alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

_OWN_STRATUM = 30  # The reviews that a product needs. Smaller ones are pooled.
_LEAST_INFORMATION = 5  # As much as ten reviews against ten.
_LEAST_ODDS = 1.3  # A smaller ratio may be what is left of length within its strata, and is no news.
_LONGER = 1.1

Key = tuple[str, str | None, str]
Side = NDArray[np.bool_]


@dataclass(frozen=True)
class Said:
    keys: list[Key]
    """A theme, an issue or None, and a polarity."""
    lengths: sparse.csr_array
    """(reviews, keys): how many characters of the review say so."""


@dataclass(frozen=True)
class Sample:
    lengths: sparse.csc_array
    reviews: pd.DataFrame
    strata: NDArray[np.intp]
    """By language and product."""
    clusters: list[NDArray[np.intp]]
    """Codes of the reviews that are not independent: an author's, and those of a pooled product."""

    @classmethod
    def of(cls, said: Said, reviews: pd.DataFrame, rows: np.ndarray, *, by_product: bool = True) -> "Sample":
        reviews = reviews.iloc[rows]
        products = reviews["product"].where(np.full(len(rows), by_product), "")
        is_large = products.map(products.value_counts()) >= _OWN_STRATUM
        strata = reviews.groupby([products.where(is_large, ""), "language"]).ngroup().to_numpy()
        clusters = [_codes(reviews["user"]), _codes(products.mask(is_large, ""))]
        return cls(said.lengths[rows].tocsc(), reviews, strata, clusters)

    def hits(self, key: int) -> Side:
        return self.lengths[:, [key]].toarray()[:, 0] > 0

    @cached_property
    def strata_by_length(self) -> NDArray[np.intp]:
        """More reviews can tell smaller differences, and so get narrower bands."""
        ratio = np.clip(1 + 8 / len(self.reviews) ** 0.5, 1.1, 1.5)
        bands = (np.log(self.reviews["length"].to_numpy(float).clip(1)) // np.log(ratio)).astype(int)
        return pd.factorize(self.strata * (bands.max() + 1) + bands)[0]


def screen(sample: Sample, sides: Side) -> tuple[NDArray[np.float64], Side]:
    """For `sides` (reviews, m): p-values, (m, keys), and whether each shares strata with its opposite."""
    return _tails(sample.lengths > 0, sides, sample.strata)


def confirmed(sample: Sample, side: Side, key: int) -> tuple[float, float, float]:
    """A p-value that allows for length and for authors too, and the shares on this side and on the other."""
    hits = sample.hits(key)
    shares = hits[side].mean(), hits[~side].mean()
    more = side if shares[0] > shares[1] else ~side
    # Where only these very words make one side longer, length explains nothing, and would hide them.
    rest = sample.reviews["length"].to_numpy(float) - sample.lengths[:, [key]].toarray()[:, 0]
    by_length = [sample.strata_by_length] * bool(rest[more].mean() > _LONGER * rest[~more].mean())
    p_values = [_p_value(hits, more, strata, sample.clusters) for strata in (sample.strata, *by_length)]
    return max(p_values), *shares


def _p_value(hits: Side, more: Side, strata: np.ndarray, clusters: list[NDArray[np.intp]]) -> float:
    """Of Cochran, Mantel and Haenszel's test, or of the skewed tail if that is larger. Two-sided."""
    from statsmodels.stats.contingency_tables import StratifiedTable

    cells = np.bincount(4 * strata + 2 * ~more + ~hits, minlength=4 * strata.max() + 4).reshape(-1, 2, 2)
    cells = cells[cells.sum(1).all(1) & cells.sum(2).all(1)]
    if not len(cells):
        return 1.0
    table = StratifiedTable(cells.transpose(1, 2, 0).astype(float))
    with np.errstate(divide="ignore"):
        if table.oddsratio_pooled < _LEAST_ODDS:
            return 1.0
    tail = _tails(sparse.csc_array(hits[:, None]), more[:, None], strata)[0].item()
    square = min(table.test_null_odds(correction=True).statistic, special.chdtri(1, max(tail, 1e-300)))
    sizes = np.bincount(strata)
    ours, theirs = (values - (np.bincount(strata, values) / sizes)[strata] for values in (more, hits))
    scores = ours * theirs
    design_effect = max(
        1, *((np.bincount(codes, scores) ** 2).sum() / (scores**2).sum() for codes in clusters)
    )
    return float(special.chdtrc(1, square / design_effect))


def _tails(hits: sparse.csc_array, sides: Side, strata: np.ndarray) -> tuple[NDArray[np.float64], Side]:
    """A sum of hypergeometric counts is close to the shifted binomial with its first three moments."""
    member = sparse.csr_array((np.ones(len(strata), np.float32), (strata, np.arange(len(strata)))))
    flags = sides.astype(np.float32)
    sizes, totals = member.sum(1).astype(float)[:, None], (member @ hits).toarray().astype(float)
    inside = (member @ flags).astype(float) / sizes
    information = inside * (1 - inside) * sizes
    spread = totals * (sizes - totals) / (sizes * (sizes - 1).clip(1))
    variance = (information.T @ spread).clip(1e-12)
    third = (information * (1 - 2 * inside)).T @ (spread * (sizes - 2 * totals) / (sizes - 2).clip(1))
    excess = (hits.T @ flags).T - inside.T @ totals
    chance = ((1 - np.sign(excess) * third / variance) / 2).clip(1e-9, 1 - 1e-9)
    trials = variance / (chance * (1 - chance))
    count = np.abs(excess) + trials * chance
    tail = special.betainc(count, (trials - count + 1).clip(1), chance)
    return np.where(variance > 1e-9, np.minimum(1, 2 * tail), 1), information.sum(0) >= _LEAST_INFORMATION


def _codes(ids: pd.Series) -> NDArray[np.intp]:
    """A review without an id stands alone."""
    return np.where(ids == "", len(ids) + np.arange(len(ids)), pd.factorize(ids)[0])
