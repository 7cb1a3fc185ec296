"""What a network is given, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from hetero_sentiment.graph.edges import Edges
from hetero_sentiment.graph.heterograph import Pairs
from hetero_sentiment.graph.sampling import Sample


@dataclass(frozen=True)
class Batch:
    reviews: Edges
    pairs: Pairs
    sample: Sample | None = None  # How to draw neighbours in training.
    hidden: dict[str, NDArray[np.bool_]] | None = None  # Node dropout: whose user, product or date to hide.


class Output(NamedTuple):
    logits: Tensor  # (n, classes)
    moments: Tensor | None = None  # (n, 2): guesses at z and z² − 1 of the standardised rating z.
