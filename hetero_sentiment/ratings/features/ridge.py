"""Ridge regressions that sum up a text in a few scores, out of fold for the training reviews."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from hsent_core.encoder import Vectors
from hsent_core.progress import Progress, silent

Matrix: TypeAlias = sparse.csr_array | Vectors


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
_MAX_STEPS = 30
_TOLERANCE = 0.1  # Of the gradient that the noise in the ratings alone would give.
_DAMPING = 20.0  # Added to a rare n-gram's curvature, which its own column understates.


@dataclass(frozen=True)
class Ridge:
    weights: Vectors  # (features, scores)
    offsets: Vectors  # (scores,)

    @classmethod
    def fit(
        cls,
        features: Matrix | list[Matrix],
        ratings: NDArray[np.float64],
        users: NDArray,
        products: NDArray,
        *,
        ids: bool,
        progress: Progress = silent,
    ) -> tuple["Ridge", Vectors]:
        """The mean of the folds' models, and each review's scores by the fold that never saw its pair.

        A list holds blocks of rows. They are read one at a time, so they may be mapped from disk.
        """
        pairs = np.unique(users * (products.max() + 1) + products, return_inverse=True)[1]
        # A pair that outgrows a fold is a placeholder. Kept whole, it would leave nothing to learn from.
        placeholder = np.bincount(pairs)[pairs] > len(pairs) / _FOLDS
        folds = np.where(placeholder, np.arange(len(pairs)), pairs) % _FOLDS
        blocks = features if isinstance(features, list) else [features]
        design = _Design(blocks, folds)
        one_hot = sparse.hstack([_one_hot(users), _one_hot(products)], format="csr")
        means, unseen = [], []
        stage = f"Scoring {'n-grams' if sparse.issparse(blocks[0]) else 'vectors'}"
        for done, score in enumerate(_SCORES):
            progress(stage, done, len(_SCORES))
            target = ratings**score.power
            target = ((target - target.mean()) / max(target.std(), 0.1)).astype(np.float32)
            of_ids = one_hot * score.id_weight**0.5 if ids and score.id_weight else one_hot[:, :0]
            weights = design.solve(target, score.penalty, of_ids)
            means.append(weights.mean(1))
            unseen.append(design.times(weights)[np.arange(len(folds)), folds])
        progress(stage, len(_SCORES), len(_SCORES))
        mean = np.column_stack(means)
        return cls(mean, design.centre @ mean), np.column_stack(unseen)

    def __call__(self, features: Matrix) -> Vectors:
        """(texts, scores)."""
        return features @ self.weights - self.offsets


class _Design:
    """The centred features X. All folds are solved as one problem, to share each pass over it."""

    def __init__(self, blocks: Sequence[Matrix], folds: NDArray[np.intp]) -> None:
        self._blocks, self._folds = blocks, folds
        self._seen = folds[:, None] != np.arange(_FOLDS)
        self.centre = np.asarray(sum(block.sum(0) for block in blocks) / len(folds), np.float32)
        squares = sum((block * block).sum(0) for block in blocks)
        self._curvature = (squares - len(folds) * self.centre**2).clip(0).astype(np.float32)
        self._grams = None if sparse.issparse(blocks[0]) else self._gram_matrices()
        self._inverse = cache(self._rough_inverse)

    def times(self, weights: Vectors) -> Vectors:
        """X w, (reviews, folds)."""
        return np.concatenate([block @ weights for block in self._blocks]) - self.centre @ weights

    def solve(self, target: Vectors, penalty: float, ids: sparse.csr_array) -> Vectors:
        """(features, folds), by conjugate gradients. The columns of `ids` are fitted beside X."""
        width, inverse = len(self.centre), self._inverse(penalty)
        of_ids = ((ids * ids).sum(0) + penalty).astype(np.float32)[:, None]

        def gradient(errors: Vectors) -> Vectors:
            errors = errors * self._seen
            of_text = sum(block.T @ errors[rows] for rows, block in self._rows())
            return np.concatenate([of_text - np.outer(self.centre, errors.sum(0)), ids.T @ errors])

        def operator(function: Callable[[Vectors], Vectors]) -> LinearOperator:
            shape = ((width + ids.shape[1]) * _FOLDS,) * 2
            return LinearOperator(shape, lambda flat: function(flat.reshape(-1, _FOLDS)), dtype=np.float32)

        found = cg(
            operator(lambda w: gradient(self.times(w[:width]) + ids @ w[width:]) + penalty * w),
            gradient(target[:, None]).ravel(),
            M=operator(lambda w: np.concatenate([inverse(w[:width]), w[width:] / of_ids])),
            rtol=1e-6,
            atol=_TOLERANCE * np.sqrt(_FOLDS * self._curvature.sum()),
            maxiter=_MAX_STEPS,
        )[0]
        return found.reshape(-1, _FOLDS)[:width]

    def _rows(self) -> Iterator[tuple[slice, Matrix]]:
        start = 0
        for block in self._blocks:
            yield slice(start, start := start + block.shape[0]), block

    def _gram_matrices(self) -> NDArray[np.float64]:
        """XᵀX over the reviews that each fold learns from."""
        held_out = np.zeros((_FOLDS, len(self.centre), len(self.centre)))
        for rows, block in self._rows():
            for fold in range(_FOLDS):
                part = block[self._folds[rows] == fold] - self.centre
                held_out[fold] += part.T @ part
        return held_out.sum(0) - held_out

    def _rough_inverse(self, penalty: float) -> Callable[[Vectors], Vectors]:
        """Of XᵀX + penalty. It is exact for dense features, which so need a single step."""
        if self._grams is None:
            return lambda weights: weights / (self._curvature[:, None] + _DAMPING)
        inverses = np.linalg.inv(self._grams + penalty * np.eye(len(self.centre))).astype(np.float32)
        return lambda weights: (inverses @ weights.T[..., None])[..., 0].T


def _one_hot(codes: NDArray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes), np.float32), (np.arange(len(codes)), codes)))
