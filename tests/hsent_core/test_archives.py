import bz2
import gzip
import io
import lzma
import shutil
import tarfile

import py7zr
import pytest

from hsent_core import archives
from hsent_core.archives import decompressed, list_members, members
from hsent_core.errors import DataError

FILES = {"set/a.txt": b"alpha " * 500, "set/b.key": b"beta", "set/._a.txt": b"fork", "c.txt": b"gamma"}


def is_text(name):
    return name.endswith(".txt")


def pack(tmp_path, kind):
    folder = tmp_path / "folder"
    for name, data in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    if kind == "7z":
        with py7zr.SevenZipFile(tmp_path / "packed.7z", "w") as archive:
            for name in FILES:
                archive.write(folder / name, name)
    elif kind != "folder":
        shutil.make_archive(tmp_path / "packed", kind, folder)
    return next(tmp_path.glob("packed.*"), folder)


@pytest.mark.parametrize("kind", ["folder", "zip", "tar", "gztar", "7z"])
def test_only_wanted_and_visible_files_come_out(tmp_path, kind):
    path = pack(tmp_path, kind)
    found = {name: stream.read() for name, stream in members(path, is_text)}
    assert found == {"set/a.txt": FILES["set/a.txt"], "c.txt": b"gamma"}
    assert sorted(list_members(path, is_text)) == sorted(found)


@pytest.mark.parametrize("kind", ["zip", "gztar", "7z"])
def test_a_truncated_archive_is_refused(tmp_path, kind):
    path = pack(tmp_path, kind)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(DataError, match="Cannot unpack"):
        list(members(path, is_text))


@pytest.mark.parametrize("kind", ["zip", "gztar", "7z"])
def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match="limit"):
        list(members(pack(tmp_path, kind), is_text))


def test_links_and_names_outside_the_archive_are_passed_over(tmp_path):
    link = tarfile.TarInfo("link.txt")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private")
    (tmp_path / "private").write_text("mine")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("../out.txt"))
    assert list(members(tmp_path / "a.tar", is_text)) == []


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
def test_compressed_streams(codec, monkeypatch):
    packed = codec.compress(b"row\n" * 1000)
    with decompressed(io.BytesIO(packed), "f") as stream:
        assert stream.read() == b"row\n" * 1000
    with pytest.raises(DataError, match="Cannot unpack f"), decompressed(io.BytesIO(packed[:-5]), "f"):
        pass
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 3999)
    with pytest.raises(DataError, match="limit"), decompressed(io.BytesIO(packed), "f"):
        pass


def test_a_stream_that_is_packed_implausibly_well_is_refused_early(monkeypatch):
    monkeypatch.setattr(archives, "_ANY_RATIO_BYTES", 2**20)
    with (
        pytest.raises(DataError, match="500 times"),
        decompressed(io.BytesIO(gzip.compress(bytes(2**23))), "f"),
    ):
        pass
