"""The opinion tagger: one pass of the review encoder, and linear heads on its vectors."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.opinions import LANGUAGES
from hetero_sentiment.opinions.decoding import pooled
from hetero_sentiment.opinions.labels import STARS, Floats
from hetero_sentiment.opinions.mentions import Mention, Opinion, Reading
from hetero_sentiment.opinions.passages import passages
from hetero_sentiment.opinions.questions import question_of
from hetero_sentiment.opinions.storage import TaggerFolder, shipped_path
from hetero_sentiment.opinions.table import with_columns
from hetero_sentiment.opinions.texts import Text, plain_texts, row_texts
from hetero_sentiment.opinions.vectors import mention_vectors, quantized, unit_vectors
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.reading import TEXT_ONLY, Chunk, stream
from hsent_core.batching import batched
from hsent_core.encoder import Encoder
from hsent_core.encoder.hardware import one_blas_thread
from hsent_core.errors import UsageError
from hsent_core.language import AUTO
from hsent_core.progress import Progress, silent

TEXTS_AT_ONCE = 512

_question_of = lru_cache(1024)(question_of)


class OpinionTagger:
    """Finds what a text says about what. It needs no training, and no ratings.

    Args:
        folder: A tagger from `hsent tagger fit`, which then reads every text. By default, the shipped ones.
        lang: `auto` reads each text in its own language, and passes over one in a language that we lack.
            Otherwise `en`, or `de`, `es`, `fr`, `nl` or `pt`, which share one multilingual tagger.
        device: `auto`, `cpu` or `cuda`.
        precision: Of the encoder. `auto` is the fastest that the hardware runs well; `float32` gives
            the same answers on any machine.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        lang: str = AUTO,
        device: str = "auto",
        precision: str = "auto",
    ) -> None:
        if lang not in (AUTO, *LANGUAGES):
            raise UsageError(f'There is no tagger for the language "{lang}". Choose {", ".join(LANGUAGES)}.')
        self.lang, self.device, self.precision = lang, device, precision
        self.folder = None if folder is None else TaggerFolder.open(folder).path.resolve()
        self._models: dict[Path, _Model] = {}

    def tag(self, text: str, *, question: str | None = None) -> list[Mention]:
        """The text's mentions, in the order of reading. `question` is what it answers, such as "Cons"."""
        return next(self.read([text], question=question)).mentions

    def read(self, texts: Iterable[str], *, question: str | None = None) -> Iterator[Reading]:
        """Each text's `mentions`, `stars` and `language`, lazily. This is faster than `tag` in a loop."""
        if isinstance(texts, str):
            raise UsageError("read takes many texts. Pass a list, or call tag for one text.")
        for batch in batched(texts, TEXTS_AT_ONCE):
            yield from self.read_texts(plain_texts(batch, self.lang, question))

    def read_texts(self, texts: Sequence[Text]) -> list[Reading]:
        paths = [self.folder or shipped_path(text.language) for text in texts]
        found: dict[int, Reading] = {}
        with one_blas_thread():
            for path in filter(None, dict.fromkeys(paths)):
                if path not in self._models:
                    self._models[path] = _Model(TaggerFolder.open(path), self.device, self.precision)
                rows = [row for row, own in enumerate(paths) if own == path]
                found |= dict(zip(rows, self._models[path].read([texts[row] for row in rows]), strict=True))
        nothing = np.zeros((0, 2, 0), np.int8)
        return [
            found.get(row) or Reading([], None, text.language, [], nothing) for row, text in enumerate(texts)
        ]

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
            tables.append(with_columns(chunk, self.read_texts(row_texts(chunk.text_cells(), self.lang))))
            progress("Tagging", chunk.first + len(chunk) - 1, None)
        return pd.concat(tables, ignore_index=True)


def text_chunks(source: pd.DataFrame | str | Path, read: ReadOptions) -> Iterator[Chunk]:
    """No title joins a text unasked, so that offsets count in the user's own cell."""
    return stream(source, read, TEXT_ONLY, Conventions(titles=False), rows=TEXTS_AT_ONCE)


class _Model:
    def __init__(self, folder: TaggerFolder, device: str, precision: str) -> None:
        self._decoder, self._heads = folder.decoder, folder.decoder.heads
        self._encoder = Encoder(folder.encoder(), device=device, precision=precision)

    def read(self, texts: Sequence[Text]) -> Iterator[Reading]:
        parts = [
            [
                (field, passage)
                for field, start, end in text.answers
                for passage in passages(text.whole[start:end], _question_of(field or ""), start)
            ]
            for text in texts
        ]
        encoded = self._encoder.windows_many(one.prompt + one.text for own in parts for _, one in own)
        for text, own in zip(texts, parts, strict=True):
            found: list[tuple[Opinion, Floats]] = []
            total, tokens = np.zeros(self._encoder.dimension, np.float32), 0
            for field, passage in own:
                if (vectors := pooled(passage, next(encoded))) is not None:
                    said = list(self._decoder.opinions(passage, vectors.words, vectors.clauses))
                    about = mention_vectors(self._heads, passage, vectors, said)
                    found += zip((one._replace(field=field) for _, one in said), about, strict=True)
                    total, tokens = total + vectors.tokens.sum(0), tokens + len(vectors.tokens)
            mean = np.divide(total, max(tokens, 1), dtype=np.float32)
            stars = round(float(self._heads("stars", mean) @ STARS), 2) if tokens else None
            found = [pair for pair in found if stars and self._decoder.keeps(pair[0], stars)]
            opinions = [one for one, _ in found]
            mentions = [one.mention(text.whole, text.language) for one in opinions]
            directions = np.array([*(vector for _, vector in found), *unit_vectors(self._heads, mean[None])])
            yield Reading(mentions, stars, text.language, opinions, quantized(directions))
