import json
import os
import time

import pytest
from click.testing import CliRunner

from hetero_sentiment.ratings.features.vector_cache import cached_vectors
from hsent_cli.hsent import main
from hsent_core.cache import cache_dir, cached
from hsent_core.cache_upkeep import evicting, mark_used
from hsent_core.encoder import Encoder
from hsent_core.progress import silent


def aged(kind, name, days):
    path = cache_dir(kind) / (f"{name * 24}.parquet" if kind == "mentions" else f"{name * 16}-int8")
    path.write_bytes(bytes(1000))
    os.utime(path, (0, time.time() - days * 86_400))
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["cache", *arguments])


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HSENT_HOME", str(tmp_path))
    return tmp_path


def test_the_longest_unused_go_first_and_downloads_stay(home, monkeypatch):
    monkeypatch.setenv("HSENT_CACHE_GB", "0.0000025")  # Room for two.
    kinds = ["encoders", "vectors", "mentions", "vectors", "mentions"]
    files = [aged(kind, name, days) for kind, name, days in zip(kinds, "abcde", [9, 8, 7, 6, 5], strict=True)]
    with evicting():
        mark_used(files[1])
    assert [file.exists() for file in files] == [True, True, False, False, True]


def test_a_run_keeps_its_own_vectors_and_evicts_older_ones(tiny_encoder, tmp_path, monkeypatch):
    encoder = Encoder(tiny_encoder, device="cpu")
    encoder.embed(["Exported before the cache moves."])
    monkeypatch.setenv("HSENT_HOME", str(tmp_path))
    monkeypatch.setenv("HSENT_CACHE_GB", "0")
    old = aged("mentions", "a", 1)
    cached_vectors(encoder, ["One text."], silent)
    assert not old.exists() and len(list(tmp_path.glob("vectors/*/*.npy"))) == 1


def test_clearing_removes_our_files_and_no_others(home):
    aged("mentions", "a", 1)
    cached("spacy", "en-3.8.0", lambda new: (new / "weights").write_bytes(bytes(50)))
    theirs = [
        cache_dir("downloads") / "202401151230_invoice.pdf",
        cache_dir("reviews") / "2024.json",
        home / "notes.txt",
    ]
    for file in theirs:
        file.write_text("mine")
    shown = json.loads(run("--json").stdout)
    assert (shown["bytes"]["mentions"], shown["bytes"]["downloads"], shown["limit"]) == (1000, 0, 5e9)
    assert str(home) in run().stdout
    assert run("--clear").exit_code == 0
    assert {file for file in home.rglob("*") if file.is_file()} == set(theirs)


@pytest.mark.parametrize("limit", ["lots", "-1", "nan", "inf"])
def test_a_bad_limit_is_named(home, monkeypatch, limit):
    monkeypatch.setenv("HSENT_CACHE_GB", limit)
    result = run()
    assert result.exit_code == 2 and "HSENT_CACHE_GB" in result.stderr
