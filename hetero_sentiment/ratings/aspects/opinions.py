"""What a model keeps of its training reviews' opinions: each mention of an aspect, with a quotation."""

import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet
from scipy import sparse

from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary
from hetero_sentiment.reviews.splits import fingerprints
from hsent_core.progress import Progress

ASPECTS, MENTIONS = "aspects.json", "mentions.parquet"
MAX_QUOTATION = 120
KEYS = [("fingerprint", pa.uint64())] + [(n, pa.string()) for n in ("user", "product", "aspect", "quotation")]

_REVIEWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Opinions(ABC):
    """`TaggedOpinions` are today's. A model of format 1 has its own kind, in that format's reader."""

    vocabulary: Vocabulary
    packed: bytes
    """The mentions as Parquet. They stay compressed until asked for, since predicting needs none."""

    schema: ClassVar[pa.Schema]

    @abstractmethod
    def read(self, reviews: pd.DataFrame) -> pd.DataFrame:
        """The columns of `schema` but the review's ids, and `review`: its position in `reviews`."""

    @abstractmethod
    def valued(self, mentions: pd.DataFrame) -> pd.DataFrame:
        """With each mention's `worth` in rating points, and the `confidence` in it."""

    @abstractmethod
    def margins(self, mentions: pd.DataFrame, counts: pd.Series, variances: pd.Series) -> pd.Series:
        """For each aspect, the 95% margin of a mean worth over `counts` mentions with that variance."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def edge_data(self, prints: NDArray[np.uint64]) -> dict[str, sparse.csr_array]:
        """The fields of `Edges` that these opinions set, for the reviews with these fingerprints."""
        return {}

    def with_reviews(self, table: pd.DataFrame, progress: Progress) -> Self:
        """With the mentions of these new reviews too."""
        kept = parquet.read_table(pa.BufferReader(self.packed))

        def new() -> Iterator[pa.Table]:
            for start in range(0, len(table), _REVIEWS_AT_ONCE):
                rows = table.iloc[start : start + _REVIEWS_AT_ONCE]
                yield self.with_ids(self.read(rows), rows)
                progress("Reading opinions", start + len(rows), len(table))

        return replace(self, packed=self.pack(chain([kept], new())))

    def without(self, side: str, name: str) -> Self:
        """Less the mentions by this user, or of this product."""
        kept = parquet.read_table(pa.BufferReader(self.packed), filters=[(side, "!=", name)])
        return replace(self, packed=self.pack([kept]))

    def mentions(self, **equal: str) -> pd.DataFrame:
        """A row for each review and aspect. `equal` selects by column."""
        filters = [(column, "==", value) for column, value in equal.items()]
        return self.valued(self.stored(filters=filters or None))

    @cached_property
    def mean_squares(self) -> pd.Series:
        """For each aspect, the mean square of a mention's worth: how far one more might lean."""
        found = self.valued(self.stored(columns=["aspect", *self.schema.names[len(KEYS) :]]))
        return (found["worth"] ** 2).groupby(found["aspect"]).mean()

    def stored(self, **selection: object) -> pd.DataFrame:
        return parquet.read_table(pa.BufferReader(self.packed), **selection).to_pandas()

    def write(self, folder: Path, aspects: object) -> None:
        (folder / ASPECTS).write_text(json.dumps(aspects, indent=1) + "\n")
        (folder / MENTIONS).write_bytes(self.packed)

    @classmethod
    def with_ids(cls, found: pd.DataFrame, reviews: pd.DataFrame) -> pa.Table:
        at = found["review"].to_numpy(np.intp)
        ids = {side: reviews[side].iloc[at].to_numpy(object) for side in ("user", "product")}
        found = found.assign(fingerprint=fingerprints(reviews)[at], **ids)
        return pa.Table.from_pandas(found, cls.schema, preserve_index=False)

    @classmethod
    def pack(cls, tables: Iterable[pa.Table]) -> bytes:
        packed = io.BytesIO()
        with parquet.ParquetWriter(packed, cls.schema, compression="zstd") as writer:
            for table in tables:
                writer.write_table(table)
        return packed.getvalue()
