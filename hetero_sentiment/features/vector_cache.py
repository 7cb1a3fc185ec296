"""A frozen encoder's vectors, kept on disk so that a second run on the same texts skips the encoder."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hsent_core.cache import cache_dir
from hsent_core.cache_upkeep import evicting, mark_used
from hsent_core.encoder import Encoder, Vectors
from hsent_core.files import atomic
from hsent_core.progress import Progress

_SHARD = 2048  # A killed run loses at most this many texts' work.


@evicting()
def cached_vectors(encoder: Encoder, texts: Sequence[str], progress: Progress) -> Vectors:
    """`encoder.embed(texts)`. Shards are cut from the sorted texts, so any order or split finds them."""
    folder = cache_dir("vectors", f"{encoder.checkpoint.digest}-{encoder.precision}")
    distinct = sorted(set(texts))
    vectors = np.empty((len(distinct), encoder.dimension), np.float32)
    progress("Encoding reviews", 0, len(distinct))
    for start in range(0, len(distinct), _SHARD):
        shard, rows = distinct[start : start + _SHARD], slice(start, start + _SHARD)
        path = folder / f"{hashlib.sha256(json.dumps(shard).encode()).hexdigest()[:24]}.npy"
        with suppress(OSError, ValueError, EOFError):  # Absent or damaged: encode again.
            vectors[rows] = np.load(path)
            mark_used(path)
            continue
        vectors[rows] = encoder.embed(shard)
        with atomic(path) as partial:
            np.save(partial, vectors[rows])
        progress("Encoding reviews", min(rows.stop, len(distinct) - 1), len(distinct))
    progress("Encoding reviews", len(distinct), len(distinct))
    place = {text: row for row, text in enumerate(distinct)}
    return vectors[[place[text] for text in texts]]
