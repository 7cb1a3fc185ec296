"""Ridge regressions that sum up a text in a few scores, out of fold for the training reviews."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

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
        cls, features: Features, ratings: NDArray[np.float64], users: NDArray, products: NDArray, *, ids: bool
    ) -> tuple["Ridge", Vectors]:
        """The mean of the folds' models, and each review's scores by the fold that never saw its pair."""
        pairs = np.unique(users * (products.max() + 1) + products, return_inverse=True)[1]
        # A pair that outgrows a fold is a placeholder. Kept whole, it would leave nothing to learn from.
        placeholder = np.bincount(pairs)[pairs] > len(pairs) / _FOLDS
        folds = np.where(placeholder, np.arange(len(pairs)), pairs) % _FOLDS
        seen = (folds[:, None] != np.arange(_FOLDS)).astype(np.float32)
        one_hot = sparse.hstack([_one_hot(users), _one_hot(products)], format="csr")
        centre = np.asarray(features.mean(0), dtype=np.float32)

        def weights_of(duals: Vectors) -> Vectors:
            return features.T @ duals - np.outer(centre, duals.sum(0))

        def solve(score: _Score) -> Vectors:
            """(features, folds). The folds' dual problems are solved as one, to share each pass."""

            def gram(flat: Vectors) -> Vectors:
                duals = flat.reshape(seen.shape)
                weights, of_ids = weights_of(duals), score.id_weight * ids * (one_hot @ (one_hot.T @ duals))
                return (
                    seen * (features @ weights - centre @ weights + of_ids) + score.penalty * duals
                ).ravel()

            target = ratings**score.power
            target = ((target - target.mean()) / max(target.std(), 0.1)).astype(np.float32)
            system = LinearOperator((seen.size, seen.size), gram, dtype=np.float32)
            duals = cg(system, (seen * target[:, None]).ravel(), rtol=_TOLERANCE, maxiter=_MAX_STEPS)[0]
            return weights_of(duals.reshape(seen.shape))

        means, unseen = [], []
        for weights in map(solve, _SCORES):
            means.append(weights.mean(1))
            unseen.append((features @ weights - centre @ weights)[np.arange(len(folds)), folds])
        mean = np.column_stack(means)
        return cls(mean, centre @ mean), np.column_stack(unseen)

    def __call__(self, features: Features) -> Vectors:
        """(texts, scores)."""
        return features @ self.weights - self.offsets


def _one_hot(codes: NDArray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes), np.float32), (np.arange(len(codes)), codes)))
