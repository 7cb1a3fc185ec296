"""The scikit-learn transformer."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction import DictVectorizer
from sklearn.utils.validation import check_is_fitted

from hsent_core.errors import DataError
from keyext.documents import DocumentLike
from keyext.extractor import KeyphraseExtractor


class KeyphraseVectorizer(TransformerMixin, BaseEstimator):
    """Documents as a sparse matrix of their keyphrases' scores, with a column for each phrase.

    Args:
        top: The phrases taken from each document.
        min_df: A phrase gets a column if it is a keyphrase of this many of the documents given to `fit`.
        options: The arguments of `KeyphraseExtractor`.
    """

    def __init__(self, top: int = 15, min_df: int = 1, options: dict[str, Any] | None = None) -> None:
        self.top = top
        self.min_df = min_df
        self.options = options

    def fit(self, X: Iterable[DocumentLike], y: Any = None) -> "KeyphraseVectorizer":
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[DocumentLike], y: Any = None) -> sparse.csr_matrix:
        self._extractor = KeyphraseExtractor(**self.options or {})
        self._names: dict[str, str] = {}
        rows = self._rows(X, learn=True)
        counts = Counter(name for row in rows for name in row)
        if not (kept := {name: 1 for name, count in counts.items() if count >= self.min_df}):
            raise DataError(f"No phrase is a keyphrase of {self.min_df} of the documents. Lower min_df.")
        self._columns = DictVectorizer().fit([kept])
        self.vocabulary_ = self._columns.vocabulary_
        return self._columns.transform(rows)

    def transform(self, X: Iterable[DocumentLike]) -> sparse.csr_matrix:
        check_is_fitted(self)
        return self._columns.transform(self._rows(X, learn=False))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Each column's phrase, in lower case. Its inflections share the column of the first one seen."""
        check_is_fitted(self)
        return self._columns.get_feature_names_out()

    def _rows(self, documents: Iterable[DocumentLike], *, learn: bool) -> list[dict[str, float]]:
        key = self._extractor.key
        name = self._names.setdefault if learn else self._names.get
        ranked = self._extractor.rank_many(documents, self.top)
        named = ([(name(key(p.text), p.text.lower()), p.score) for p in phrases] for phrases in ranked)
        return [dict(reversed(pairs)) for pairs in named]  # "AIDS" and "aids" share the better score.
