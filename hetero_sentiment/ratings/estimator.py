"""The scikit-learn classifier."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from hetero_sentiment.ratings.api import train
from hetero_sentiment.reviews.attributes import cell_column
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.in_memory import Data, as_source
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.ratings import read_ratings
from hetero_sentiment.reviews.reading import UNRATED, stream
from hetero_sentiment.reviews.side_tables import Names
from hetero_sentiment.reviews.sources import Source
from hsent_core.errors import DataError

_ATTRIBUTES = ("product_attributes", "user_attributes", "features")


class RatingClassifier(ClassifierMixin, BaseEstimator):
    """A rating model for pipelines, `cross_val_score` and `GridSearchCV`.

    `X` is a list of texts, or a DataFrame with a text and perhaps a user, product and date. `y` holds
    numbers, an ordered Categorical, a usual scale of words, or other labels, which count in the order that
    they sort in. A tenth of the rows choose the epoch and calibrate. The arguments are those of `train`.
    """

    def __init__(
        self,
        preset: str = "fast",
        *,
        product_attributes: Names = None,
        user_attributes: Names = None,
        features: Names = None,
        products: Source | None = None,
        users: Source | None = None,
        without: Iterable[str] = (),
        encoder: str | None = None,
        epochs: int | None = None,
        seed: int = 0,
        config: Mapping[str, Any] | None = None,
        device: str = "auto",
        read: ReadOptions | None = None,
    ) -> None:
        self.preset, self.without, self.encoder, self.epochs = preset, without, encoder, epochs
        self.product_attributes, self.user_attributes = product_attributes, user_attributes
        self.features, self.products, self.users = features, products, users
        self.seed, self.config, self.device, self.read = seed, config, device, read

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    def fit(self, X: Data, y: Any) -> "RatingClassifier":
        (table, columns), labels = self._reviews(X, {}), column_or_1d(y)
        check_consistent_length(table, labels)
        if pd.isna(labels).any():
            raise DataError("y has missing ratings. Drop those rows.")
        self.columns_, (self.classes_, self._ratings) = columns, self._scale(y, labels)
        without = {self.without} if isinstance(self.without, str) else set(self.without)
        if not table.filter(["user", "product"]).ne("").any(axis=None):
            without.add("graph")
        elif "graph" not in without and not {"user", "product"} <= set(table):
            raise DataError("X needs both a user and a product, or neither. Name the other in read=.")
        names = ("preset", "encoder", "epochs", "seed", "config", "device", "products", "users", *_ATTRIBUTES)
        rated = table.assign(rating=self._ratings[pd.Index(self.classes_).get_indexer(labels)], split="train")
        read = ReadOptions(unrated="none", **{f"{role}_col": role for role in [*columns, "rating"]})  # type: ignore[arg-type]
        self.model_ = train(rated, without=without or None, read=read, **{n: getattr(self, n) for n in names})
        return self

    def predict_proba(self, X: Data) -> np.ndarray:
        """(rows, classes), in the order of `classes_`."""
        check_is_fitted(self)
        table, columns = self._reviews(X, self.columns_)
        if isinstance(X, pd.DataFrame) and X.shape[1] > 1 and (lost := self.columns_.keys() - columns.keys()):
            raise DataError(
                f'X lacks the column "{self.columns_[min(lost)][0]}" that it was fitted with. Add it.'
            )
        shares = self.model_.predict(table).filter(regex="^p_")
        # A rare class may have fallen wholly among the rows that were set aside.
        places = [np.abs(self._ratings - float(name[2:])).argmin() for name in shares]
        found = np.zeros((len(shares), len(self.classes_)))
        found[:, places] = shares.to_numpy()
        return found / found.sum(1, keepdims=True)

    def predict(self, X: Data) -> np.ndarray:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(1)]

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. scikit-learn's own would refuse half stars as continuous."""
        return float(np.average(self.predict(X) == column_or_1d(y), weights=sample_weight))

    def _scale(self, y: Any, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The classes, and the rating that stands for each."""
        classes, kind = (
            np.unique(labels),
            getattr(y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y, "dtype", None),
        )
        if labels.dtype.kind in "iuf":
            return classes, classes.astype(float)
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered:
            places = np.flatnonzero(kind.categories.isin(classes))
            return kind.categories.to_numpy()[places], places.astype(float)
        known = read_ratings(list(map(str, classes)), (self.read or ReadOptions()).rating_words)[0]
        values = [known[name].value for name in map(str, classes) if name in known]
        return classes, np.array(values if len(set(values)) == len(classes) else range(len(classes)), float)

    def _reviews(self, X: Data, columns: dict[str, list[str]]) -> tuple[pd.DataFrame, dict[str, list[str]]]:
        """Only the columns that a model reads, so that a rating or a split in `X` has no effect."""
        texts = X[:, 0] if isinstance(X, np.ndarray) and X.shape[1:] == (1,) else X
        asked = (getattr(self, parameter) or () for parameter in _ATTRIBUTES)
        further = tuple(name for names in asked for name in ([names] if isinstance(names, str) else names))
        conventions = Conventions(columns, attributes=further)
        chunks = list(stream(as_source(texts), self.read or ReadOptions(), UNRATED, conventions, rows=10_000))
        table, found = pd.concat(chunk.cells for chunk in chunks), chunks[0].columns
        table = table.assign(date=pd.to_datetime(table["date"], unit="D"))
        table = table[list(found)].rename(columns={cell_column(name): name for name in further})
        return table, {role: list(map(str, names)) for role, names in found.items() if role in UNRATED}
