"""Making probabilities mean what they say, on the dev split."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from hetero_sentiment.reviews.scale import Floats, Scale

_PRIOR = 30.0  # Pulls toward no change, about as hard as this many reviews.
_FLOOR = 1e-4  # No rating is impossible.


@dataclass(frozen=True)
class Calibration:
    """softmax(sharpness × logits + shifts)."""

    sharpness: float
    shifts: Floats

    @classmethod
    def none(cls, scale: Scale) -> "Calibration":
        return cls(1.0, np.zeros(len(scale)))

    @classmethod
    def fit(cls, logits: Floats, classes: NDArray[np.int64], scale: Scale) -> "Calibration":
        """Three numbers only: a temperature, and a shift and a spread along the scale."""
        levels = scale.standard(scale.ratings)
        terms = np.stack(np.broadcast_arrays(logits, levels, levels**2), axis=-1)
        rows = np.arange(len(classes))

        def loss(change: Floats) -> tuple[float, Floats]:
            logs = log_softmax(logits + terms @ change, axis=1)
            gradient = np.einsum("nk,nkt->t", np.exp(logs), terms) - terms[rows, classes].sum(0)
            return _PRIOR / 2 * change @ change - logs[rows, classes].sum(), gradient + _PRIOR * change

        change = minimize(
            loss, np.zeros(3), jac=True, method="L-BFGS-B", bounds=[(-0.99, None), *[(None, None)] * 2]
        ).x
        return cls(1 + float(change[0]), change[1] * levels + change[2] * levels**2)

    def __call__(self, logits: Floats) -> Floats:
        return softmax(self.sharpness * logits + self.shifts, axis=1) * (1 - _FLOOR) + _FLOOR / len(
            self.shifts
        )
