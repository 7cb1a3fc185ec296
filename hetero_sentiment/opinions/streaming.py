"""Tagging a file of any size, in this process or on Ray's workers."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from hetero_sentiment.opinions.languages import warn_of_language
from hetero_sentiment.opinions.mentions import Reading
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.opinions.table import Rows, numbered
from hetero_sentiment.opinions.tagger import OpinionTagger
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.texts import iter_texts

_ROWS_AT_ONCE = 512


def tag_file(
    source: str,
    read: ReadOptions,
    *,
    folder: Path | None,
    lang: str,
    device: str,
    ray: bool,
    ray_address: str | None,
) -> Iterator[tuple[Rows, list[Reading]]]:
    """Every row of `source` with its reading, in order and a piece at a time."""
    pieces = numbered(iter_texts(source, read, rows=_ROWS_AT_ONCE))
    opening = next(pieces)  # So that a bad file fails before the tagger is prepared.
    if folder is None:
        warn_of_language(opening.texts, lang)
    pieces = chain([opening], pieces)
    worker = partial(_worker, folder and folder.resolve(), lang, device)
    if not ray and not ray_address:
        return map(worker(), pieces)
    from hsent_core.workers import map_on_ray

    TaggerFolder.open(folder, lang)  # A bad folder fails here, and not on a worker.
    return map_on_ray(worker, pieces, address=ray_address, gpu=device == "cuda")


def _worker(folder: Path | None, lang: str, device: str) -> Callable[[Rows], tuple[Rows, list[Reading]]]:
    tagger = OpinionTagger(folder, lang=lang, device=device)
    return lambda rows: (rows, list(tagger.read(rows.texts)))
