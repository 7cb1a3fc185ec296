"""What each mention is about, as two vectors: its subject ("price") and its issue ("too expensive")."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from hetero_sentiment.opinions.decoding import Heads, Pooled
from hetero_sentiment.opinions.labels import VECTOR_HEADS, Floats
from hetero_sentiment.opinions.mentions import Opinion
from hetero_sentiment.opinions.passages import Passage

# Weights beside the clause's, which is 1: for the subject, and for the issue.
_TERM, _ONE_OF_SEVERAL_TERMS, _CONTEXT = np.array([[1, 0], [2, 0.7], [1, 0]], np.float32)[:, :, None]
_SHORT = 140  # Characters. So short a text mostly has one subject; a longer one counts for less.


def mention_vectors(
    heads: Heads, passage: Passage, pooled: Pooled, said: list[tuple[int, Opinion]]
) -> Floats:
    """(mentions, 2, d). `said` has the number of each one's clause, which its term and context make exact."""
    terms = [
        pooled.clauses[number] if one.start is None else pooled.words[passage.within(*one[:2])].mean(0)  # type: ignore[arg-type]
        for number, one in said
    ]
    numbers = [number for number, _ in said]
    vectors = unit_vectors(heads, np.array([pooled.tokens.mean(0), *pooled.clauses[numbers], *terms]))
    context, (clauses, named) = vectors[0] * min(1, _SHORT / len(passage.text)), np.split(vectors[1:], 2)
    mentions = Counter(numbers)
    for row, (number, one) in enumerate(said):
        if mentions[number] > 1:
            clauses[row] += _ONE_OF_SEVERAL_TERMS * named[row]
        else:
            clauses[row] += _CONTEXT * context + (0 if one.start is None else _TERM * named[row])
    return clauses


def unit_vectors(heads: Heads, pooled: Floats) -> Floats:
    """From (n, width) of the encoder to (n, 2, d), each of length 1."""
    vectors = np.stack([heads.logits(head, pooled) for head in VECTOR_HEADS], 1)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True).clip(1e-9)


def quantized(vectors: Floats) -> NDArray[np.int8]:
    """Only their directions are kept."""
    return np.rint(127 * vectors / np.abs(vectors).max(2, keepdims=True, initial=1e-9)).astype(np.int8)
