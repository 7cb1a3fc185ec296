"""Running the encoder over clean texts of any length."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from hsent_core.encoder import Encoder, Vectors, Window
from keyext.cleaning import pieces


def encode(encoder: Encoder, texts: Sequence[str], size: int | None) -> Iterator[Iterator[Window]]:
    """Each text's windows of `size` tokens, lazily. Use up one text's before asking for the next."""
    cut = [(index, start, piece) for index, text in enumerate(texts) for start, piece in pieces(text)]
    encoded = _in_groups(encoder, [piece for _, _, piece in cut], size)
    placed = ((index, start, windows) for (index, start, _), windows in zip(cut, encoded, strict=True))
    for _, group in groupby(placed, itemgetter(0)):
        yield (Window(w.offsets + start, w.vectors) for _, start, windows in group for w in windows)


def _in_groups(encoder: Encoder, texts: list[str], size: int | None) -> Iterable[Iterator[Window]]:
    for start in range(0, len(texts), 32):
        yield from encoder.windows_many(texts[start : start + 32], size=size)


def unit(vectors: Vectors) -> Vectors:
    """Vectors scaled to length 1, so that their products are cosines. Zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
