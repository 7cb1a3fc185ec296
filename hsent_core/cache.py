"""The cache folder of both tools, and entries in it that are built once and checked on every use."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hsent_core.atomic import atomic
from hsent_core.errors import DataError


def cache_path(*parts: str) -> Path:
    """A place in the cache. `HSENT_HOME` moves the cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("HSENT_HOME") or user_cache_path("hetero-sentiment"), *parts).expanduser()


def keep_private(path: Path, write: Callable[[Path], object]) -> None:
    """Caches what came of a user's texts, for that user alone. A full or read-only cache is no fault."""
    with suppress(OSError, DataError):
        for folder in (folder for folder in reversed(path.parents) if cache_path() in folder.parents):
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
        with atomic(path) as partial:
            write(partial)
            partial.chmod(0o600)


def cache_dir(*parts: str) -> Path:
    """A folder in the cache, made if need be."""
    folder = cache_path(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(
            f"Cannot make the cache folder {folder}: {error.strerror}. Set HSENT_HOME to a writable folder."
        ) from error
    return folder


def cached(kind: str, name: str, build: Callable[[Path], object]) -> Path:
    """The cache's folder `kind/name`. If it is absent or damaged, `build` first fills an empty folder.

    Of several processes, one builds while the others wait.
    """
    from filelock import FileLock

    folder = cache_path(kind, name)
    listing = folder.with_name(f"{name}.json")
    if _is_whole(folder, listing):
        return folder
    if not os.access(cache_dir(kind), os.W_OK):
        raise DataError(
            f"Cannot write to the cache folder {folder.parent}. Set HSENT_HOME to a writable folder."
        )
    with FileLock(f"{folder}.lock"):
        if _is_whole(folder, listing):
            return folder
        with atomic(folder) as partial:
            partial.mkdir()
            build(partial)
        files = {
            file.relative_to(folder).as_posix(): [file.stat().st_size, file.stat().st_mtime_ns, sha256(file)]
            for file in folder.rglob("*")
            if file.is_file()
        }
        with atomic(listing) as partial:
            partial.write_text(json.dumps(files))
    return folder


def _is_whole(folder: Path, listing: Path) -> bool:
    """A file is hashed only if its time has changed, as it does when a cache is copied."""
    try:
        return all(
            (found := (folder / name).stat()).st_size == size
            and (found.st_mtime_ns == written or sha256(folder / name) == digest)
            for name, (size, written, digest) in json.loads(listing.read_bytes()).items()
        )
    except (OSError, ValueError):
        return False


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
