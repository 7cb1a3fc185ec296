"""Keeping two long jobs from writing the same output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hsent_core.errors import DataError, UsageError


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
