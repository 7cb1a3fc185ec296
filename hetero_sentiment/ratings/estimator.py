"""The scikit-learn classifier."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from hetero_sentiment.ratings.api import train
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.in_memory import Data, as_source
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.reading import UNRATED, stream
from hsent_core.errors import DataError


class RatingClassifier(ClassifierMixin, BaseEstimator):
    """A rating model for pipelines, `cross_val_score` and `GridSearchCV`.

    `X` is a list of texts, or a DataFrame with a text and perhaps a user, product and date. `y` holds
    numbers, or other labels, which are taken to be in the order that they sort in. A tenth of the rows
    choose the epoch and calibrate. The arguments are those of `train`.
    """

    def __init__(
        self,
        preset: str = "fast",
        *,
        without: Iterable[str] = (),
        encoder: str | None = None,
        epochs: int | None = None,
        seed: int = 0,
        config: Mapping[str, Any] | None = None,
        device: str = "auto",
        read: ReadOptions | None = None,
    ) -> None:
        self.preset, self.without, self.encoder, self.epochs = preset, without, encoder, epochs
        self.seed, self.config, self.device, self.read = seed, config, device, read

    def fit(self, X: Data, y: Any) -> "RatingClassifier":
        table, labels = self._reviews(X), column_or_1d(y)
        check_consistent_length(table, labels)
        if pd.isna(labels).any():
            raise DataError("y has missing ratings. Drop those rows.")
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._ratings = (
            self.classes_.astype(float)
            if labels.dtype.kind in "iuf"
            else np.arange(len(self.classes_), dtype=float)
        )
        without = {self.without} if isinstance(self.without, str) else set(self.without)
        without |= set() if table[["user", "product"]].ne("").any(axis=None) else {"graph"}
        settings = {
            name: getattr(self, name) for name in ("preset", "encoder", "epochs", "seed", "config", "device")
        }
        self.model_ = train(
            table.assign(rating=self._ratings[codes], split="train"), without=without or None, **settings
        )
        return self

    def predict_proba(self, X: Data) -> np.ndarray:
        """(rows, classes), in the order of `classes_`."""
        check_is_fitted(self)
        shares = self.model_.predict(self._reviews(X)).filter(regex="^p_")
        # A rare class may have fallen wholly among the rows that were set aside.
        columns = [np.abs(self._ratings - float(name[2:])).argmin() for name in shares]
        found = np.zeros((len(shares), len(self.classes_)))
        found[:, columns] = shares.to_numpy()
        return found / found.sum(1, keepdims=True)

    def predict(self, X: Data) -> np.ndarray:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(1)]

    def _reviews(self, X: Data) -> pd.DataFrame:
        """Only the columns that a model reads, so that a rating or a split in `X` has no effect."""
        chunks = stream(as_source(X), self.read or ReadOptions(), UNRATED, Conventions(), rows=10_000)
        table = pd.concat(chunk.cells for chunk in chunks)
        return table.assign(date=pd.to_datetime(table["date"], unit="D"))
