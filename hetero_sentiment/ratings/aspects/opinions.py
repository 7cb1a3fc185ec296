"""What a model keeps of its training reviews' opinions: each mention of an aspect, and a few quotations."""

import io
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats

from hetero_sentiment.analysis.themes.codebook import Codebook, Theme
from hetero_sentiment.ratings.aspects.reading import MAX_QUOTATION, by_aspect, read_aspects, vocabulary_of
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary
from hetero_sentiment.reviews.splits import fingerprints
from hsent_core.progress import Progress
from hsent_core.workers import ALONE, Workers

EXAMPLES = 3
_QUOTED_PRODUCT = 5  # The mentions of an aspect that a product needs for a quotation of its own.
_LEAST_POINTS = 0.01  # Of the ratings' deviation, so that praise stays praise even if ratings ignore it.


@dataclass(frozen=True)
class Opinions:
    vocabulary: Vocabulary
    points: float
    """By how much, in the training reviews, the rating rises with each aspect praised."""
    packed: bytes = b""
    """The mentions as Parquet. They stay compressed until asked for, since predicting needs none."""

    @classmethod
    def fit(
        cls, train: pd.DataFrame, codebook: Codebook | None, device: str, progress: Progress, workers: Workers
    ) -> "Opinions":
        """The aspects are the themes of `codebook`, or else those that are found in `train`."""
        mentions, codebook = read_aspects(train, codebook, device, progress, workers)
        found = by_aspect(mentions)
        net = np.bincount(found["row"].to_numpy(np.intp), found["polarity"].to_numpy(float), len(train))
        ratings = train["rating"].to_numpy(float)
        slope = stats.linregress(net, ratings).slope if np.ptp(net) else 0
        empty = cls(vocabulary_of(mentions, codebook), float(max(slope, _LEAST_POINTS * ratings.std())))
        return empty.holding(_few_quoted(empty._stored(found, train)))

    def holding(self, mentions: pd.DataFrame) -> "Opinions":
        return replace(self, packed=mentions.to_parquet(index=False, compression="zstd"))

    def mentions(self, **equal: str) -> pd.DataFrame:
        """A row for each review and aspect, with its `worth` in rating points. `equal` selects by column."""
        return pd.read_parquet(
            io.BytesIO(self.packed), filters=[(k, "==", v) for k, v in equal.items()] or None
        )

    def with_reviews(self, table: pd.DataFrame, progress: Progress) -> "Opinions":
        """With the mentions of these new reviews too."""
        known = self.mentions()
        quoted = quotable(known).groupby("aspect")["quotation"].agg(list)
        themes = {
            name: Theme(terms=terms, examples=quoted.get(name, [])[:20])
            for name, terms in self.vocabulary.variants.items()
        }
        if not themes:
            return self
        found = by_aspect(read_aspects(table, Codebook(themes=themes), "auto", progress, ALONE)[0])
        both = pd.concat([known, self._stored(found, table)], ignore_index=True)
        return self.holding(pd.concat([known, _few_quoted(both)[len(known) :]]))

    def without(self, side: str, name: str) -> "Opinions":
        """Less the mentions by this user, or of this product."""
        return self.holding(self.mentions().loc[lambda mentions: mentions[side] != name])

    @cached_property
    def mean_squares(self) -> pd.Series:
        """For each aspect, the mean square of a mention's worth: how far one more might lean."""
        found = pd.read_parquet(io.BytesIO(self.packed), columns=["aspect", "worth"])
        return (found["worth"] ** 2).groupby(found["aspect"]).mean()

    def edge_data(self, prints: NDArray[np.uint64]) -> dict[str, sparse.csr_array]:
        """The fields of `Edges` that these opinions set, for the reviews with these fingerprints."""
        found = pd.read_parquet(io.BytesIO(self.packed), columns=["fingerprint", "aspect", "polarity"])
        found = found.drop_duplicates(["fingerprint", "aspect"])  # A review may be in a file twice.
        found = pd.DataFrame({"fingerprint": prints}).reset_index(names="review").merge(found)
        places = found["review"], pd.Index(list(self.vocabulary.variants)).get_indexer(found["aspect"])
        values = {"aspects": np.ones(len(found), np.float32), "polarity": found["polarity"].to_numpy("f4")}
        shape = len(prints), len(self.vocabulary)
        return {name: sparse.csr_array((data, places), shape) for name, data in values.items()}

    def _stored(self, found: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
        at = found["row"].to_numpy(np.intp)
        ids = {side: reviews[side].iloc[at].to_numpy(object) for side in ("user", "product")}
        found = found.assign(**ids).astype(dict.fromkeys([*ids, "aspect", "quotation"], str))
        numbers = found[["polarity", "confidence"]].astype(np.float32)
        return found[[*ids, "aspect", "quotation"]].assign(
            fingerprint=fingerprints(reviews)[at], **numbers, worth=self.points * numbers["polarity"]
        )


def quotable(mentions: pd.DataFrame) -> pd.DataFrame:
    """Those with a quotation. First come the ones that lean furthest either way, in the fewest words."""
    quoted = mentions[mentions["quotation"] != ""]
    lean = quoted["worth"].abs() * quoted["confidence"] / (MAX_QUOTATION + quoted["quotation"].str.len())
    return quoted.iloc[np.lexsort((quoted["fingerprint"], -lean))]


def _few_quoted(mentions: pd.DataFrame) -> pd.DataFrame:
    """Only the quotations that are shown: a few for each aspect, and one for a much judged product."""
    mentions = mentions.reset_index(drop=True)
    ranked = quotable(mentions)
    distinct = ranked[~ranked.assign(said=ranked["quotation"].str.lower()).duplicated(["aspect", "said"])]
    of_aspects = distinct.groupby(["aspect", np.sign(distinct["worth"])]).head(EXAMPLES)
    groups = mentions.groupby(["aspect", "product"])["worth"]
    shows = (groups.transform("size") >= _QUOTED_PRODUCT) & (groups.transform("sum") * mentions["worth"] > 0)
    of_products = ranked[shows[ranked.index]].groupby(["aspect", "product"]).head(1)
    is_kept = mentions.index.isin(of_aspects.index.union(of_products.index))
    return mentions.assign(quotation=mentions["quotation"].where(is_kept, ""))
