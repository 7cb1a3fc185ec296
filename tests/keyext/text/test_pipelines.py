import hashlib
import zipfile

import pytest

from hsent_core.errors import DataError
from keyext.text import pipelines


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The file that spaCy's release would serve, on a machine without mamba."""
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(pipelines, "fetch", lambda url: tmp_path / "release.whl")
    monkeypatch.setitem(pipelines._CHECKSUMS, "xx_test", hashlib.sha256(b"[nlp]").hexdigest())
    return tmp_path / "release.whl"


def test_a_missing_pipeline_is_unpacked_from_spacys_release_once(release):
    with zipfile.ZipFile(release, "w") as wheel:
        wheel.writestr("xx_test/xx_test-3.8.0/config.cfg", "[nlp]")
        wheel.writestr("xx_test/__init__.py", "")
    folder = pipelines.locate("xx_test")
    assert [file.name for file in folder.iterdir()] == ["config.cfg"]
    assert not release.exists()
    assert pipelines.locate("xx_test") == folder


def test_a_wrong_download_leaves_nothing_in_the_cache(release):
    with zipfile.ZipFile(release, "w") as wheel:
        wheel.writestr("xx_test/xx_test-3.8.0/readme", "")
    with pytest.raises(DataError, match="spacy download xx_test"):
        pipelines.locate("xx_test")
    assert not list(release.parent.glob("cache/spacy/*3.8.0"))


def test_a_truncated_pipeline_is_fetched_again(release):
    for _ in range(2):
        with zipfile.ZipFile(release, "w") as wheel:
            wheel.writestr("xx_test/xx_test-3.8.0/config.cfg", "[nlp]")
        config = pipelines.locate("xx_test") / "config.cfg"
        assert config.read_text() == "[nlp]"
        config.write_text("[n")


def test_a_pipeline_with_another_checksum_is_refused(release):
    with zipfile.ZipFile(release, "w") as wheel:
        wheel.writestr("xx_test/xx_test-3.8.0/config.cfg", "[other]")
    with pytest.raises(DataError, match="wrong checksum"):
        pipelines.locate("xx_test")
