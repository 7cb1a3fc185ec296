"""What a model remembers of its training, beside what it needs to predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hetero_sentiment.ratings.aspects.opinions import Opinions
from hetero_sentiment.reviews.conventions import Conventions


@dataclass(frozen=True)
class Record:
    summary: dict[str, Any]  # data, synthetic, seconds, dev and test.
    history: list[dict[str, Any]]  # For each epoch: stage, epoch, train_nll and dev.
    splits: dict[str, np.ndarray]  # The fingerprints of each split's reviews.
    conventions: Conventions
    opinions: Opinions | None = None
    base: np.ndarray | None = (
        None  # If it is an unsaved update, the fingerprints of the graph that it extends.
    )
