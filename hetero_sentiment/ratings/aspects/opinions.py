"""What a model keeps of its training reviews' opinions: each mention of an aspect, with a quotation."""

import io
import logging
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats

from hetero_sentiment.opinions.languages import LANGUAGES, main_language
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.opinions.streaming import tag_texts
from hetero_sentiment.ratings.aspects.discovery import discover
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary, tokens
from hetero_sentiment.reviews.splits import fingerprints
from hsent_core.encoder import Encoder
from hsent_core.progress import Progress
from hsent_core.workers import ALONE, Workers

MAX_QUOTATION = 120
_SIGNS = {"positive": 1.0, "negative": -1.0, "neutral": 0.0}
_LEAST_POINTS = 0.01  # Of the ratings' deviation, so that praise stays praise even if ratings ignore it.
_TEXTS_TO_GUESS_FROM = 500

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opinions:
    vocabulary: Vocabulary
    lang: str
    """Chooses the shipped tagger."""
    points: float
    """By how much, in the training reviews, the rating rises with each aspect praised."""
    packed: bytes = b""
    """The mentions as Parquet. They stay compressed until asked for, since predicting needs none."""

    @classmethod
    def fit(cls, train: pd.DataFrame, device: str, progress: Progress, workers: Workers) -> "Opinions":
        texts = train["text"]
        if (lang := main_language(texts.iloc[:_TEXTS_TO_GUESS_FROM].tolist())) not in LANGUAGES:
            log.warning('The reviews seem to be in the language "%s", so expect poor aspects.', lang)
            lang = "en"
        mentions = tag_texts(texts, lang, device, workers, progress)
        # The encoder without the adapter, which is better at telling whether two words mean the same.
        vocabulary = discover(mentions, train, Encoder(TaggerFolder.open(lang=lang).base, device=device))
        found = by_aspect(mentions, vocabulary)
        net = np.bincount(found["row"].to_numpy(np.intp), found["polarity"].to_numpy(float), len(train))
        ratings = train["rating"].to_numpy(float)
        slope = stats.linregress(net, ratings).slope if np.ptp(net) else 0
        empty = cls(vocabulary, lang, float(max(slope, _LEAST_POINTS * ratings.std())))
        return empty.holding(empty._stored(found, train))

    def holding(self, mentions: pd.DataFrame) -> "Opinions":
        return replace(self, packed=mentions.to_parquet(index=False, compression="zstd"))

    def mentions(self, **equal: str) -> pd.DataFrame:
        """A row for each review and aspect, with its `worth` in rating points. `equal` selects by column."""
        return pd.read_parquet(
            io.BytesIO(self.packed), filters=[(k, "==", v) for k, v in equal.items()] or None
        )

    def with_reviews(self, table: pd.DataFrame, progress: Progress) -> "Opinions":
        """With the mentions of these new reviews too."""
        found = by_aspect(tag_texts(table["text"], self.lang, "auto", ALONE, progress), self.vocabulary)
        return self.holding(pd.concat([self.mentions(), self._stored(found, table)]))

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


def by_aspect(mentions: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    """A row for each review and aspect, with the mean `polarity`, and the surest quotation of that sign.

    A term belongs to the last aspect that it names, and an opinion without one to the first in its clause.
    """
    names, aspects = list(vocabulary.variants), []
    for term, clause in zip(mentions["term"], mentions["clause"], strict=True):
        named = [names[one.aspect] for one in vocabulary.find(tokens(clause if pd.isna(term) else term))]
        aspects.append(named[0 if pd.isna(term) else -1] if named else None)
    found = mentions.assign(aspect=aspects, polarity=mentions["polarity"].map(_SIGNS).astype(float)).dropna(
        subset="aspect"
    )
    mean = found.groupby(["row", "aspect"])["polarity"].transform("mean")
    found = found.assign(polarity=mean, confidence=found["confidence"] * (found["polarity"] == np.sign(mean)))
    found = found.loc[found.groupby(["row", "aspect"])["confidence"].idxmax()]
    return found.assign(quotation=list(map(_quotation, found["term"], found["clause"])))


def _quotation(term: str | None, clause: str) -> str:
    """The clause word for word; of a long one, the whole words around the term."""
    if len(clause) <= MAX_QUOTATION:
        return clause
    at = 0 if pd.isna(term) else clause.find(str(term))
    start = max(0, min(at - MAX_QUOTATION // 3, len(clause) - MAX_QUOTATION))
    start = start and (clause.find(" ", start - 1, at) + 1 or at)
    end = start + MAX_QUOTATION
    space = clause.rfind(" ", at + 1, end + 1)
    return clause[start : space if space > 0 and end < len(clause) else end]
