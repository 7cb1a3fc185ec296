import itertools
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.parse
import urllib.request
import uuid

import pytest

from hsent_core import workers as cluster
from hsent_core.errors import DataError, UsageError
from hsent_core.workers import map_on_ray


@pytest.fixture(scope="module")
def ray():
    """One private cluster for all the tests, since it takes seconds to start."""
    pytest.importorskip("ray")
    with cluster.connected(None) as ray:
        yield ray


def test_the_private_cluster_is_on_loopback():
    """In a process of its own, since Ray reads that setting on import."""
    script = """from hsent_core.workers import connected
with connected(None) as ray: print([node["NodeManagerAddress"] for node in ray.nodes()])"""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    assert "['127.0.0.1']" in subprocess.check_output([sys.executable, "-c", script], env=plain, text=True)


def test_the_private_clusters_http_leads_nowhere(ray):
    (proxies,) = map_on_ray(lambda: lambda _: urllib.request.getproxies(), [1])
    proxy = urllib.parse.urlsplit(proxies["http"])
    assert proxy.hostname == "127.0.0.1" and proxies["no"] == "localhost,127.0.0.1"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((proxy.hostname, proxy.port))
    assert urllib.request.getproxies().get("http") != proxies["http"]


def test_results_keep_their_order_and_each_process_loads_once(ray, monkeypatch):
    monkeypatch.setattr(cluster, "_BATCHES_PER_CPU", 3)

    def make_worker():
        load = uuid.uuid4().hex
        return lambda n: (time.sleep(0.2 * (n % 6 == 0)), n * n, os.getpid(), load)

    _, squares, processes, loads = zip(*map_on_ray(make_worker, range(15)), strict=True)
    assert squares == tuple(n * n for n in range(15))
    assert len(set(loads)) == len(set(processes))
    assert os.getpid() not in processes


def test_input_is_read_a_window_at_a_time(ray):
    endless = itertools.count()
    results = map_on_ray(lambda: str, endless)
    assert [next(results), next(results)] == ["0", "1"]
    results.close()
    assert next(endless) == cluster._BATCHES_PER_CPU * ray.cluster_resources()["CPU"]


def test_a_killed_worker_loses_and_repeats_no_row(ray, tmp_path, capsys):
    def work(rows):
        if 12 in rows and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return rows

    batches = [list(range(start, start + 3)) for start in range(0, 30, 3)]
    assert list(map_on_ray(lambda: work, batches)) == batches
    assert (tmp_path / "killed").exists()
    assert capsys.readouterr().out == ""


def test_our_errors_arrive_as_they_were_raised(ray):
    def make_worker():
        raise DataError("model/ is damaged.")

    with pytest.raises(DataError, match=r"^model/ is damaged\.$"):
        list(map_on_ray(make_worker, [1]))


def test_a_dead_address_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("ray"), "is_initialized", lambda: False)
    monkeypatch.setattr("ray.shutdown", lambda: None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DataError, match=r"refused.*--ray-address"):
            list(map_on_ray(lambda: str, [1], address=f"127.0.0.1:{closed.getsockname()[1]}"))


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(UsageError, match=r'pip install "\.\[ray\]"'):
        list(map_on_ray(lambda: str, [1]))


def test_workers_see_no_gpu(ray):
    assert list(map_on_ray(lambda: lambda _: os.environ.get("CUDA_VISIBLE_DEVICES"), [1])) == [""]


def test_a_batch_that_always_kills_its_worker_ends_the_run(ray):
    with pytest.raises(DataError, match="killed its worker 3 times"):
        list(map_on_ray(lambda: lambda _: os.kill(os.getpid(), signal.SIGKILL), [1]))
