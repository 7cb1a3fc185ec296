"""TF-IDF of words, word pairs and word beginnings, and the topic of a text."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import murmurhash3_32
from sklearn.utils.extmath import randomized_svd

from hetero_sentiment.reviews.spool import Spool
from hsent_core.batching import batched
from hsent_core.encoder import Vectors, unit
from hsent_core.progress import Progress, silent
from hsent_core.workers import Workers

# Punctuation and emoji count as words, and so does each character of a script without spaces.
_WORD = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+|[^\s\ud800-\udfff]")
_STEM_LETTERS = 4  # A stemmer for any language, which also forgives most typing errors.
_MAX_NGRAMS = 500_000
_LENGTH_NORMALISATION = 0.7  # At 1, a one-word review would be as loud as a long one.
_TOPIC_NGRAMS, _TOPICS = 4096, 32
_MAX_TALLIED = 4 * _MAX_NGRAMS
TEXTS_AT_ONCE = 5000
_WEIGHTS_IN_A_BLOCK = 4_000_000

Keys = NDArray[np.uint64]
Counts = list[tuple[Keys, sparse.csr_array]]
"""For each run of texts: the hashes of its n-grams, and how often each text has each."""


def count_ngrams(texts: Iterable[str]) -> Counts:
    return list(map(_count, batched(texts, TEXTS_AT_ONCE)))


def spooled_counts(texts: Collection[str], workers: Workers, progress: Progress = silent) -> Counts:
    """`count_ngrams`, for any number of texts."""
    keys, runs, done = Spool(), _SparseSpool(), 0
    for found, run in workers.map(_count, batched(texts, TEXTS_AT_ONCE)):
        keys.append(found)
        runs.append(run)
        progress("Counting n-grams", done := done + run.shape[0], len(texts))
    return list(zip(keys.pieces(), runs.pieces(), strict=True))


def _count(texts: Sequence[str]) -> tuple[Keys, sparse.csr_array]:
    """Some five times as fast as scikit-learn's vectorisers, since each distinct word is hashed once."""
    split = [_WORD.findall(text.lower().replace("’", "'")) for text in texts]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(words) for words in split])
    numbers, distinct = pd.factorize(np.fromiter(chain.from_iterable(split), dtype=object, count=len(rows)))
    words = np.array([murmurhash3_32(word, 0, True) for word in distinct], dtype=np.uint64)[numbers]
    stems = np.array([murmurhash3_32(word[:_STEM_LETTERS], 1, True) for word in distinct], dtype=np.uint64)
    within = rows[1:] == rows[:-1]
    bigrams = (words[:-1] << np.uint64(32) | words[1:])[within]
    columns, keys = pd.factorize(np.concatenate([words, stems[numbers], bigrams]))
    cells = (np.concatenate([rows, rows, rows[1:][within]]), columns.astype(np.int32))
    return keys, sparse.csr_array((np.ones(len(columns), np.float32), cells), shape=(len(texts), len(keys)))


@dataclass(frozen=True)
class Ngrams:
    """The n-grams of the training texts, most common first. No rating has a part in it."""

    keys: Keys
    idf: Vectors
    topics: Vectors  # (common n-grams + 1, t): latent semantic axes, and below them their offset.

    @classmethod
    def fit(cls, counts: Counts) -> "Ngrams":
        texts_with = _tally(counts)
        kept = texts_with[texts_with > 1].sort_values(ascending=False, kind="stable")[:_MAX_NGRAMS]
        idf = np.log(sum(run.shape[0] for _, run in counts) / (1 + kept.to_numpy())) + 1
        plain = cls(kept.index.to_numpy(np.uint64), idf.astype(np.float32), np.zeros((1, 0), np.float32))
        common = plain.weights(counts[:2])[:, :_TOPIC_NGRAMS]
        if min(common.shape) < 2:
            return plain
        common = normalize(common)
        axes = randomized_svd(common, min(_TOPICS, *common.shape), n_iter=2, random_state=0)[2].T
        return cls(plain.keys, plain.idf, np.vstack([axes, (common @ axes).mean(0)]))

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys)

    def weights(self, counts: Counts) -> sparse.csr_array:
        """(texts, n-grams)."""
        known, runs = self._index, []
        for keys, run in counts:
            columns = known.get_indexer(keys).astype(np.int32)[run.indices]
            rows = np.repeat(np.arange(run.shape[0], dtype=np.int32), np.diff(run.indptr))
            rows, times, columns = (part[columns >= 0] for part in (rows, run.data, columns))
            weights = (1 + np.log(times)) * self.idf[columns]
            lengths = np.sqrt(np.bincount(rows, weights**2)).astype(np.float32)
            weights /= 3.2 * lengths[rows] ** _LENGTH_NORMALISATION  # 3.2 makes a usual row a unit vector.
            starts = np.searchsorted(rows, np.arange(run.shape[0] + 1)).astype(np.int32)
            runs.append(sparse.csr_array((weights, columns, starts), shape=(run.shape[0], len(known))))
        return runs[0] if len(runs) == 1 else sparse.vstack(runs, format="csr")

    def spooled_weights(self, counts: Counts) -> list[sparse.csr_array]:
        """`weights`, in blocks of rows. They are large, since each costs a ridge a pass over its weights."""
        blocks, waiting = _SparseSpool(), []
        for number, run in enumerate(counts, 1):
            waiting.append(run)
            if number == len(counts) or sum(part.nnz for _, part in waiting) >= _WEIGHTS_IN_A_BLOCK:
                blocks.append(self.weights(waiting))
                waiting = []
        return blocks.pieces()

    def topic(self, weights: sparse.csr_array) -> Vectors:
        """(texts, t): unit vectors, whose products say how alike two texts are."""
        if not self.topics.size:
            return np.zeros((weights.shape[0], 0), np.float32)
        common = weights[:, : len(self.topics) - 1]  # A copy.
        projected = common @ self.topics[:-1]
        common.data **= 2
        lengths = np.sqrt(common @ np.ones((common.shape[1], 1), np.float32)).clip(1e-9)
        return unit(projected / lengths - self.topics[-1])


def _tally(counts: Counts) -> pd.Series:
    """How many texts have each n-gram. Past `_MAX_TALLIED` n-grams, the rarest so far are forgotten."""
    found: list[pd.Series] = []
    for number, (keys, run) in enumerate(counts, 1):
        found.append(pd.Series(np.bincount(run.indices, minlength=len(keys)), keys))
        if number == len(counts) or sum(map(len, found)) > 1.5 * _MAX_TALLIED:
            total = pd.concat(found).groupby(level=0).sum()
            found = [total.nlargest(_MAX_TALLIED) if len(total) > _MAX_TALLIED else total]
    return found[0]


class _SparseSpool:
    def __init__(self) -> None:
        self._data, self._indices, self._starts = Spool(), Spool(), Spool()
        self._shapes: list[tuple[int, int]] = []

    def append(self, array: sparse.csr_array) -> None:
        self._data.append(array.data.astype(np.float32, copy=False))
        self._indices.append(array.indices.astype(np.int32, copy=False))
        self._starts.append(array.indptr.astype(np.int32, copy=False))
        self._shapes.append(array.shape)

    def pieces(self) -> list[sparse.csr_array]:
        parts = zip(self._data.pieces(), self._indices.pieces(), self._starts.pieces(), strict=True)
        return list(map(sparse.csr_array, parts, self._shapes))
