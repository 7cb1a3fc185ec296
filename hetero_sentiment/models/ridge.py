"""Ridge regressions that sum up a text in a few scores, out of fold for the training reviews."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from hsent_core.encoder import Vectors

Features: TypeAlias = sparse.csr_array | Vectors


class _Score(NamedTuple):
    power: int  # Of the standardised rating.
    penalty: float
    id_weight: float  # Above 0, users and products are fitted too, and then left out of the score.


_SCORES = (
    _Score(1, 2.0, 0.5),  # The verdict: what the words say, net of who wrote them about what.
    _Score(1, 2.0, 0.0),  # The best guess when user and product are unknown.
    _Score(2, 6.0, 0.0),  # How extreme the rating is.
    _Score(3, 6.0, 0.0),  # Which extreme.
)
_FOLDS = 8
_MAX_STEPS, _TOLERANCE = 100, 1e-2


@dataclass(frozen=True)
class Ridge:
    weights: Vectors  # (features, scores)
    offsets: Vectors  # (scores,)

    @classmethod
    def fit(
        cls,
        features: Features,
        ratings: NDArray[np.float64],
        users: pd.Index,
        products: pd.Index,
        *,
        ids: bool,
    ) -> tuple["Ridge", Vectors]:
        """The mean of the folds' models, and each review's scores by the fold that never saw its pair."""
        pairs = pd.MultiIndex.from_arrays([users, products]).factorize(sort=True)[0]
        # A pair that outgrows a fold is a placeholder. Kept whole, it would leave nothing to learn from.
        placeholder = np.bincount(pairs)[pairs] > len(pairs) / _FOLDS
        folds = np.where(placeholder, np.arange(len(pairs)), pairs) % _FOLDS
        power, penalty, id_weight = (np.array(column, np.float32) for column in zip(*_SCORES, strict=True))
        targets = ratings[:, None] ** power
        targets = (targets - targets.mean(0)) / targets.std(0).clip(0.1)
        seen = np.repeat(folds[:, None] != np.arange(_FOLDS), len(_SCORES), axis=1).astype(np.float32)
        penalty, id_weight = np.tile(penalty, _FOLDS), np.tile(id_weight * ids, _FOLDS)
        one_hot = sparse.hstack([_one_hot(users), _one_hot(products)], format="csr")
        centre = np.asarray(features.mean(0), dtype=np.float32)

        def weights_of(duals: Vectors) -> Vectors:
            return features.T @ duals - np.outer(centre, duals.sum(0))

        def scores_of(weights: Vectors) -> Vectors:
            return features @ weights - centre @ weights

        def gram(duals: Vectors) -> Vectors:
            of_ids = id_weight * (one_hot @ (one_hot.T @ duals))
            return seen * (scores_of(weights_of(duals)) + of_ids) + penalty * duals

        weights = weights_of(_solve(gram, seen * np.tile(targets, _FOLDS).astype(np.float32)))
        unseen = scores_of(weights).reshape(len(folds), _FOLDS, -1)[np.arange(len(folds)), folds]
        mean = weights.reshape(len(weights), _FOLDS, len(_SCORES)).mean(1)
        return cls(mean, centre @ mean), unseen

    def __call__(self, features: Features) -> Vectors:
        return features @ self.weights - self.offsets


def _one_hot(ids: pd.Index) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(ids), np.float32), (np.arange(len(ids)), ids.factorize()[0])))


def _solve(matrix: Callable[[Vectors], Vectors], targets: Vectors) -> Vectors:
    """Conjugate gradients on every column at once: one pass over the features serves all folds and scores."""
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    first = size = (residual**2).sum(0)
    for _ in range(_MAX_STEPS):
        if (size <= _TOLERANCE**2 * first).all():
            break
        product = matrix(direction)
        step = size / (direction * product).sum(0).clip(1e-20)
        solution += step * direction
        residual -= step * product
        size, previous = (residual**2).sum(0), size
        direction = residual + size / previous.clip(1e-20) * direction
    return solution
