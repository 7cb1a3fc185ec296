"""Examples as flat arrays of tokens, from which a batch is gathered on the device in one step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hetero_sentiment.opinions.labels import Example, first_tokens
from hetero_sentiment.opinions.segments import word_spans
from hsent_core.encoder import Encoder

Numbers = NDArray[np.intp]

_TEXTS_AT_ONCE = 4096
_BATCHES_SORTED_TOGETHER = 20


@dataclass(frozen=True)
class Tokens:
    """Texts laid end to end, each with its special tokens and cut to what the encoder can read."""

    ids: Tensor  # (tokens,)
    lengths: NDArray[np.int64]  # (texts,)
    starts: NDArray[np.int64]  # (texts,)
    of_words: Tensor  # (words,): where in `ids` each word's first token is.

    @classmethod
    def of(cls, texts: Sequence[str], encoder: Encoder) -> "Tokens":
        ids, of_words, total = [], [], 0
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            chunk = list(texts[start : start + _TEXTS_AT_ONCE])
            for text, encoding in zip(chunk, encoder.tokenizer.encode_batch(chunk), strict=True):
                ids.append(np.array(encoding.ids[: encoder.checkpoint.max_tokens], np.int64))
                # The closing token's offsets are zeros, which would break their order.
                offsets = np.array(encoding.offsets[: len(ids[-1]) - 1], np.int64)
                of_words.append(total + first_tokens(word_spans(text), offsets))
                total += len(ids[-1])
        lengths = np.array([len(row) for row in ids])
        flat_ids, flat_words = (
            torch.from_numpy(np.concatenate(a)).to(encoder.device) for a in (ids, of_words)
        )
        return cls(flat_ids, lengths, lengths.cumsum() - lengths, flat_words)

    def places(self, rows: Numbers) -> tuple[Tensor, Tensor]:
        """For these texts, (texts, longest): where each token is in `ids`, and whether it is no padding."""
        steps = torch.arange(self.lengths[rows].max(), device=self.ids.device)
        bounds = torch.from_numpy(np.stack([self.starts[rows], self.lengths[rows]]))
        starts, lengths = bounds.to(self.ids.device, non_blocking=True)[..., None]
        mask = steps < lengths
        return (starts + steps) * mask, mask

    def targets(self, examples: Sequence[Example]) -> Tensor:
        """The words' targets on their first tokens, (tokens, tasks, 3), and zeros on the others."""
        words = torch.from_numpy(np.concatenate([example.words for example in examples])).to(self.ids.device)
        targets = words.new_zeros((len(self.ids), *words.shape[1:]))
        last = torch.cat([self.of_words.diff() != 0, self.of_words.new_ones(1, dtype=torch.bool)])
        targets[self.of_words[last]] = words[last]  # Words may share a token, as the dots of "..." do.
        return targets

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
