"""A file's mentions and themes, kept in the cache so that a second run with other flags skips the encoder."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa

from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.codebook import Codebook, read_codebook, to_toml
from hetero_sentiment.analysis.themes.discovery import discover
from hetero_sentiment.analysis.themes.wording import Wording
from hetero_sentiment.opinions.storage import FILES, TaggerFolder
from hetero_sentiment.opinions.streaming import tag_batches
from hetero_sentiment.opinions.table import COLUMNS, mention_table
from hetero_sentiment.opinions.tagger import TEXTS_AT_ONCE
from hsent_core.atomic import atomic
from hsent_core.batching import slices
from hsent_core.cache import cache_dir, sha256
from hsent_core.cache_upkeep import evicting, mark_used
from hsent_core.encoder.hardware import choose_device, choose_precision
from hsent_core.errors import DataError
from hsent_core.progress import Progress


@evicting()
def tagged(texts: pd.Series, folder: Path | None, lang: str, device: str, progress: Progress) -> pd.DataFrame:
    """The table of mentions of `texts`, whose index is their `row`. A killed run loses one batch's work."""
    precision = choose_precision("auto", choose_device(device))  # It can tip a doubtful mention.
    version = [_version("opinions"), sha256(TaggerFolder.open(folder, lang).path / FILES[0]), precision]
    missing: list[list[str]] = []
    readings, tables = tag_batches(iter(missing.pop, None), folder, lang, device), []
    for rows in slices(len(texts), TEXTS_AT_ONCE):
        missing[:] = [texts.iloc[rows].tolist()]
        table = _cached_table([version, missing[0]], lambda: mention_table(next(readings), 0)).astype(COLUMNS)
        tables.append(table.assign(row=texts.index[rows][table["row"]]))
        progress("Tagging", rows.stop, len(texts))
    return pd.concat(tables, ignore_index=True)


def with_themes(
    mentions: pd.DataFrame,
    reviews: pd.DataFrame,
    codebook: Codebook | None,
    wording: Wording,
    progress: Progress,
) -> tuple[pd.DataFrame, Codebook]:
    """`mentions` with their `theme` and what it was `matched` by. Without a `codebook`, one is found."""
    key = [_version("analysis"), wording.lang, _digest(mentions[["row", "term", "clause", "polarity"]])]
    if codebook is None:
        path = cache_dir("mentions") / f"{_name([key, _digest(reviews[['product', 'date']])])}.toml"
        try:
            codebook = read_codebook(path)
            mark_used(path)
        except DataError:  # Absent or damaged.
            progress("Finding themes", 0, 1)
            codebook = discover(mentions, reviews, wording)
            with atomic(path) as partial:
                partial.write_text(to_toml(codebook), encoding="utf-8")
            progress("Finding themes", 1, 1)
    coder = Coder(codebook, wording)
    coded = _cached_table([key, to_toml(codebook)], lambda: coder.code(mentions, progress))
    return mentions.assign(**{name: coded[name].astype("string").array for name in coded}), codebook


def _cached_table(key: object, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    path = cache_dir("mentions") / f"{_name(key)}.parquet"
    with suppress(OSError, pa.ArrowException):  # Absent or damaged: make it again.
        table = pd.read_parquet(path)
        mark_used(path)
        return table
    table = make()
    with atomic(path) as partial:
        table.to_parquet(partial, index=False)
    return table


@cache
def _version(package: str) -> list[str]:
    return [sha256(file) for file in sorted((Path(__file__).parents[1] / package).glob("*.py"))]


def _digest(table: pd.DataFrame) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(table).to_numpy().tobytes()).hexdigest()


def _name(key: object) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]
