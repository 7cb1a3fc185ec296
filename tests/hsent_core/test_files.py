import errno
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hsent_core import decoding
from hsent_core.atomic import atomic
from hsent_core.decoding import decode, read_text
from hsent_core.errors import DataError, UsageError
from hsent_core.outputs import refuse_overwrite


def write_folder(path, **contents):
    with atomic(path) as partial:
        partial.mkdir()
        for name, text in contents.items():
            (partial / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "deep" / "out.txt"
    with atomic(path) as partial:
        partial.write_text("new")
        assert not path.exists()
    assert contents(path.parent) == {"out.txt": "new"}


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left on device"), DataError)],
)
def test_a_failure_keeps_the_old_file_and_leaves_nothing(tmp_path, fault, raised):
    (tmp_path / "out.txt").write_text("old")
    with pytest.raises(raised), atomic(tmp_path / "out.txt") as partial:
        partial.write_text("ne")
        raise fault
    assert contents(tmp_path) == {"out.txt": "old"}


def test_a_folder_is_replaced_whole(tmp_path):
    write_folder(tmp_path / "model", a="1", b="1")
    write_folder(tmp_path / "model", a="2")
    assert contents(tmp_path / "model") == {"a": "2"}
    assert list(tmp_path.iterdir()) == [tmp_path / "model"]


@pytest.mark.parametrize("renames", [0, 1, 2, 3])
def test_a_kill_at_any_step_of_replacing_a_folder_loses_nothing(tmp_path, renames):
    write_folder(tmp_path / "model", a="old")
    script = f"""
import os, pathlib, sys
from hsent_core.atomic import atomic
steps, rename = iter(range({renames})), pathlib.Path.rename
pathlib.Path.rename = lambda *paths: os._exit(9) if next(steps, None) is None else rename(*paths)
with atomic(sys.argv[1]) as partial:
    partial.mkdir()
    (partial / "a").write_text("new")
"""
    killed = subprocess.run([sys.executable, "-c", script, tmp_path / "model"]).returncode == 9
    assert killed == (renames < 3)
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "model"):
        raise KeyboardInterrupt
    assert contents(tmp_path / "model") == {"a": "old" if killed else "new"}
    assert list(tmp_path.iterdir()) == [tmp_path / "model"]


def test_of_many_writers_one_wins_whole(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write_folder(tmp_path / "model", a=str(n), b=str(n)), range(24)))
    assert len(set(contents(tmp_path / "model").values())) == 1
    assert list(tmp_path.iterdir()) == [tmp_path / "model"]


def test_a_link_and_permissions_survive(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with atomic(tmp_path / "link") as partial:
        partial.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_named_pipe_is_written_into(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit((tmp_path / "pipe").read_text)
        with atomic(tmp_path / "pipe") as partial:
            partial.write_text("rows")
    assert received.result() == "rows"


@pytest.mark.parametrize("output", ["data/in.csv", "data/../data/in.csv", "link", "data"])
def test_output_never_overwrites_input(tmp_path, output):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/in.csv").touch()
    (tmp_path / "link").symlink_to(tmp_path / "data/in.csv")
    refuse_overwrite(tmp_path / "data/out.csv", [tmp_path / "data/in.csv", "-"])
    with pytest.raises(UsageError, match="overwrite the input"):
        refuse_overwrite(tmp_path / output, [tmp_path / "data/in.csv"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", "é", "Très bon café – “délicieux”", "3,4,train,It’s okay.\r\n" * 200, "\x1b[32mnaïve\x00"]
)
def test_usual_encodings_need_no_flag(text, encoding):
    assert decode(text.encode(encoding), name="f") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_valid_utf8_is_never_read_as_anything_else(text):
    assert decode(text.encode(), name="f") == text


def test_an_unusual_encoding_is_named():
    data = "とても良い、です".encode("shift_jis")
    assert decode(data, name="f", encoding="shift_jis") == "とても良い、です"
    with pytest.raises(DataError, match=r"f is not .* --encoding"):
        decode(data, name="f")
    with pytest.raises(UsageError, match="no known encoding"):
        decode(data, name="f", encoding="klingon")


def test_read_text(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\r\nb")))
    assert read_text("-") == "a\r\nb"
    with pytest.raises(DataError, match="No such file"):
        read_text(tmp_path / "absent")
    monkeypatch.setattr(decoding, "MAX_TEXT_BYTES", 3)
    (tmp_path / "long").write_text("four")
    with pytest.raises(DataError, match="limit"):
        read_text(tmp_path / "long")


def test_a_file_in_an_input_folder_is_not_overwritten(tmp_path):
    (tmp_path / "test.csv").touch()
    refuse_overwrite(tmp_path / "new.csv", [tmp_path])
    with pytest.raises(UsageError, match="overwrite the input"):
        refuse_overwrite(tmp_path / "test.csv", [tmp_path])


def test_damaged_utf8_is_refused_with_advice_that_works():
    damaged = "José ".encode() + b"\xff"
    with pytest.raises(DataError, match="--encoding: utf-8"):
        decode(damaged, name="f")
    assert decode(damaged, name="f", encoding="utf-8").startswith("José ")
