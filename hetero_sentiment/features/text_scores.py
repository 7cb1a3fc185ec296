"""The text channels that need no gradient: n-grams, and a frozen encoder's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hetero_sentiment.data.scale import Floats
from hetero_sentiment.features.ngrams import Ngrams, count_ngrams
from hetero_sentiment.features.ridge import Ridge
from hsent_core.encoder import Vectors, unit


@dataclass(frozen=True)
class TextScorer:
    """Gives each text a few scores and a topic. A channel that is left out is None."""

    ngrams: Ngrams | None = None
    of_ngrams: Ridge | None = None
    of_vectors: Ridge | None = None

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        vectors: Vectors | None,
        ratings: Floats,
        ids: tuple[np.ndarray, np.ndarray],
        *,
        use_ngrams: bool,
        use_ids: bool,
    ) -> tuple["TextScorer", Vectors, Vectors]:
        """The scorer, and the training texts' out-of-fold scores and topics. `ratings` are standardised."""
        ngrams = of_ngrams = of_vectors = None
        scores, topic = [], _joined([], texts)
        if use_ngrams:
            counts = count_ngrams(texts)
            ngrams = Ngrams.fit(counts)
            weights = ngrams.weights(counts)
            del counts
            of_ngrams, unseen = Ridge.fit(weights, ratings, *ids, ids=use_ids)
            scores.append(unseen)
            topic = ngrams.topic(weights)
        if vectors is not None:
            of_vectors, unseen = Ridge.fit(unit(vectors), ratings, *ids, ids=use_ids)
            scores.append(unseen)
        return cls(ngrams, of_ngrams, of_vectors), _joined(scores, texts), topic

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


def _joined(scores: list[Vectors], texts: Sequence[str]) -> Vectors:
    if not scores:
        return np.zeros((len(texts), 0), np.float32)
    length = np.log1p([len(text.split()) for text in texts]) / 2 - 2
    return np.column_stack([*scores, length]).astype(np.float32)
