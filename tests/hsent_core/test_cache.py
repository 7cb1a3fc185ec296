import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from hsent_core.cache import cached
from hsent_core.errors import DataError


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "home"))
    return []


def entry(builds):
    return cached("things", "one", lambda new: builds.append((new / "a").write_text("whole"))) / "a"


def offline(folder):
    raise DataError("No network.")


def test_an_entry_is_built_once_also_when_the_cache_is_copied(builds, tmp_path, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: entry(builds).read_text(), range(4))) == {"whole"}
    shutil.copytree(tmp_path / "home", tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "copy"))
    assert entry(builds).is_relative_to(tmp_path / "copy") and len(builds) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_text("who"),
        lambda file: file.write_text("WHOLE"),
        lambda file: file.unlink(),
        lambda file: shutil.rmtree(file.parent),
        lambda file: file.parent.with_suffix(".json").write_text("{"),
    ],
)
def test_a_damaged_entry_is_built_again(builds, damage):
    damage(entry(builds))
    assert entry(builds).read_text() == "whole" and len(builds) == 2


def test_offline_a_damaged_entry_is_not_used(builds):
    entry(builds).write_text("who")
    with pytest.raises(DataError, match="No network"):
        cached("things", "one", offline)
