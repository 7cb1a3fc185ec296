"""The interface between a ranking method and the extractor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hsent_core.encoder import Window
from keyext.text.candidates import Analysis

Scores = NDArray[np.float64]
Windows = Iterable[Window]


@dataclass(frozen=True)
class Method:
    score: Callable[[Analysis, Windows], Scores]
    """A score from 0 to 1 for each candidate, of which there is at least one."""
    window: int | None = None
    """The encoder's window in tokens, or None if the method needs no token vectors."""
    grammar: str = "pattern"
    by_occurrence: bool = False
    """Whether it scores each occurrence apart, so that the paper's protocol may list a phrase again."""
    opening: int | None = None
    """How many of a text's first characters it needs the token vectors of, if not all."""


def relative(scores: NDArray[np.floating]) -> Scores:
    """Scores as shares of the best one, in the same order. Negative ones are first lifted to zero."""
    lifted = scores.astype(np.float64) - min(scores.min(), 0)
    return lifted / lifted.max() if lifted.max() > 0 else np.ones_like(lifted)
