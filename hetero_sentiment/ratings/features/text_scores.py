"""The text channels that need no gradient: n-grams, and a frozen encoder's vectors."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hetero_sentiment.ratings.features.ngrams import TEXTS_AT_ONCE, Ngrams, count_ngrams, spooled_counts
from hetero_sentiment.ratings.features.ridge import Ridge
from hetero_sentiment.reviews.scale import Floats
from hetero_sentiment.reviews.spool import Spool, spooled
from hsent_core.batching import batched, slices
from hsent_core.encoder import Vectors, unit
from hsent_core.progress import Progress
from hsent_core.workers import Workers

NO_WORDS = -2
"""The last score, which is the length, of an empty text."""


@dataclass(frozen=True)
class TextScorer:
    """Gives each text a few scores and a topic. A channel that is left out is None."""

    ngrams: Ngrams | None = None
    of_ngrams: Ridge | None = None
    of_vectors: Ridge | None = None

    @classmethod
    def fit(
        cls,
        texts: Collection[str],
        vectors: Vectors | None,
        ratings: Floats,
        ids: tuple[np.ndarray, np.ndarray],
        *,
        use_ngrams: bool,
        use_ids: bool,
        workers: Workers,
        progress: Progress,
    ) -> tuple["TextScorer", Vectors, Vectors]:
        """The scorer, and the training texts' out-of-fold scores and topics. `ratings` are standardised."""
        ngrams = of_ngrams = of_vectors = None
        scores, topic = [], _joined([], texts)
        if use_ngrams:
            counts = spooled_counts(texts, workers, progress)
            ngrams = Ngrams.fit(counts)
            blocks = ngrams.spooled_weights(counts)
            del counts
            of_ngrams, unseen = Ridge.fit(blocks, ratings, *ids, ids=use_ids, progress=progress)
            scores.append(unseen)
            topic = spooled(map(ngrams.topic, blocks))
        if vectors is not None:
            units = Spool()
            for rows in slices(len(vectors)):
                units.append(unit(vectors[rows]))
            of_vectors, unseen = Ridge.fit(units.pieces(), ratings, *ids, ids=use_ids, progress=progress)
            scores.append(unseen)
        return cls(ngrams, of_ngrams, of_vectors), spooled([_joined(scores, texts)]), topic

    def __call__(self, texts: Sequence[str], vectors: Vectors | None) -> tuple[Vectors, Vectors]:
        """Scores (n, s) and topics (n, t). `vectors` are needed if the scorer was fitted with some."""
        scores, topic = [], _joined([], texts)
        if self.ngrams and self.of_ngrams:
            weights = self.ngrams.weights(count_ngrams(texts))
            scores.append(self.of_ngrams(weights))
            topic = self.ngrams.topic(weights)
        if self.of_vectors and vectors is not None:
            scores.append(self.of_vectors(unit(vectors)))
        return _joined(scores, texts), topic

    def in_pieces(self, texts: Iterable[str], vectors: Vectors | None, workers: Workers) -> list[Vectors]:
        """The same as a call, for any number of texts but none."""
        pieces = (
            (some, None if vectors is None else vectors[number * TEXTS_AT_ONCE :][: len(some)])
            for number, some in enumerate(batched(texts, TEXTS_AT_ONCE))
        )
        found = workers.map(lambda piece: self(*piece), pieces)
        return [spooled(parts) for parts in zip(*found, strict=True)]


def _joined(scores: list[Vectors], texts: Collection[str]) -> Vectors:
    if not scores:
        return np.zeros((len(texts), 0), np.float32)
    length = np.log1p([len(text.split()) for text in texts]) / 2 + NO_WORDS
    return np.column_stack([*scores, length.astype(np.float32)]).astype(np.float32, copy=False)
