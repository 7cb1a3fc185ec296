"""A frozen encoder's vectors, kept on disk so that a second run on the same texts skips the encoder."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.splits import hashes
from hetero_sentiment.reviews.spool import Spool, spooled
from hsent_core.batching import slices
from hsent_core.cache import cache_path, keep_private
from hsent_core.cache_upkeep import evicting, mark_used
from hsent_core.encoder import Encoder, Vectors
from hsent_core.progress import Progress
from hsent_core.workers import ALONE, Workers

_SHARD = 2048  # A killed run loses at most this many texts' work.


@evicting()
def cached_vectors(
    encoder: Encoder, texts: pd.Series | list[str], progress: Progress, workers: Workers = ALONE
) -> Vectors:
    """`encoder.embed(texts)`, spooled. Shards are cut from the sorted hashes, so any order finds them."""
    folder, column = (
        cache_path("vectors", f"{encoder.checkpoint.digest}-{encoder.precision}"),
        pd.Series(texts),
    )
    keys, firsts, places = np.unique(hashes(column), return_index=True, return_inverse=True)
    shards = {
        folder / f"{hashlib.sha256(keys[rows].tobytes()).hexdigest()[:24]}.npy": rows
        for rows in slices(len(keys), _SHARD)
    }
    absent = {path: rows for path, rows in shards.items() if not path.exists()}
    make = partial(_embedder, encoder.name, encoder.device, encoder.precision)
    encoded = workers.map_made(
        make if workers.on_ray else lambda: encoder.embed,
        (column.iloc[firsts[rows]].tolist() for rows in absent.values()),
        gpu=encoder.device == "cuda",
    )
    distinct = Spool()
    for path, rows in shards.items():
        if (vectors := None if path in absent else _read(path)) is None:
            progress("Encoding reviews", rows.start, len(keys))
            vectors = next(encoded) if path in absent else encoder.embed(column.iloc[firsts[rows]].tolist())
            keep_private(path, partial(np.save, arr=vectors))
        distinct.append(vectors)
    progress("Encoding reviews", len(keys), len(keys))
    found = distinct.whole()
    return spooled(found[places[rows]] for rows in slices(len(places)))


def _embedder(name: str, device: str, precision: str) -> Callable[[list[str]], Vectors]:
    return Encoder(name, device=device, precision=precision).embed


def _read(path: Path) -> Vectors | None:
    with suppress(OSError, ValueError, EOFError):  # Evicted meanwhile, or damaged.
        mark_used(path)
        return np.load(path)
    return None
