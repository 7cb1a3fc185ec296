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
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)

Members = Iterator[tuple[str, IO[bytes]]]
Wanted = Callable[[str], bool]


def is_archive(path: str | Path) -> bool:
    """Whether the file's name says that it is a zip, tar or 7z archive."""
    return str(path).lower().endswith(_SUFFIXES)


def members(path: str | Path, wanted: Wanted) -> Members:
    """Yield the name and bytes of each file whose name (`folder/file.txt`) is `wanted`.

    A stream is valid until the next is asked for. Hidden files and an archive's links are passed over.
    """
    path = Path(path)

    def visible_and_wanted(name: str) -> bool:
        parts = PurePosixPath(name).parts
        return not any(part.startswith((".", "~$", "__MACOSX")) for part in parts) and wanted(name)

    try:
        yield from _reader(path)(path, visible_and_wanted)
    except (FileNotFoundError, PermissionError) as error:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}. Check the path.") from error
    except _DAMAGE as error:
        raise _damaged(path, error) from error


def list_members(path: str | Path, wanted: Wanted) -> list[str]:
    """The names that `members` would yield, without unpacking them."""
    seen: dict[str, None] = {}
    for _ in members(path, lambda name: bool(seen.setdefault(name))):
        pass
    return list(filter(wanted, seen))


def _reader(path: Path) -> Callable[[Path, Wanted], Members]:
    if path.is_dir():
        return _folder
    with path.open("rb") as stream:
        return {b"PK": _zip, b"7z": _seven_zip}.get(stream.read(2), _tar)


def _folder(path: Path, wanted: Wanted) -> Members:
    for file in sorted(path.rglob("*")):
        name = file.relative_to(path).as_posix()
        if file.is_file() and wanted(name):
            with file.open("rb") as stream:
                yield name, stream


def _zip(path: Path, wanted: Wanted) -> Members:
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and wanted(entry.filename)]
        # zipfile never returns more than an entry's stated size.
        check_unpacked(path, sum(entry.file_size for entry in entries), len(entries))
        for entry in entries:
            try:
                opened = archive.open(entry)
            except RuntimeError as error:  # A password, or an unknown compression method.
                raise _damaged(path, error) from error
            with opened, _unpacked(opened, path) as copy:
                yield entry.filename, copy


def _tar(path: Path, wanted: Wanted) -> Members:
    size = 0
    with tarfile.open(path) as archive:
        for count, entry in enumerate(archive, 1):
            size += entry.size  # Unwanted files count too: passing one means unpacking it.
            check_unpacked(path, size, count)
            name = entry.name.removeprefix("./")
            if entry.isfile() and wanted(name) and (stream := archive.extractfile(entry)):
                with _unpacked(stream, path) as copy:
                    yield name, copy
        archive.fileobj.read(2**20)  # A compressed stream's checksum is verified at its end.


def _seven_zip(path: Path, wanted: Wanted) -> Members:
    import py7zr

    with tempfile.TemporaryDirectory() as folder:
        try:
            with py7zr.SevenZipFile(path) as archive:
                entries = archive.list()
                check_unpacked(path, sum(entry.uncompressed for entry in entries), len(entries))
                names = [entry.filename for entry in entries if entry.is_file and wanted(entry.filename)]
                if names:  # py7zr refuses a name that leads out of the folder.
                    archive.extract(folder, targets=names)
        except DataError:
            raise
        except Exception as error:  # py7zr lets struct, codec and type errors through on damaged input.
            raise _damaged(path, error) from error
        yield from _folder(Path(folder), wanted)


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
    try:
        with opener(stream) as packed:
            # Its unpacked size is stated nowhere, but the ratio gives a bomb away early.
            copy = _unpacked(packed, name, max(MAX_RATIO * size, _ANY_RATIO_BYTES))
    except _DAMAGE as error:
        raise _damaged(name, error) from error
    with copy:
        yield copy


def _unpacked(stream: IO[bytes], name: str | Path, plausible: int = MAX_UNPACKED_BYTES) -> IO[bytes]:
    """Unpack in full first, so that damage shows here and not halfway through the caller's work."""
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(tempfile.SpooledTemporaryFile(2**22))
        while block := stream.read(2**20):
            copy.write(block)
            check_unpacked(name, copy.tell())
            if copy.tell() > plausible:
                raise DataError(
                    f"{name} unpacks to more than the limit of {MAX_RATIO} times its size. {_REMEDY}"
                )
        copy.seek(0)
        on_failure.pop_all()
    return copy


def check_unpacked(path: str | Path, size: int, count: int = 1) -> None:
    """Refuse an archive of `count` files and `size` bytes if it is past the limits."""
    if size > MAX_UNPACKED_BYTES or count > MAX_MEMBERS:
        raise DataError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB or {MAX_MEMBERS:,} "
            f"files. {_REMEDY}"
        )


def _damaged(path: str | Path, error: Exception) -> DataError:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return DataError(f"No space is left to unpack {path}. Set TMPDIR to a folder on a larger disk.")
    return DataError(
        f"Cannot unpack {path} ({first_line(error).rstrip(':')}). "
        "Fetch it again, or unpack it yourself and pass what it holds."
    )
