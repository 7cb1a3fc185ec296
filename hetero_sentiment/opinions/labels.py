"""What the network says of each word, and labelled texts in that form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetero_sentiment.opinions.segments import Spans

# Each word gets three answers, and each answer is a choice among three.
TASKS = SPAN, POLARITY, TONE = range(3)
OUTSIDE, BEGIN, INSIDE = range(3)  # SPAN: the word's place in a mention.
POLARITIES = ("positive", "negative", "neutral")  # POLARITY is its mention's, and TONE its clause's.
NEUTRAL = POLARITIES.index("neutral")
STARS = np.arange(1, 6)

TASK_WEIGHTS = np.array([[1.0], [2.0], [0.3]], np.float32)
"""In the loss. Few words have a polarity, and a clause's tone is repeated on all its words."""
STAR_WEIGHT = np.float32(3)  # A text's stars weigh as much as this many words.

Floats = NDArray[np.float32]


class Aspect(NamedTuple):
    """A labelled mention. Its polarity may also be `conflict`: both praised and blamed."""

    start: int
    end: int
    polarity: str


@dataclass(frozen=True)
class Example:
    """A passage with the probabilities to learn. A row's sum is its weight, so zeros teach nothing."""

    text: str
    words: Floats  # (words, tasks, 3)
    stars: Floats  # (5,)


def aspect_targets(words: Spans, aspects: Sequence[Aspect]) -> Floats:
    """SPAN and POLARITY for each word, (words, 2, 3). Of nested aspects, the longer is kept."""
    targets = np.zeros((len(words), 2, 3), np.float32)
    targets[:, SPAN, OUTSIDE] = 1
    for start, end, polarity in sorted(aspects, key=lambda aspect: aspect.start - aspect.end):
        inside = np.flatnonzero((words[:, 0] < end) & (words[:, 1] > start))
        if len(inside) and targets[inside, SPAN, OUTSIDE].all():
            targets[inside, SPAN] = np.eye(3)[INSIDE]
            targets[inside[0], SPAN] = np.eye(3)[BEGIN]
            mixed = polarity == "conflict"
            targets[inside, POLARITY] = (0.5, 0.5, 0) if mixed else np.eye(3)[POLARITIES.index(polarity)]
    return targets


def first_tokens(words: Spans, tokens: Spans) -> NDArray[np.intp]:
    """For each word, the token that answers for it: the one it starts in, or else the next or the last."""
    return np.searchsorted(tokens[:, 1], words[:, 0], side="right").clip(max=len(tokens) - 1)
