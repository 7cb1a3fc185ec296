"""Arrays and texts that are kept on disk and mapped, so that a large data set takes little memory."""

import mmap
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from hsent_core.cache import cache_dir
from hsent_core.errors import DataError

IN_MEMORY_BYTES = 2**24
"""A spool that is smaller than this never touches the disk."""


class Spool:
    """Arrays of one type and width, written in turn and read back as one.

    The file has no name, so the system frees it with its last array, even if the process is killed. It lies
    in the cache folder, since the usual temporary one is often held in memory.
    """

    def __init__(self) -> None:
        self._held: list[np.ndarray] = []
        self._file: IO[bytes] | None = None
        self._ends, self._bytes = [0], 0

    def append(self, array: np.ndarray) -> None:
        self._held.append(np.ascontiguousarray(array))
        self._dtype, self._width = array.dtype, array.shape[1:]
        self._ends.append(self._ends[-1] + len(array))
        self._bytes += array.nbytes
        if self._bytes >= IN_MEMORY_BYTES:
            self._write()

    def whole(self) -> np.ndarray:
        """All the arrays, joined."""
        if not self._file:
            return np.concatenate(self._held)
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0), self._dtype).reshape(-1, *self._width)

    def pieces(self) -> list[np.ndarray]:
        """Each array as it was appended."""
        if not self._file:
            return self._held
        # Not slices of one array, which SciPy would copy into memory on making a sparse array of them.
        pieces = np.split(self.whole(), self._ends[1:-1])
        return [np.frombuffer(piece.data, self._dtype).reshape(piece.shape) for piece in pieces]

    def _write(self) -> None:
        try:
            if not self._file:
                self._file = tempfile.TemporaryFile(dir=cache_dir())  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            while self._held:
                self._file.write(self._held.pop(0).data)
            self._file.flush()
        except OSError as error:
            raise DataError(
                f"Cannot write to {cache_dir()}: {error.strerror}. Set HSENT_HOME to a folder with more room."
            ) from error


def spooled(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """`np.concatenate` of at least one array, on disk if the result is large."""
    spool = Spool()
    for array in arrays:
        spool.append(array)
    return spool.whole()


class TextSpool:
    """Texts, numbered as they are added."""

    def __init__(self) -> None:
        self._bytes, self._lengths, self._count = Spool(), [np.zeros(1, np.int64)], 0

    def add(self, texts: Sequence[str]) -> range:
        encoded = [text.encode() for text in texts]
        self._bytes.append(np.frombuffer(b"".join(encoded), np.uint8))
        self._lengths.append(np.fromiter(map(len, encoded), np.int64))
        self._count += len(texts)
        return range(self._count - len(texts), self._count)

    def column(self, numbers: np.ndarray) -> pd.api.extensions.ExtensionArray:
        """These texts, for a DataFrame. Choosing and sorting rows moves their numbers, and copies no text."""
        buffers = np.cumsum(np.concatenate(self._lengths)), self._bytes.whole()
        texts = pa.LargeStringArray.from_buffers(self._count, *map(pa.py_buffer, buffers))
        return pd.arrays.ArrowExtensionArray(pa.DictionaryArray.from_arrays(numbers, texts))
