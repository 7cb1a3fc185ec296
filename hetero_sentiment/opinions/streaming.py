"""The one loop that tags many texts, in this process or on Ray's workers."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import tee
from pathlib import Path

from hetero_sentiment.opinions.mentions import Reading
from hetero_sentiment.opinions.storage import shipped_path
from hetero_sentiment.opinions.tagger import OpinionTagger, text_chunks
from hetero_sentiment.opinions.texts import Text, row_texts
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.reading import Chunk
from hsent_core.workers import ALONE, Workers

log = logging.getLogger(__name__)


def tag_batches(
    batches: Iterable[list[Text]], tagger: OpinionTagger, workers: Workers = ALONE
) -> Iterator[list[Reading]]:
    """The readings of each batch, lazily and in order."""
    make = partial(_reader, tagger.folder, tagger.device) if workers.on_ray else lambda: tagger.read_texts
    return workers.map_made(make, batches, gpu=tagger.device == "cuda")


def tag_file(
    source: str, read: ReadOptions, tagger: OpinionTagger, workers: Workers
) -> Iterator[tuple[Chunk, list[Reading]]]:
    """Every row of `source` with its reading, in order and a chunk at a time."""
    chunks, copies = tee(text_chunks(source, read))
    batches, unread = (row_texts(chunk.text_cells(), tagger.lang) for chunk in copies), 0
    for chunk, readings in zip(chunks, tag_batches(batches, tagger, workers), strict=True):
        unread += sum(not (tagger.folder or shipped_path(reading.language)) for reading in readings)
        yield chunk, readings
    if unread:
        log.warning("Left out %d texts in languages that the tagger does not read.", unread)


def _reader(folder: Path | None, device: str) -> Callable[[list[Text]], list[Reading]]:
    return OpinionTagger(folder, device=device).read_texts
