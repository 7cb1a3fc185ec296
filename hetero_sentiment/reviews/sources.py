"""A source of reviews as raw frames: a DataFrame, a file, a folder or archive of splits, or a named set."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TypeAlias

import pandas as pd

from hetero_sentiment.reviews.demo import demo_reviews
from hetero_sentiment.reviews.named_sets import ARCHIVE, BENCHMARKS, benchmark_folder
from hetero_sentiment.reviews.splits import SPLIT_NAMES
from hetero_sentiment.reviews.tang import is_tang, tang_frames
from hsent_core.archives import is_archive, list_members, members
from hsent_core.decoding import display_name
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress
from hsent_core.tables import Request
from hsent_core.tables.reading import is_table, iter_stream, open_source

Source: TypeAlias = pd.DataFrame | str | Path
DEMO = "demo"
_EXTENSION = re.compile(r"(\.snappy|\.txt)?\.\w+(\.(gz|bz2|xz))?$")
_SHARD = re.compile(r"part-\d+.*|-\d+-of-\d+.*")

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
    elif os.path.isdir(source) or is_archive(source):  # noqa: PTH112  (Path's raises on a long text.)
        yield from _parts_of_folder(Path(source), request)
    elif str(source) != "-" and not os.path.exists(source):  # noqa: PTH110
        raise DataError(
            f"Cannot find {source!s:.200}. Pass a file, a folder or one of {', '.join([DEMO, *BENCHMARKS])}."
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
    _check_one_set(path, chosen)
    if left_out := [name for name in names if name not in chosen]:
        log.warning(
            "%s: %s is not read, since its name has no train, dev or test.", path, ", ".join(left_out[:5])
        )
    for member, stream in members(path, set(chosen).__contains__):
        name = f"{path}/{member}"
        yield Part(
            name, _frames(stream, replace(request, name=name)), _split_of(member) if len(chosen) > 1 else ""
        )


def _check_one_set(path: Path, names: list[str]) -> None:
    """One set's files differ only in their split, a shard's number and their format."""
    stems = [_EXTENSION.sub("", name) for name in names]
    sets = [[word for word in _words(_SHARD.sub("", stem)) if word not in SPLIT_NAMES] for stem in stems]
    for i, name in enumerate(names):
        if stems[i] in stems[:i]:
            raise DataError(f"{path} holds both {names[stems.index(stems[i])]} and {name}. Keep one of them.")
        if sets[i] != sets[0]:
            remedy = (
                "set HSENT_MIRROR to its folder and pass a set's name"
                if path.name == ARCHIVE
                else "pass one file"
            )
            raise DataError(
                f"{path} holds more than one data set, such as {names[0]} and {name}. "
                f"Put one set's splits in a folder of their own, or {remedy}."
            )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())


def _split_of(name: str) -> str:
    return next((SPLIT_NAMES[word] for word in reversed(_words(name)) if word in SPLIT_NAMES), "")
