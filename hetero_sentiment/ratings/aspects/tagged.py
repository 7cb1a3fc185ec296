"""A model's opinions, from the opinion tagger."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse, stats

from hetero_sentiment.opinions.languages import LANGUAGES, main_language
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.opinions.tagger import OpinionTagger
from hetero_sentiment.ratings.aspects.discovery import discover
from hetero_sentiment.ratings.aspects.opinions import ASPECTS, KEYS, MAX_QUOTATION, MENTIONS, Opinions
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary, tokens
from hetero_sentiment.ratings.features.workers import ALONE, Workers
from hetero_sentiment.reviews.spool import batched
from hsent_core.encoder import Encoder
from hsent_core.progress import Progress, silent

_SIGNS = {"positive": 1.0, "negative": -1.0, "neutral": 0.0}
_LEAST_POINTS = 0.01  # Of the ratings' deviation, so that praise stays praise even if ratings ignore it.
_TEXTS_TO_GUESS_FROM = 500
_TEXTS_AT_ONCE = 512

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaggedOpinions(Opinions):
    lang: str
    """Chooses the shipped tagger."""
    points: float
    """By how much, in the training reviews, the rating rises with each aspect praised."""

    schema = pa.schema([*KEYS, ("polarity", pa.float32()), ("confidence", pa.float32())])

    @classmethod
    def fit(cls, train: pd.DataFrame, device: str, progress: Progress, workers: Workers) -> "TaggedOpinions":
        texts = train["text"]
        if (lang := main_language(texts.iloc[:_TEXTS_TO_GUESS_FROM].tolist())) not in LANGUAGES:
            log.warning('The reviews seem to be in the language "%s", so expect poor aspects.', lang)
            lang = "en"
        mentions = _tagged(texts, lang, device, progress, workers)
        # The encoder without the adapter, which is better at telling whether two words mean the same.
        vocabulary = discover(mentions, train, Encoder(TaggerFolder.open(lang=lang).base, device=device))
        found = by_aspect(mentions, vocabulary)
        net = np.bincount(found["review"].to_numpy(np.intp), found["polarity"].to_numpy(float), len(train))
        ratings = train["rating"].to_numpy(float)
        slope = stats.linregress(net, ratings).slope if np.ptp(net) else 0
        points = max(slope, _LEAST_POINTS * ratings.std())
        return cls(vocabulary, cls.pack([cls.with_ids(found, train)]), lang, float(points))

    @classmethod
    def load(cls, folder: Path) -> "TaggedOpinions":
        kept = json.loads((folder / ASPECTS).read_bytes())
        packed = (folder / MENTIONS).read_bytes()
        return cls(Vocabulary(kept["aspects"]), packed, kept["lang"], float(kept["points"]))

    def save(self, folder: Path) -> None:
        self.write(folder, {"lang": self.lang, "points": self.points, "aspects": self.vocabulary.variants})

    def read(self, reviews: pd.DataFrame) -> pd.DataFrame:
        mentions = _tagged(reviews["text"], self.lang, "auto", silent, ALONE)
        return by_aspect(mentions, self.vocabulary)

    def valued(self, mentions: pd.DataFrame) -> pd.DataFrame:
        return mentions.assign(worth=self.points * mentions["polarity"])

    def margins(self, mentions: pd.DataFrame, counts: pd.Series, variances: pd.Series) -> pd.Series:
        return stats.t.ppf(0.975, counts - 1) * np.sqrt(variances)

    def edge_data(self, prints: NDArray[np.uint64]) -> dict[str, sparse.csr_array]:
        found = self.stored(columns=["fingerprint", "aspect", "polarity"])
        found = found.drop_duplicates(["fingerprint", "aspect"])  # A review may be in a file twice.
        found = pd.DataFrame({"fingerprint": prints}).reset_index(names="review").merge(found)
        places = found["review"], pd.Index(list(self.vocabulary.variants)).get_indexer(found["aspect"])
        values = {"aspects": np.ones(len(found), np.float32), "polarity": found["polarity"].to_numpy()}
        shape = len(prints), len(self.vocabulary)
        return {name: sparse.csr_array((data, places), shape) for name, data in values.items()}


def by_aspect(mentions: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    """A row for each review and aspect, with the mean `polarity`, and the surest quotation of that sign.

    A term belongs to the last aspect that it names, and an opinion without one to the first in its clause.
    """
    names, aspects = list(vocabulary.variants), []
    for term, clause in zip(mentions["term"], mentions["clause"], strict=True):
        named = [names[one.aspect] for one in vocabulary.find(tokens(clause if pd.isna(term) else term))]
        aspects.append(named[0 if pd.isna(term) else -1] if named else None)
    found = mentions.assign(aspect=aspects).dropna(subset="aspect")
    mean = found.groupby(["review", "aspect"])["polarity"].transform("mean")
    found = found.assign(polarity=mean, confidence=found["confidence"] * (found["polarity"] == np.sign(mean)))
    found = found.loc[found.groupby(["review", "aspect"])["confidence"].idxmax()]
    return found.assign(quotation=list(map(_quotation, found["term"], found["clause"])))


def _tagged(texts: pd.Series, lang: str, device: str, progress: Progress, workers: Workers) -> pd.DataFrame:
    make = partial(_tagging, lang, device)
    found: list[pd.DataFrame] = []
    for mentions in workers.map_made(make, batched(texts, _TEXTS_AT_ONCE), gpu=device == "cuda"):
        found.append(mentions.assign(review=mentions["review"] + len(found) * _TEXTS_AT_ONCE))
        progress("Reading opinions", min(len(found) * _TEXTS_AT_ONCE, len(texts)), len(texts))
    return pd.concat(found, ignore_index=True)


def _tagging(lang: str, device: str) -> Callable[[list[str]], pd.DataFrame]:
    tagger = OpinionTagger(lang=lang, device=device)
    types = {"review": int, "term": object, "clause": object, "polarity": float, "confidence": float}

    def mentions(texts: list[str]) -> pd.DataFrame:
        rows = [
            (review, found.term, found.clause, _SIGNS[found.polarity], found.confidence)
            for review, reading in enumerate(tagger.read(texts))
            for found in reading.mentions
        ]
        return pd.DataFrame(rows, columns=list(types)).astype(types)

    return mentions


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
