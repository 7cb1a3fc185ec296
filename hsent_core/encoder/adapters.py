"""Adapters: what fine-tuning changed in a public encoder's weights, in a file small enough to ship.

A matrix's change is rounded, row by row, to whole steps of a fraction of its own spread. Small whole numbers
compress to about five bits each, and unlike a low-rank change, every weight is free to move.
"""

import gzip
import logging
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, load_file, save, save_file

from hsent_core.cache import cached, sha256
from hsent_core.encoder.checkpoint import Checkpoint
from hsent_core.errors import DataError, first_line

Weights = Mapping[str, NDArray[np.float32]]

_STEPS_IN_A_DEVIATION = 8  # Rounding then adds an error of 3.6% of the change.

log = logging.getLogger(__name__)


def merged(encoder: str, adapter: Path) -> Path:
    """A folder for `Encoder` that holds `encoder` with the adapter added. It is made once, in the cache."""

    def build(folder: Path) -> None:
        source = Checkpoint.find(encoder).folder
        log.info("Merging an adapter into %s (once)", encoder)
        weights = apply_adapter(adapter, load_file(source / "model.safetensors"))
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        for file in ("config.json", "tokenizer.json"):
            shutil.copyfile(source / file, folder / file)

    return cached("adapted", sha256(adapter)[:16], build)


def write_adapter(path: Path, base: Weights, tuned: Weights) -> None:
    """Stores `tuned` less `base`. Weights that did not change take no room."""
    arrays: dict[str, NDArray] = {}
    for name, weights in tuned.items():
        change = weights - base[name]
        if not change.any():
            continue
        arrays[f"{name}/norm"] = np.array([np.linalg.norm(base[name])], np.float32)
        if change.ndim == 2:
            spread = np.sqrt(np.square(change).mean(1)) / _STEPS_IN_A_DEVIATION
            step = np.maximum(spread, np.abs(change).max(1) / 127).clip(1e-12)[:, None]
            arrays[f"{name}/step"], change = step, np.rint(change / step).astype(np.int8)
        arrays[name] = np.ascontiguousarray(change)
    # Looking for repeats in noise would only make the file larger.
    packer = zlib.compressobj(wbits=31, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    path.write_bytes(packer.compress(save(arrays)) + packer.flush())


def apply_adapter(path: Path, base: Weights) -> dict[str, NDArray[np.float32]]:
    """`base` with the adapter's changes added."""
    try:
        arrays = load(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, zlib.error, SafetensorError) as error:
        raise DataError(f"The adapter {path} is damaged ({first_line(error)}). Copy it again.") from error
    tuned = dict(base)
    for name in (name for name in arrays if "/" not in name):
        fits = name in base and base[name].shape == arrays[name].shape
        if not fits or not np.isclose(np.linalg.norm(base[name]), arrays[f"{name}/norm"][0], rtol=1e-3):
            raise DataError(f"The adapter {path} was fitted to another encoder: the weights {name} differ.")
        tuned[name] = base[name] + arrays[name] * arrays.get(f"{name}/step", np.float32(1))
    return tuned
