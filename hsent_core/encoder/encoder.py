"""Vectors for texts and for their tokens, from any Hugging Face encoder, whatever the back end."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from hsent_core import DEFAULT_ENCODER
from hsent_core.encoder.checkpoint import Checkpoint
from hsent_core.encoder.hardware import choose_device, choose_precision
from hsent_core.encoder.windows import TokenIds, Vectors, Window, cut, padded, unit
from hsent_core.errors import DataError, HsentError, first_line
from hsent_core.progress import Progress, silent

_SURROGATE = re.compile("[\ud800-\udfff]")
_PROBES = ("Good.", "The soup was cold, and we waited for an hour before anyone came to our table.")
_AGREEMENT = 0.99
_TEXTS_AT_ONCE = 256
_WINDOWS_AT_ONCE = {"cpu": 128, "cuda": 1024}


class _Piece(NamedTuple):
    text: int
    ids: TokenIds  # With the special tokens.
    offsets: list[tuple[int, int]]


class Encoder:
    """A frozen encoder. On a CPU, a text's vectors do not depend on what is encoded beside it."""

    def __init__(
        self, name: str | Path = DEFAULT_ENCODER, *, device: str = "auto", precision: str = "auto"
    ) -> None:
        self.name = str(name)
        self.device = choose_device(device)
        self.precision = choose_precision(precision, self.device)
        self.checkpoint = Checkpoint.find(self.name)
        self.dimension = self.checkpoint.dimension
        try:
            self.tokenizer = Tokenizer.from_file(str(self.checkpoint.folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises nothing narrower.
            raise DataError(
                f'The tokenizer of "{name}" is damaged ({first_line(error)}). Copy it again.'
            ) from error
        self.tokenizer.no_truncation()  # MiniLM's file cuts and pads every text to 128 tokens.
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # A "[SEP]" in a text stays text.
        probe = self.tokenizer.encode("a")
        inner = np.flatnonzero(np.array(probe.special_tokens_mask) == 0)
        self._opening, self._closing = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]

    def embed(self, texts: Sequence[str], *, progress: Progress = silent) -> Vectors:
        """One vector for each text, (n, d): the mean of its tokens."""
        sums = np.zeros((len(texts), self.dimension), dtype=np.float32)
        counts = np.zeros((len(texts), 1), dtype=np.float32)
        for piece, vectors in self._run(texts, None):
            sums[piece.text] += vectors.sum(0)
            counts[piece.text] += len(vectors)
            progress("Encoding", piece.text, len(texts))
        progress("Encoding", len(texts), len(texts))
        sums /= np.maximum(counts, 1)
        return sums

    def embed_windows(self, windows: Sequence[TokenIds], *, pooling: str, progress: Progress) -> Vectors:
        """One vector for each of `token_ids`'s windows, as a fine-tuned encoder saw them in training."""
        if pooling == "none":
            return padded(self._backend(windows))
        pooled = np.zeros((len(windows), self.dimension), dtype=np.float32)
        for start in range(0, len(windows), step := _WINDOWS_AT_ONCE[self.device]):
            for row, vectors in enumerate(self._backend(windows[start : start + step]), start):
                pooled[row] = vectors[0] if pooling == "first" else getattr(vectors, pooling)(0)
            progress("Encoding", min(start + step, len(windows)), len(windows))
        return pooled

    def windows_many(self, texts: Iterable[str], *, size: int | None = None) -> Iterator[Iterator[Window]]:
        """Each whole text, lazily, in windows of at most `size` tokens. Use up one text's before the next."""
        for _, pieces in groupby(self._run(texts, size), key=lambda result: result[0].text):
            yield (self._window(piece, vectors) for piece, vectors in pieces)

    def token_ids(self, texts: Iterable[str], *, size: int, ending: float) -> list[TokenIds]:
        """One window for each text. A longer text loses its middle: `ending` is the share kept of its end."""
        room = self._room(size)
        tail = int(room * ending)
        return [
            self._framed(ids if len(ids) <= room else ids[: room - tail] + ids[len(ids) - tail :])
            for ids in (encoding.ids for encoding in self._tokenize(texts))
        ]

    @cached_property
    def _backend(self) -> Callable[[Sequence[TokenIds]], list[Vectors]]:
        if self.device == "cpu" and self.precision != "bfloat16":
            from hsent_core.encoder.onnx_backend import OnnxBackend, exported

            if file := exported(self.checkpoint, self.precision):
                return OnnxBackend(file)
        from hsent_core.encoder.torch_backend import TorchEncoder

        precision = "float32" if self.precision == "int8" else self.precision
        backend = TorchEncoder(self.checkpoint, precision, self.device).token_vectors
        if self.device == "cuda":
            self.check(backend)
        return backend

    def check(self, backend: Callable[[Sequence[TokenIds]], list[Vectors]]) -> None:
        """Refuse a back end whose vectors for a short, padded batch are not those of the CPU in float32."""
        from hsent_core.encoder.torch_backend import TorchEncoder

        windows = self.token_ids(_PROBES, size=64, ending=0)
        found, wanted = (
            backend(windows),
            TorchEncoder(self.checkpoint, "float32", "cpu").token_vectors(windows),
        )
        cosines = (unit(np.concatenate(found)) * unit(np.concatenate(wanted))).sum(1)
        if not cosines.mean() > _AGREEMENT:
            raise HsentError(
                f"The GPU's vectors differ from the CPU's (cosine {cosines.mean():.3f}). Pass --device cpu."
            )

    def _run(self, texts: Iterable[str], size: int | None) -> Iterator[tuple[_Piece, Vectors]]:
        pieces = self._pieces(texts, self._room(size))
        while batch := list(islice(pieces, _WINDOWS_AT_ONCE[self.device])):
            yield from zip(batch, self._backend([piece.ids for piece in batch]), strict=True)

    def _pieces(self, texts: Iterable[str], room: int) -> Iterator[_Piece]:
        for number, encoding in enumerate(self._tokenize(texts)):
            ids, offsets = encoding.ids, encoding.offsets
            for part in cut(encoding.word_ids, room):
                yield _Piece(number, self._framed(ids[part]), offsets[part])

    def _tokenize(self, texts: Iterable[str]) -> Iterator[Encoding]:
        remaining = iter(texts)
        while batch := [_SURROGATE.sub("\ufffd", text) for text in islice(remaining, _TEXTS_AT_ONCE)]:
            yield from self.tokenizer.encode_batch(batch, add_special_tokens=False)

    def _room(self, size: int | None) -> int:
        limit = self.checkpoint.max_tokens
        return min(size or limit, limit) - len(self._opening) - len(self._closing)

    def _framed(self, ids: list[int]) -> TokenIds:
        return np.array(self._opening + ids + self._closing or [0], dtype=np.int64)

    def _window(self, piece: _Piece, vectors: Vectors) -> Window:
        offsets: NDArray[np.int64] = np.array(piece.offsets, dtype=np.int64).reshape(-1, 2)
        return Window(offsets, vectors[len(self._opening) :][: len(offsets)], vectors[0])
