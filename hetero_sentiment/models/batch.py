"""What a network is given, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from hetero_sentiment.graph.edges import Edges, Numbers
from hetero_sentiment.graph.heterograph import UNSEEN, Pairs
from hetero_sentiment.graph.sampling import Sample


@dataclass(frozen=True)
class Batch:
    reviews: Edges
    pairs: Pairs
    sample: Sample | None = None  # How to draw neighbours in training.
    hidden: dict[str, NDArray[np.bool_]] | None = None  # Node dropout: whose user, product or date to hide.

    def nodes(self, side: str) -> Numbers:
        """Each review's user or product, with a hidden one as unseen."""
        return np.where(self.hidden[side], UNSEEN, self.pairs[side]) if self.hidden else self.pairs[side]


class Output(NamedTuple):
    logits: Tensor  # (n, classes)
    moments: Tensor | None = None  # (n, 2): guesses at z and z² − 1 of the standardised rating z.
