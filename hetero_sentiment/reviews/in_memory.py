"""What Python callers pass as reviews, as a source that the readers know."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from hetero_sentiment.reviews.named_sets import BENCHMARKS
from hetero_sentiment.reviews.sources import DEMO, Source
from hsent_core.errors import DataError, UsageError

Data: TypeAlias = pd.DataFrame | str | Path | Iterable[str] | Iterable[Mapping[str, Any]] | Mapping[str, Any]


def as_source(data: Data) -> Source:
    """Texts become a `text` column, and records become rows. A Series keeps its index."""
    if isinstance(data, str) and data not in ("-", DEMO, *BENCHMARKS) and not os.path.exists(data):  # noqa: PTH110
        raise DataError(
            f'Cannot find the file "{data:.60}". For a text, pass a list: predict(["{data:.60}"]).'
        )
    if isinstance(data, Source):
        return data
    if isinstance(data, Mapping):
        by_columns = all(map(pd.api.types.is_list_like, data.values()))
        return pd.DataFrame(data if by_columns else [data], dtype=object)
    if not isinstance(data, Iterable) or isinstance(data, bytes) or hasattr(data, "columns"):
        raise UsageError(
            f"Reviews are texts, records, a pandas DataFrame or a path, not a {type(data).__name__}."
        )
    items, index = list(data), data.index if isinstance(data, pd.Series) else None
    if not all(isinstance(item, Mapping | str) or pd.isna(item) is True for item in items):
        raise UsageError('Each review must be a text, or a record such as {"text": "...", "user": "..."}.')
    records = [item if isinstance(item, Mapping) else {"text": item} for item in items]
    return pd.DataFrame(records, index=index, dtype=object)
