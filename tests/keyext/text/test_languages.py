import zipfile

import pytest

from hsent_core.errors import DataError, UsageError
from keyext.text import languages


def test_codes_are_read_in_any_case_and_with_a_region():
    assert languages.get_language("FR_ca").code == "fr"
    with pytest.raises(UsageError, match="Choose from en, de"):
        languages.get_language("klingon")


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The file that spaCy's release would serve, on a machine without mamba."""
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(languages, "fetch", lambda url: tmp_path / "release.whl")
    return tmp_path / "release.whl"


def test_a_missing_pipeline_is_unpacked_from_spacys_release_once(release):
    with zipfile.ZipFile(release, "w") as wheel:
        wheel.writestr("xx_test/xx_test-3.8.0/config.cfg", "[nlp]")
        wheel.writestr("xx_test/__init__.py", "")
    folder = languages.locate("xx_test")
    assert [file.name for file in folder.iterdir()] == ["config.cfg"]
    assert not release.exists()
    assert languages.locate("xx_test") == folder


def test_a_wrong_download_leaves_nothing_in_the_cache(release):
    with zipfile.ZipFile(release, "w") as wheel:
        wheel.writestr("xx_test/xx_test-3.8.0/readme", "")
    with pytest.raises(DataError, match="spacy download xx_test"):
        languages.locate("xx_test")
    assert not list(release.parent.glob("cache/spacy/*3.8.0"))
