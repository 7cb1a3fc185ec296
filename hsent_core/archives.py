"""The files of a folder or an archive, and the bytes of a compressed file, within limits."""

import bz2
import errno
import gzip
import lzma
import os
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from hsent_core.errors import DataError, first_line

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MEMBERS = 1_000_000
MAX_RATIO = 500
_ANY_RATIO_BYTES = 2**28
_SUFFIXES = (".zip", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_REMEDY = "If you trust it, unpack it yourself and pass what it holds."

Wanted = Callable[[str], bool]


def is_archive(path: str | Path) -> bool:
    """Whether the file's name says that it is a zip, tar or 7z archive."""
    return str(path).lower().endswith(_SUFFIXES)


def members(path: str | Path, wanted: Wanted) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the name and bytes of each file whose name (`folder/file.txt`) is `wanted`, by name.

    A stream is valid until the next is asked for. Hidden files and an archive's links are passed over.
    """

    def chosen(name: str) -> bool:
        parts = PurePosixPath(name).parts
        return not any(part.startswith((".", "~$", "__MACOSX")) for part in parts) and wanted(name)

    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(path) if Path(path).is_dir() else _extract(Path(path), chosen, Path(scratch))
            for file in sorted(folder.rglob("*")):
                if file.is_file() and chosen(name := file.relative_to(folder).as_posix()):
                    with file.open("rb") as stream:
                        yield name, stream
    except (FileNotFoundError, PermissionError) as error:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}. Check the path.") from error


def list_members(path: str | Path, wanted: Wanted) -> list[str]:
    """The names that `members` would yield, without unpacking them."""
    seen: dict[str, None] = {}
    list(members(path, lambda name: bool(seen.setdefault(name))))
    return list(filter(wanted, seen))


def _extract(path: Path, wanted: Wanted, folder: Path) -> Path:
    """Each library keeps names from leading out of `folder`."""
    with path.open("rb") as stream, _unpacking(path):
        start = stream.read(2)
        if start == b"PK":
            with zipfile.ZipFile(path) as zipped:
                files = [file for file in zipped.infolist() if not file.is_dir() and wanted(file.filename)]
                check_unpacked(path, sum(file.file_size for file in files), len(files))
                zipped.extractall(folder, files)
        elif start == b"7z":
            import py7zr

            with py7zr.SevenZipFile(path) as packed:
                entries = packed.list()
                check_unpacked(path, sum(entry.uncompressed for entry in entries), len(entries))
                if names := [entry.filename for entry in entries if entry.is_file and wanted(entry.filename)]:
                    packed.extract(folder, targets=names)
        else:
            with tarfile.open(path) as tar:
                for count, entry in enumerate(tar, 1):  # Passing an unwanted file means unpacking it too.
                    check_unpacked(path, entry.offset_data + entry.size, count)
                    if entry.isfile() and wanted(entry.name.removeprefix("./")):
                        tar.extract(entry, folder, filter="data")
                tar.fileobj.read(2**20)  # A compressed stream's checksum is verified at its end.
    return folder


@contextmanager
def decompressed(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """A seekable stream's bytes, with gzip, bzip2 or xz compression undone."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    start = stream.read(10)
    stream.seek(0)
    opener = next((opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, start, re.S)), None)
    if opener is None:
        yield stream
        return
    # It is unpacked in full first, so that damage shows here and not halfway through the caller's work.
    with tempfile.SpooledTemporaryFile(2**22) as copy:
        with _unpacking(name), opener(stream) as packed:
            while copy.write(packed.read(2**20)):
                check_unpacked(name, copy.tell())
                if copy.tell() > max(MAX_RATIO * size, _ANY_RATIO_BYTES):
                    limit = f"the limit of {MAX_RATIO} times its size"
                    raise DataError(f"{name} unpacks to more than {limit}. {_REMEDY}")
        copy.seek(0)
        yield copy


def check_unpacked(path: str | Path, size: int, count: int = 1) -> None:
    """Refuse an archive of `count` files and `size` bytes if it is past the limits."""
    if size > MAX_UNPACKED_BYTES or count > MAX_MEMBERS:
        raise DataError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB or {MAX_MEMBERS:,} "
            f"files. {_REMEDY}"
        )


@contextmanager
def _unpacking(path: str | Path) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # Damaged input brings struct, codec, type and runtime errors too.
        full = getattr(error, "errno", None) == errno.ENOSPC
        remedy = "Fetch it again, or unpack it yourself and pass what it holds."
        remedy = "Set TMPDIR to a folder on a larger disk." if full else remedy
        raise DataError(f"Cannot unpack {path} ({first_line(error).rstrip(':')}). {remedy}") from error
