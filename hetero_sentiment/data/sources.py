"""A source of reviews as raw frames: a DataFrame, a file, a folder or archive of splits, or a named set."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import pandas as pd

from hetero_sentiment.data.benchmarks import BENCHMARKS, benchmark_folder
from hetero_sentiment.data.demo import demo_reviews
from hetero_sentiment.data.splits import SPLIT_NAMES
from hetero_sentiment.data.tang import is_tang, tang_frames
from hsent_core.archives import is_archive, list_members, members
from hsent_core.errors import DataError, UsageError
from hsent_core.files import display_name
from hsent_core.progress import Progress
from hsent_core.tables import Request, is_table, iter_stream, open_source

Source = pd.DataFrame | str | Path
DEMO = "demo"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """One file of a source. Its frames are valid until the next part is asked for."""

    name: str
    frames: Iterable[pd.DataFrame]
    split: str = ""


def source_name(source: Source) -> str:
    if not isinstance(source, Source):
        raise UsageError(f"Reviews come from a DataFrame or a path, not from a {type(source).__name__}.")
    return "the DataFrame" if isinstance(source, pd.DataFrame) else display_name(source)


def is_demo(source: Source) -> bool:
    return isinstance(source, str) and source == DEMO


def iter_parts(source: Source, request: Request, progress: Progress) -> Iterator[Part]:
    """A set's name wins over a file of that name, which `./demo` reaches."""
    if is_demo(source):
        source = demo_reviews()
    elif isinstance(source, str) and source in BENCHMARKS:
        source = benchmark_folder(source, progress)
    if isinstance(source, pd.DataFrame):
        yield Part(request.name, [source])
    elif Path(source).is_dir() or is_archive(source):
        yield from _parts_of_folder(Path(source), request)
    elif str(source) != "-" and not Path(source).exists():
        raise DataError(
            f"Cannot find {source}. Pass a file, a folder or one of {', '.join([DEMO, *BENCHMARKS])}."
        )
    else:
        with open_source(source) as stream:
            yield Part(request.name, _frames(stream, request))


def _frames(stream: IO[bytes], request: Request) -> Iterator[pd.DataFrame]:
    return (tang_frames if is_tang(request.name) else iter_stream)(stream, request)


def _parts_of_folder(path: Path, request: Request) -> Iterator[Part]:
    names = list_members(path, lambda name: is_table(name) or is_tang(name))
    chosen = [name for name in names if _split_of(name)] or names
    if not chosen:
        raise DataError(f"{path} holds no table. It needs files such as train.csv, dev.csv and test.csv.")
    sets = {_set_of(name): name for name in chosen}
    if len(sets) > 1:
        first, second = list(sets.values())[:2]
        raise DataError(
            f"{path} holds more than one data set, such as {first} and {second}. Pass one file, or a folder "
            "with one set's splits. For imdb, yelp13 or yelp14, set HSENT_MIRROR to the folder of dataset.7z."
        )
    if left_out := [name for name in names if name not in chosen]:
        log.warning(
            "%s: %s is not read, since its name has no train, dev or test.", path, ", ".join(left_out[:5])
        )
    for member, stream in members(path, set(chosen).__contains__):
        name = f"{path}/{member}"
        yield Part(name, _frames(stream, replace(request, name=name)), _split_of(member))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())


def _split_of(name: str) -> str:
    return next((SPLIT_NAMES[word] for word in reversed(_words(name)) if word in SPLIT_NAMES), "")


def _set_of(name: str) -> tuple[str, ...]:
    """What the files of one set share: their name, less the split and a shard's number."""
    name = re.sub(r"part-\d+[^.]*|-\d+-of-\d+[^.]*|\.(gz|bz2|xz)$", "", name)
    return tuple(word for word in _words(name) if word not in SPLIT_NAMES)
