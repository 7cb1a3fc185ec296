import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hsent_core import downloads
from hsent_core.cache import cache_dir
from hsent_core.downloads import fetch
from hsent_core.errors import DataError

DATA = bytes(range(256)) * 1000
SHA256 = hashlib.sha256(DATA).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(DATA)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HSENT_MIRROR", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = [], 200, DATA
        server.base = f"http://127.0.0.1:{server.server_port}"
        server.url = f"{server.base}/origin/set.zip"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached_files():
    return [path.name for path in cache_dir().rglob("*") if path.is_file() and path.name != "lock"]


def test_a_file_is_fetched_once_with_progress(server, capfd):
    steps = []
    for _ in range(2):
        assert (
            fetch(server.url, sha256=SHA256, progress=lambda *step: steps.append(step)).read_bytes() == DATA
        )
    assert server.requests == ["/origin/set.zip"]
    assert steps[0] == ("Downloading set.zip", 2**16, len(DATA))
    assert [step for step in steps if step[1] == step[2]] == [("Downloading set.zip", len(DATA), len(DATA))]
    assert capfd.readouterr() == ("", "")


def test_runs_that_share_a_cache_download_once(server):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: fetch(server.url).read_bytes(), range(3))) == {DATA}
    assert len(server.requests) == 1


def test_a_mirror_serves_by_file_name(server, monkeypatch):
    monkeypatch.setenv("HSENT_MIRROR", f"{server.base}/mirror/")
    fetch(server.url)
    assert server.requests == ["/mirror/set.zip"]


def test_a_mirror_may_be_a_folder(server, tmp_path, monkeypatch):
    (tmp_path / "set.zip").write_bytes(b"local")
    monkeypatch.setenv("HSENT_MIRROR", str(tmp_path))
    assert fetch(server.url).read_bytes() == b"local"
    assert server.requests == []


@pytest.mark.parametrize(
    ("status", "body", "sha256", "cause"),
    [(404, DATA, None, "404"), (200, DATA[:1000], None, "Incomplete"), (200, DATA[::-1], SHA256, "checksum")],
    ids=["missing", "cut short", "other bytes"],
)
def test_a_bad_download_is_not_kept(server, status, body, sha256, cause):
    server.status, server.body = status, body
    with pytest.raises(DataError, match=f"{cause}.*HSENT_MIRROR"):
        fetch(server.url, sha256=sha256)
    assert cached_files() == []
    server.status, server.body = 200, DATA
    assert fetch(server.url, sha256=sha256).read_bytes() == DATA


def test_a_server_that_is_down(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(DataError, match=r"set\.zip: Connection refused\. Try again"):
        fetch(server.url)


def test_a_damaged_copy_is_fetched_again(server):
    fetch(server.url, sha256=SHA256).write_bytes(b"damaged")
    assert fetch(server.url, sha256=SHA256).read_bytes() == DATA


def test_a_download_past_the_limit_is_refused(server, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_DOWNLOAD_BYTES", 1000)
    with pytest.raises(DataError, match="limit"):
        fetch(server.url)
    assert cached_files() == []


def test_an_unusable_cache_names_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "file"))
    with pytest.raises(DataError, match="HSENT_HOME"):
        cache_dir("downloads")
