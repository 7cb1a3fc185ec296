"""The opinion tagger: one pass of the review encoder, and linear heads on its vectors."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.opinions.labels import STARS, Floats, first_tokens
from hetero_sentiment.opinions.mentions import Mention, Reading, find_mentions, without_doubtful_complaints
from hetero_sentiment.opinions.segments import Offsets, passage_spans, sentence_spans, word_spans
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.opinions.table import with_columns
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.reading import TEXT_ONLY, Chunk, stream
from hsent_core.encoder import Encoder
from hsent_core.errors import UsageError
from hsent_core.progress import Progress, silent

TEXTS_AT_ONCE = 512


class OpinionTagger:
    """Finds what a text says about what. It needs no training, and no ratings.

    Args:
        folder: A tagger from `hsent tagger fit`. By default, the shipped one for `lang`.
        lang: `en`, or `de`, `es`, `fr`, `nl` or `pt`, which share one multilingual tagger.
        device: `auto`, `cpu` or `cuda`.
        precision: Of the encoder. `auto` is the fastest that the hardware runs well; `float32` gives
            the same answers on any machine.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        lang: str = "en",
        device: str = "auto",
        precision: str = "auto",
    ) -> None:
        self._folder = TaggerFolder.open(folder, lang)
        self._encoder = Encoder(self._folder.encoder(), device=device, precision=precision)

    def tag(self, text: str) -> list[Mention]:
        """The text's mentions, in the order of reading."""
        return next(self.read([text])).mentions

    def read(self, texts: Iterable[str]) -> Iterator[Reading]:
        """The `mentions` and `stars` of each text, lazily. This is faster than `tag` in a loop."""
        if isinstance(texts, str):
            raise UsageError("read takes many texts. Pass a list, or call tag for one text.")
        for_encoder, for_heads = tee((text, _passages(text)) for text in texts)
        encoded = self._encoder.windows_many(
            text[slice(*span)] for text, spans in for_encoder for span in spans
        )
        for text, spans in for_heads:
            mentions: list[Mention] = []
            total, tokens = np.zeros(self._encoder.dimension, np.float32), 0
            for start, end in spans:
                windows = list(next(encoded))
                vectors = np.concatenate([window.vectors for window in windows])
                if len(vectors):
                    offsets = np.concatenate([window.offsets for window in windows])
                    words = word_spans(passage := text[start:end])
                    logits = self._logits("words", vectors[first_tokens(words, offsets)])
                    said = _softmax(logits.reshape(len(words), 3, 3))
                    mentions += find_mentions(passage, start, words, said, self._folder.thresholds)
                    total, tokens = total + vectors.sum(0), tokens + len(vectors)
            stars = (
                round(float(_softmax(self._logits("stars", total / tokens)) @ STARS), 2) if tokens else None
            )
            yield Reading(
                without_doubtful_complaints(mentions, stars, self._folder.thresholds) if stars else [], stars
            )

    def tag_table(
        self,
        source: pd.DataFrame | str | Path,
        *,
        read: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """A row for each mention in a DataFrame or a file: `row`, counted from 1, the fields of `Mention`,
        the text's `stars`, and the table's other columns. `read` names the text column, if need be.
        """
        tables = []
        for chunk in text_chunks(source, read or ReadOptions()):
            tables.append(with_columns(chunk, list(self.read(chunk.texts()))))
            progress("Tagging", chunk.first + len(chunk) - 1, None)
        return pd.concat(tables, ignore_index=True)

    def _logits(self, head: str, vectors: np.ndarray) -> Floats:
        # einsum, since BLAS would wake threads that then compete with the encoder's.
        weights, bias = (self._folder.heads[f"{head}.{part}"] for part in ("weight", "bias"))
        return np.einsum("...d,od->...o", vectors, weights) + bias


def text_chunks(source: pd.DataFrame | str | Path, read: ReadOptions) -> Iterator[Chunk]:
    """No title joins a text unasked, so that offsets count in the user's own cell."""
    return stream(source, read, TEXT_ONLY, Conventions(titles=False), rows=TEXTS_AT_ONCE)


def _passages(text: str) -> list[Offsets]:
    """An empty text has one empty passage, so that the encoder never reads far ahead of the heads."""
    if not isinstance(text, str):
        raise UsageError(f"A text must be a str, not {type(text).__name__}. For a table, call tag_table.")
    return passage_spans(text, sentence_spans(text)) or [(0, 0)]


def _softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
