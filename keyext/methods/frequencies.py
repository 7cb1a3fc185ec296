"""How common English words and phrases are, from a fixed table.

The table is fixed so that a document ranks the same alone as in a batch.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from keyext.methods.method import Scores

TABLE = Path(__file__).with_name("frequencies.json")
RAREST = 5
"""The fewest documents that an entry of the table occurs in."""


def idf(keys: Iterable[str]) -> Scores:
    """log(documents / documents with the key), the same for all keys too rare for the table."""
    table, unseen = _table()
    return np.array([table.get(key, unseen) for key in keys])


def word_probabilities(keys: Iterable[str]) -> Scores:
    """An estimate of p(word): its count of documents, as a share of all words' counts."""
    return np.exp(-idf(keys)) / _words_in_a_document()


@cache
def _words_in_a_document() -> float:
    return sum(math.exp(-rarity) for key, rarity in _table()[0].items() if " " not in key)


@cache
def _table() -> tuple[dict[str, float], float]:
    stored = json.loads(TABLE.read_bytes())
    total = stored["documents"]
    table = {key: math.log(total / int(n)) for n, keys in stored["counts"].items() for key in keys.split("|")}
    return table, math.log(total / (RAREST / 2))
