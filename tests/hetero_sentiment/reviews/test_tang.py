import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import py7zr
import pytest

from hetero_sentiment.reviews.named_sets import BENCHMARKS, Benchmark
from hetero_sentiment.reviews.table import load_reviews
from hetero_sentiment.reviews.tang import natural_text
from hsent_core.errors import DataError

LINE = "-u1/\t\t\\tt01\t\t4\t\tit 's `` fine '' . <sssss> really !\n"
ROWS = {"train": 5, "dev": 2, "test": 3}


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("i did n't go . <sssss> we 'll see , ca n't we ?!", "i didn't go. we'll see, can't we?!"),
        ("lunch -lrb- $ 12 -rrb- was 20 % off ...", "lunch ($12) was 20% off..."),
        ("a `` night club '' , the kids ' ` den ' .", "a \"night club\", the kids' 'den'."),
        ("gon na pay 1\\/2 . <sssss> i got tacos :-rrb-", "gonna pay 1/2. i got tacos :)"),
        ("good\u00a0. <sssss>  very good .", "good. very good."),
        ("give 'em .5 stars", "give 'em .5 stars"),
    ],
)
def test_tokens_become_natural_text(tokens, text):
    assert natural_text(tokens) == text


def test_a_file(tmp_path):
    (tmp_path / "a.ss").write_text(LINE + "\n" + LINE)
    rows = load_reviews(tmp_path / "a.ss").table.iloc[:, :4].to_numpy().tolist()
    assert rows == [["-u1/", "\\tt01", 'it\'s "fine". really!', 4]] * 2
    (tmp_path / "a.ss").write_text(LINE + "u\tp\t4\ttext\n")
    with pytest.raises(DataError, match="line 2: a line needs a user"):
        load_reviews(tmp_path / "a.ss")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that a loopback server offers as HSENT_MIRROR."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("HSENT_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HSENT_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield tmp_path
        server.shutdown()


def publish(folder, patterns, rows):
    with py7zr.SevenZipFile(folder / "dataset.7z", "w", filters=[{"id": py7zr.FILTER_ZSTD}]) as archive:
        archive.writestr("not wanted", "dataset/readme.txt")
        for pattern in patterns:
            for split, count in rows.items():
                archive.writestr(LINE * count, f"dataset/{pattern.format(split)}")


def test_yelp13_comes_through_the_mirror_once(mirror):
    rows = {"train": 62_522, "dev": 7_773, "test": 8_671}
    publish(mirror, ["yelp-2013-seg-20-20.{}.ss"], rows)
    stages = set()
    reviews = load_reviews("yelp13", progress=lambda stage, *_: stages.add(stage))
    assert (reviews.name, reviews.table["split"].value_counts().to_dict()) == ("yelp13", rows)
    assert "Downloading dataset.7z" in stages
    assert {path.name for path in (mirror / "home/reviews/yelp13").iterdir()} == {
        "train.ss",
        "dev.ss",
        "test.ss",
    }


@pytest.mark.parametrize("imdb", ["imdb.{}.txt.ss", "imdb-seg-20-20.{}.ss"])
def test_one_download_serves_every_set(mirror, monkeypatch, imdb):
    monkeypatch.setitem(BENCHMARKS, "imdb", Benchmark("imdb", ROWS))
    monkeypatch.setitem(BENCHMARKS, "yelp14", Benchmark("yelp-2014", ROWS))
    publish(mirror, [imdb, "yelp-2014-seg-20-20.{}.ss"], ROWS)
    with pytest.raises(DataError, match=r"more than one data set.*HSENT_MIRROR"):
        load_reviews(mirror / "dataset.7z")
    assert len(load_reviews("imdb").table) == 10
    (mirror / "dataset.7z").unlink()
    assert len(load_reviews("yelp14").table) == len(load_reviews("imdb").table) == 10


def test_only_a_download_has_its_rows_counted(mirror):
    publish(mirror, ["yelp-2014-seg-20-20.{}.ss"], ROWS)
    with pytest.raises(DataError, match="has 5 train reviews of yelp-2014, not the published 183,019"):
        load_reviews("yelp14")
    assert all(path.name.endswith("lock") for path in (mirror / "home").rglob("*") if path.is_file())
    assert load_reviews(mirror / "dataset.7z").table["split"].value_counts().to_dict() == ROWS


@pytest.mark.parametrize("served", [None, "<html>Sign in</html>"])
def test_a_failed_download_says_where_to_get_the_archive(mirror, served):
    if served:
        (mirror / "dataset.7z").write_text(served)
    with pytest.raises(DataError, match=r"ir\.hit\.edu\.cn.* pass --data a folder"):
        load_reviews("imdb")
    assert not list((mirror / "home").rglob("*.7z"))
