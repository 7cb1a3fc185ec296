"""Cutting a text's tokens into windows, and pooling their vectors over character spans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
TokenIds = NDArray[np.int64]


@dataclass(frozen=True)
class Window:
    """A stretch of text that was encoded in one pass, without the encoder's special tokens."""

    offsets: NDArray[np.int64]  # (tokens, 2): where each token starts and ends in the whole text.
    vectors: Vectors  # (tokens, d)
    first: Vectors | None = None  # (d,): the vector of the opening special token, such as [CLS].


def cut(words: Sequence[int | None], size: int) -> list[slice]:
    """Slices of at most `size` tokens, of like length. `words` numbers the word that each token is in.

    A word is split only if it fills half a window. No tokens give one empty slice.
    """
    ends = [0]
    while (left := len(words) - ends[-1]) > size:
        even = ends[-1] + -(-left // -(-left // size))
        earliest = (ends[-1] + even) // 2
        ends.append(next((end for end in range(even, earliest, -1) if words[end] != words[end - 1]), even))
    return [slice(start, end) for start, end in pairwise([*ends, len(words)])]


def pool_spans(
    windows: Iterable[Window], spans: Sequence[tuple[int, int]], pooling: Literal["max", "mean"] = "max"
) -> Vectors:
    """A vector for each (start, end) of characters, from the tokens it touches; zeros if there are none.

    One window is held at a time, and a span may cross several.
    """
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    counts = np.zeros(len(starts), dtype=np.int64)
    pooled = np.zeros((len(starts), 0), dtype=np.float32)
    for window in windows:
        if not pooled.shape[1]:
            pooled = np.zeros((len(starts), window.vectors.shape[1]), dtype=np.float32)
        if not len(window.offsets):
            continue
        near = np.flatnonzero((starts < window.offsets[-1, 1]) & (ends > window.offsets[0, 0]))
        firsts = np.searchsorted(window.offsets[:, 1], starts[near], side="right")
        lasts = np.searchsorted(window.offsets[:, 0], ends[near], side="left")
        for span, first, last in zip(near.tolist(), firsts.tolist(), lasts.tolist(), strict=True):
            if first >= last:
                continue
            tokens = window.vectors[first:last]
            if pooling == "mean":
                pooled[span] += tokens.sum(0)
            else:
                pooled[span] = np.maximum(pooled[span], tokens.max(0)) if counts[span] else tokens.max(0)
            counts[span] += last - first
    if pooling == "mean":
        pooled /= np.maximum(counts, 1)[:, None]
    return pooled


def unit(vectors: Vectors) -> Vectors:
    """Vectors scaled to length 1, so that their products are cosines. Zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def padded(windows: Sequence[Vectors]) -> Vectors:
    """The tokens' vectors as one array, (windows, tokens, d), with zeros past each window's end."""
    longest = max(map(len, windows))
    return np.stack([np.pad(vectors, ((0, longest - len(vectors)), (0, 0))) for vectors in windows])
