"""Examples as tokens, in batches of like length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hetero_sentiment.opinions.labels import Example, token_ranges
from hsent_core.encoder import Encoder

Numbers = NDArray[np.intp]

_BATCHES_SORTED_TOGETHER = 40


class Batch(NamedTuple):
    ids: Tensor  # (texts, tokens)
    mask: Tensor  # (texts, tokens)
    words: Tensor  # (words, 2): the text of each, and its first token.
    clauses: Tensor  # (clauses, 3): the text of each, its first token, and the one after its last.


class Tokens:
    """Each example's tokens, with the special ones, cut to what the encoder can read."""

    def __init__(self, examples: Sequence[Example], encoder: Encoder) -> None:
        self._device = encoder.device
        self._ids: list[Tensor] = []
        self._words: list[Numbers] = []
        self._clauses: list[Numbers] = []
        for example in examples:
            passage, shift = example.passage, len(example.passage.prompt)
            encoding = encoder.tokenizer.encode(passage.prompt + passage.text)
            self._ids.append(torch.tensor(encoding.ids[: encoder.checkpoint.max_tokens]))
            # The closing token's offsets are zeros, which would break their order.
            offsets = np.array(encoding.offsets[: len(self._ids[-1]) - 1], np.int64)
            self._words.append(token_ranges(passage.words + shift, offsets)[:, :1])
            self._clauses.append(token_ranges(example.clauses + shift, offsets))
        self.lengths = np.array([len(ids) for ids in self._ids])

    def batch(self, rows: Numbers) -> Batch:
        def numbered(places: list[Numbers]) -> Tensor:
            texts = np.repeat(np.arange(len(rows)), [len(places[row]) for row in rows])
            return torch.from_numpy(np.column_stack([texts, np.concatenate([places[row] for row in rows])]))

        ids = torch.nn.utils.rnn.pad_sequence([self._ids[row] for row in rows], batch_first=True)
        mask = torch.arange(ids.shape[1]) < torch.from_numpy(self.lengths[rows, None])
        parts = ids, mask, numbered(self._words), numbered(self._clauses)
        return Batch(*(part.to(self._device) for part in parts))

    def by_length(self, rows: Numbers, tokens: int) -> Iterator[Numbers]:
        """Batches of like length, of about so many tokens with their padding."""
        rows = rows[np.argsort(-self.lengths[rows], kind="stable")]
        while len(rows):
            size = max(1, tokens // self.lengths[rows[0]])
            yield rows[:size]
            rows = rows[size:]

    def shuffled(self, repeats: NDArray[np.floating], tokens: int, seed: int) -> list[Numbers]:
        """Batches in a random order, in which each text comes `repeats` times on average."""
        rng = np.random.default_rng(seed)
        counts = (repeats + rng.random(len(repeats))).astype(int)
        rows = np.repeat(np.arange(len(counts)), counts)
        # A text's repeats are spread evenly, as they would be over epochs.
        turns = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
        rows = rows[np.argsort((turns + rng.random(len(rows))) / counts[rows])]
        pools = max(1, self.lengths[rows].sum() // (tokens * _BATCHES_SORTED_TOGETHER))
        batches = []
        for pool in np.array_split(rows, pools):
            alike = list(self.by_length(pool, tokens))
            batches += [alike[index] for index in rng.permutation(len(alike))]
        return batches
