"""The IMDB and Yelp benchmarks of Tang, Qin and Liu (2015), downloaded on first use."""

import re
from pathlib import Path
from typing import NamedTuple

from hsent_core.archives import members
from hsent_core.cache import cached
from hsent_core.downloads import fetch
from hsent_core.errors import DataError
from hsent_core.progress import Progress

ARCHIVE = "dataset.7z"
URL = f"http://ir.hit.edu.cn/~dytang/paper/acl2015/{ARCHIVE}"
_COPY = "https://drive.google.com/file/d/1uETI9hoZxbGchmB7D_o6WJaEfZLwx1nc"


class Benchmark(NamedTuple):
    stem: str
    rows: dict[str, int]
    """No checksum is published, so these counts are the check of a download."""


BENCHMARKS = {
    "imdb": Benchmark("imdb", {"train": 67_426, "dev": 8_381, "test": 9_112}),
    "yelp13": Benchmark("yelp-2013", {"train": 62_522, "dev": 7_773, "test": 8_671}),
    "yelp14": Benchmark("yelp-2014", {"train": 183_019, "dev": 22_745, "test": 25_399}),
}


def benchmark_folder(name: str, progress: Progress) -> Path:
    """The cached folder of the set's `train.ss`, `dev.ss` and `test.ss`."""
    try:
        return cached(
            "reviews", name, lambda new: _unpack(fetch(URL, progress=progress), BENCHMARKS[name], new)
        )
    except DataError as error:
        raise DataError(
            f"{error} The authors' archive is {URL}, and a copy is at {_COPY}. "
            f"You can also pass --data a folder with the three files of {name}."
        ) from error


def _unpack(archive: Path, benchmark: Benchmark, folder: Path) -> None:
    pattern = re.compile(rf"(?:.*/)?{benchmark.stem}(?:-seg-20-20)?\.(train|dev|test)(?:\.txt)?\.ss")
    try:
        for member, stream in members(archive, lambda member: bool(pattern.fullmatch(member))):
            (folder / pattern.sub(r"\1.ss", member)).write_bytes(stream.read())
        for split, expected in benchmark.rows.items():
            lines = b"".join(map(Path.read_bytes, folder.glob(f"{split}.ss"))).split(b"\n")
            if (rows := sum(bool(line.strip()) for line in lines)) != expected:
                raise DataError(
                    f"The downloaded {archive.name} has {rows:,} {split} reviews of {benchmark.stem}, "
                    f"not the published {expected:,}."
                )
    except DataError:
        archive.unlink()  # Or the next run would trust the same bad download.
        raise
