"""Reading text, and writing files and folders so that a failure never leaves half of one."""

import errno
import glob
import hashlib
import logging
import math
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from hsent_core.errors import DataError, UsageError

MAX_TEXT_BYTES = 256 * 2**20
_PARTIAL = ".partial-"
_PREVIOUS = "previous"

log = logging.getLogger(__name__)


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path of the same name; the file or folder made there becomes `path` on success.

    Of two writers, the later one wins whole. A device or a pipe is written into, not replaced.
    """
    given = Path(path)
    try:
        if _is_stream(given):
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


def _is_stream(path: Path) -> bool:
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


class Claimed(UsageError):
    """Another run is at work on the same output."""


@contextmanager
def claimed(path: str | Path) -> Iterator[None]:
    """Keep `path` to this thread for a long job, or raise `Claimed`. A killed run's claim lapses."""
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    made = [parent for parent in target.parents if not parent.exists()]
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=0, is_singleton=True)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise Claimed(
            f"Another run is writing {path}. Wait for it to end, or choose another --out."
        ) from None
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield
    finally:
        with suppress(OSError):
            if lock.lock_counter == 1:
                Path(lock.lock_file).unlink()
                for parent in made:  # Still empty only if the job failed.
                    parent.rmdir()
        lock.release()


def refuse_overwrite(output: str | Path | None, inputs: Iterable[str | Path]) -> None:
    """Raise if writing `output` would replace one of `inputs`, a folder that holds one, or a file in one."""
    if output is None or not Path(output).exists() or _is_stream(Path(output)):
        return
    target = Path(output).resolve()
    for source in filter(Path.exists, map(Path, inputs)):
        inside = target.is_file() and any(map(source.samefile, target.parents))
        if inside or any(map(target.samefile, [source, *source.resolve().parents])):
            raise UsageError(f"Writing {output} would overwrite the input {source}. Choose another output.")


def read_text(path: str | Path, *, encoding: str | None = None) -> str:
    """The text of a file, or of standard input for `-`, with its line ends as they are."""
    name = display_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as stream:
            data = stream.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    if len(data) > MAX_TEXT_BYTES:
        raise DataError(f"{name} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    return decode(data, name=name, encoding=encoding)


def decode(data: bytes, *, name: str, encoding: str | None = None) -> str:
    """Bytes as text, without a byte-order mark. `name` is for the error."""
    encoding = choose_encoding(data, name=name, encoding=encoding)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise wrong_encoding(name, encoding) from error


def choose_encoding(data: bytes, *, name: str, encoding: str | None = None) -> str:
    """`encoding` if it is given, else whichever of UTF-8, UTF-16 and Windows-1252 `data` is in."""
    if encoding is not None:
        try:
            "".encode(encoding)
        except LookupError:
            raise UsageError(f'"{encoding}" is no known encoding. Try utf-8, cp1252 or shift_jis.') from None
        return encoding
    from charset_normalizer import from_bytes

    # Left to choose among all encodings, it takes French for Czech. Left to score more than one
    # character for plausibility, it takes UTF-8 reviews with a few curly quotes for Windows-1252.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise wrong_encoding(name, "UTF-8, UTF-16 or Windows-1252")
    if match.encoding == "cp1252":  # As a UTF-8 file with one damaged byte would be.
        log.warning("%s is not valid UTF-8, so it is read as Windows-1252. Check its accents.", name)
    return match.encoding


def wrong_encoding(name: str, encoding: str) -> DataError:
    return DataError(f"{name} is not {encoding} text. Name its encoding with --encoding, such as cp1252.")


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def display_name(path: str | Path) -> str:
    """What to call a file in a message."""
    return "standard input" if str(path) == "-" else str(path)
