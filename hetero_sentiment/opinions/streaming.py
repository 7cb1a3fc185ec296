"""The one loop that tags many texts, in this process or on Ray's workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, tee
from pathlib import Path

import pandas as pd

from hetero_sentiment.opinions.languages import warn_of_language
from hetero_sentiment.opinions.mentions import Reading
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.opinions.table import mention_table
from hetero_sentiment.opinions.tagger import TEXTS_AT_ONCE, OpinionTagger, text_chunks
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.reading import Chunk
from hsent_core.batching import batched
from hsent_core.progress import Progress
from hsent_core.workers import ALONE, Workers


def tag_batches(
    batches: Iterable[list[str]], folder: Path | None, lang: str, device: str, workers: Workers = ALONE
) -> Iterator[list[Reading]]:
    """The readings of each batch, lazily and in order. The tagger is loaded only if there is one."""
    checked = TaggerFolder.open(folder, lang).path.resolve()  # A bad folder fails here, and not on a worker.
    make = partial(_reader, checked if folder else None, lang, device)
    return workers.map_made(make, batches, gpu=device == "cuda")


def tag_texts(texts: pd.Series, lang: str, device: str, workers: Workers, progress: Progress) -> pd.DataFrame:
    """The table of mentions, whose `row` counts the texts from 0."""
    tables: list[pd.DataFrame] = []
    for readings in tag_batches(batched(texts, TEXTS_AT_ONCE), None, lang, device, workers):
        tables.append(mention_table(readings, first := len(tables) * TEXTS_AT_ONCE))
        progress("Tagging", first + len(readings), len(texts))
    return pd.concat(tables, ignore_index=True)


def tag_file(
    source: str, read: ReadOptions, *, folder: Path | None, lang: str, device: str, workers: Workers
) -> Iterator[tuple[Chunk, list[Reading]]]:
    """Every row of `source` with its reading, in order and a chunk at a time."""
    opening = next(chunks := text_chunks(source, read))
    if folder is None:
        warn_of_language(opening.texts(), lang)
    ours, theirs = tee(chain([opening], chunks))
    return zip(ours, tag_batches(map(Chunk.texts, theirs), folder, lang, device, workers), strict=True)


def _reader(folder: Path | None, lang: str, device: str) -> Callable[[list[str]], list[Reading]]:
    tagger = OpinionTagger(folder, lang=lang, device=device)
    return lambda texts: list(tagger.read(texts))
