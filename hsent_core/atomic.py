"""Writing files and folders so that a failure never leaves half of one."""

import errno
import glob
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hsent_core.errors import DataError

_PARTIAL = ".partial-"
_PREVIOUS = "previous"


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path of the same name; the file or folder made there becomes `path` on success.

    Of two writers, the later one wins whole. A device or a pipe is written into, not replaced.
    """
    given = Path(path)
    try:
        if is_stream(given):
            with tempfile.TemporaryDirectory() as folder:
                yield Path(folder, given.name)
                with Path(folder, given.name).open("rb") as made, given.open("ab") as stream:
                    shutil.copyfileobj(made, stream)
            return
        target = given.resolve()  # A symbolic link stays one.
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_beside(target) as scratch:
            new = scratch / "new" / given.name
            new.parent.mkdir()
            yield new
            _flush(new)
            _publish(new, target, scratch / _PREVIOUS)
    except (BrokenPipeError, ConnectionError):
        raise
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror or error}.") from error


def is_stream(path: Path) -> bool:
    # /dev/stdout may resolve to a regular file that the shell holds open.
    if str(path).startswith(("/dev/std", "/dev/fd/")):
        return True
    return path.is_fifo() or path.is_char_device()


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """A private folder next to `target`, locked while in use so that a dead run's can be told apart."""
    from filelock import FileLock, Timeout

    prefix = f".{target.name[:100]}{_PARTIAL}"
    for lock in target.parent.glob(f"{glob.escape(prefix)}*/lock"):
        if lock.with_name("new").exists():  # Made only once its owner held the lock.
            with suppress(Timeout, OSError), FileLock(lock, timeout=0):
                _discard(lock.parent, target)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
    try:
        with FileLock(scratch / "lock"):
            yield scratch
    finally:
        _discard(scratch, target)


def _discard(scratch: Path, target: Path) -> None:
    interrupted = (scratch / _PREVIOUS).exists() and any(scratch.glob("new/*"))
    if interrupted and not target.exists():
        (scratch / _PREVIOUS).rename(target)
    shutil.rmtree(scratch, ignore_errors=True)


def _flush(path: Path) -> None:
    """Put the bytes on the disk before the name points at them, or a power cut leaves an empty file."""
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file() and os.access(file, os.W_OK):
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())


def _publish(new: Path, target: Path, previous: Path) -> None:
    if not new.is_dir():
        if target.is_file():
            new.chmod(stat.S_IMODE(target.stat().st_mode))
        new.replace(target)
        return
    while True:
        try:
            new.rename(target)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        # A folder cannot be renamed over another. A kill between the two renames leaves the old one
        # whole in the scratch folder, and the next write puts it back.
        shutil.rmtree(previous, ignore_errors=True)
        with suppress(FileNotFoundError):
            target.rename(previous)
