"""What the cache holds, emptying it, and keeping what was computed from users' texts under a size."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hsent_core.cache import cache_path
from hsent_core.errors import DataError, UsageError

KINDS = {
    "vectors": "Vectors of your training texts",
    "mentions": "Where your texts hold opinions, and vectors of those clauses",
    "encoders": "Downloaded encoders",
    "adapted": "Encoders with an adapter merged in",
    "shallow": "The first layers of encoders",
    "onnx": "Encoders exported for the CPU",
    "spacy": "Downloaded spaCy pipelines",
    "downloads": "Downloaded archives of public data sets",
    "reviews": "Public review sets, unpacked",
}
EVICTED = ("vectors", "mentions")
DEFAULT_GIGABYTES = 5

_OWN_NAMES = {"vectors": r"[0-9a-f]{16}-(int8|b?float\d\d)", "mentions": r"[0-9a-f]{24}\.(parquet|toml)"}
_PARTIAL = re.compile(r"\.(.+)\.partial-\w{8}")  # What a killed run leaves.
_CLOCK_SLACK = 2  # Seconds. Some file systems round their times.


def size_limit() -> int:
    """In bytes, for the kinds in `EVICTED` together."""
    given = os.environ.get("HSENT_CACHE_GB") or DEFAULT_GIGABYTES
    with suppress(ValueError, OverflowError):
        if (limit := int(float(given) * 1e9)) >= 0:
            return limit
    raise UsageError(f'HSENT_CACHE_GB is "{given}". Set it to a number of gigabytes, such as 20.')


def sizes() -> dict[str, int]:
    """The bytes of each kind."""
    return {kind: sum(stat.st_size for _, stat in _files(kind)) for kind in KINDS}


def clear() -> None:
    for entry in [entry for kind in KINDS for entry in _entries(kind)]:
        try:
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        except OSError as error:
            raise DataError(f"Cannot remove {entry}: {error.strerror}. Is a run still using it?") from error


def mark_used(path: Path) -> None:
    """Puts a file last in line for eviction. Many file systems would not note the access by themselves."""
    with suppress(OSError):  # A shared cache may be read-only.
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))


@contextmanager
def evicting() -> Iterator[None]:
    """Afterwards, removes the files longest unused until the rest fit the limit.

    Those used meanwhile stay, so that a second run on a file larger than the limit is still quick.
    """
    limit, began = size_limit(), time.time() - _CLOCK_SLACK
    yield
    files = sorted((file for kind in EVICTED for file in _files(kind)), key=lambda file: _used(file[1]))
    excess = sum(stat.st_size for _, stat in files) - limit
    for path, stat in files:
        if excess <= 0 or _used(stat) >= began:
            break
        with suppress(OSError):
            path.unlink()
        excess -= stat.st_size


def _used(stat: os.stat_result) -> float:
    return max(stat.st_atime, stat.st_mtime)


def _entries(kind: str) -> list[Path]:
    """Only what we wrote, since HSENT_HOME may be a folder with other things in it, such as Downloads."""
    found = sorted(cache_path(kind).glob("*"))
    built = {path.stem for path in found if path.suffix == ".lock"}

    def is_ours(path: Path) -> bool:
        name = partial[1] if (partial := _PARTIAL.fullmatch(path.name)) else path.name
        if kind == "downloads":
            return bool(re.fullmatch("[0-9a-f]{12}", name)) and (path / "lock").is_file()
        if kind in _OWN_NAMES:
            return bool(re.fullmatch(_OWN_NAMES[kind], name))
        return re.sub(r"\.(json|lock)$", "", name) in built

    return list(filter(is_ours, found))


def _files(kind: str) -> Iterator[tuple[Path, os.stat_result]]:
    for entry in _entries(kind):
        for path in entry.rglob("*") if entry.is_dir() else [entry]:
            with suppress(OSError):  # Another run may have evicted it.
                if path.is_file():
                    yield path, path.stat()
