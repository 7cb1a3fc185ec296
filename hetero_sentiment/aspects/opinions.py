"""What a model keeps of its training reviews' opinions: every mention, its worth and its quotation."""

import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse

from hetero_sentiment.aspects.lexicon import FITS, emphases, fit_lexicon
from hetero_sentiment.aspects.passages import passages
from hetero_sentiment.aspects.vocabulary import Mention, Vocabulary, token_spans, tokens
from hetero_sentiment.data import fingerprints
from hsent_core.progress import Progress

ASPECT_FILES = _VOCABULARY, _LEXICON, _MENTIONS = ("aspects.json", "lexicon.parquet", "mentions.parquet")
MAX_QUOTATION = 120

_REACH = 7  # Tokens on each side of a mention.
_REVIEWS_AT_ONCE = 5000
_SCHEMA = pa.schema(
    [("fingerprint", pa.uint64())]
    + [(name, pa.string()) for name in ("user", "product", "aspect", "quotation")]
    + [(name, pa.float16()) for name in FITS]
)


@dataclass(frozen=True)
class Opinions:
    vocabulary: Vocabulary
    lexicon: pd.DataFrame
    packed: bytes
    """The mentions as Parquet. They stay compressed until asked for, since predicting needs none."""

    @classmethod
    def fit(cls, vocabulary: Vocabulary, train: pd.DataFrame, seed: int, progress: Progress) -> "Opinions":
        return cls(vocabulary, fit_lexicon(train, seed), _pack([])).with_reviews(train, progress)

    def with_reviews(self, table: pd.DataFrame, progress: Progress) -> "Opinions":
        """With the mentions of these new reviews too."""
        kept = parquet.read_table(pa.BufferReader(self.packed))

        def new() -> Iterator[pa.Table]:
            for start in range(0, len(table), _REVIEWS_AT_ONCE):
                rows = table.iloc[start : start + _REVIEWS_AT_ONCE]
                yield pa.Table.from_pandas(self._read(rows), _SCHEMA, preserve_index=False)
                progress("Reading opinions", start + len(rows), len(table))

        return replace(self, packed=_pack(chain([kept], new())))

    def mentions(self, **equal: str) -> pd.DataFrame:
        """A row for each review and aspect, with its worth by each of `FITS`. `equal` selects by column."""
        filters = [(column, "==", value) for column, value in equal.items()]
        found = parquet.read_table(pa.BufferReader(self.packed), filters=filters or None).to_pandas()
        return found.astype(dict.fromkeys(FITS, np.float32))

    @cached_property
    def mean_squares(self) -> pd.Series:
        """For each aspect, the mean square of a mention's worth: how far one more might lean."""
        found = parquet.read_table(pa.BufferReader(self.packed), columns=["aspect", *FITS]).to_pandas()
        worth = found[FITS].astype(np.float32).mean(axis=1)
        return (worth**2).groupby(found["aspect"]).mean()

    def save(self, folder: Path) -> None:
        (folder / _VOCABULARY).write_text(json.dumps(self.vocabulary.variants, indent=1) + "\n")
        self.lexicon.rename_axis("word").reset_index().to_parquet(folder / _LEXICON)
        (folder / _MENTIONS).write_bytes(self.packed)

    @classmethod
    def load(cls, folder: Path) -> "Opinions":
        return cls(
            Vocabulary(json.loads((folder / _VOCABULARY).read_bytes())),
            pd.read_parquet(folder / _LEXICON).set_index("word"),
            (folder / _MENTIONS).read_bytes(),
        )

    def _read(self, reviews: pd.DataFrame) -> pd.DataFrame:
        """A mention is worth the words of its passage, less those that name other aspects."""
        names = list(self.vocabulary.variants)
        number_of = {word: number for number, word in enumerate(self.lexicon.index)}
        found, starts, columns, values = [], [0], [], []
        for review, text in enumerate(reviews["text"]):
            words, spans = tokens(text), token_spans(text)
            mentions, emphasis = list(self.vocabulary.find(words)), emphases(words)
            named = {at: mention.aspect for mention in mentions for at in range(mention.start, mention.end)}
            for mention, passage in passages(words, mentions):
                for at in _near(mention, passage, _REACH):
                    if words[at] in number_of and named.get(at, mention.aspect) == mention.aspect:
                        columns.append(number_of[words[at]])
                        values.append(emphasis[at])
                starts.append(len(columns))
                found.append((review, names[mention.aspect], _quotation(text, spans, mention, passage)))
        counts = sparse.csr_array((values, columns, starts), (len(found), len(number_of)), np.float32)
        table = pd.DataFrame(found, columns=["review", "aspect", "quotation"])
        table[FITS] = counts @ self.lexicon.to_numpy()
        strongest_first = table.iloc[np.argsort(-table[FITS].mean(axis=1).abs(), kind="stable")]
        groups = strongest_first.groupby(["review", "aspect"])
        table = groups[FITS].mean().astype(np.float16).assign(quotation=groups["quotation"].first())
        table = table.reset_index()
        ids = reviews[["user", "product"]].assign(fingerprint=fingerprints(reviews))
        return table.join(ids.iloc[table["review"]].reset_index(drop=True))


def _quotation(text: str, spans: list[tuple[int, int]], mention: Mention, passage: range) -> str:
    """The passage word for word, less its far ends if it is long."""
    for reach in range(2 * _REACH, -1, -2):
        near = _near(mention, passage, reach)
        start, end = spans[near[0]][0], spans[near[-1]][1]
        if end - start <= MAX_QUOTATION:
            break
    return text[start:end][:MAX_QUOTATION]


def _near(mention: Mention, passage: range, reach: int) -> range:
    return range(max(passage.start, mention.start - reach), min(passage.stop, mention.end + reach))


def _pack(tables: Iterable[pa.Table]) -> bytes:
    packed = io.BytesIO()
    with parquet.ParquetWriter(packed, _SCHEMA, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)
    return packed.getvalue()
