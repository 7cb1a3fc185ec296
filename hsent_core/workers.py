"""Running one function over a stream of batches: in this process, or with Ray Data on a cluster."""

import logging
import os
import pickle
import socket
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from types import ModuleType
from typing import Any, TypeVar
from urllib.parse import urlsplit

from hsent_core.errors import DataError, HsentError, UsageError, first_line

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_BATCHES_PER_CPU = 8
_RETRIES = 2
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # Despite its name, it holds on every system.

log = logging.getLogger(__name__)

_workers: dict[str, Callable[[Any], Any]] = {}
"""In a worker process: the function of the current run, kept from one window to the next."""


@dataclass(frozen=True)
class Workers:
    """Who does the work: this process, or with `ray` a private cluster, or the cluster at `address`."""

    ray: bool = False
    address: str | None = None

    @property
    def on_ray(self) -> bool:
        return self.ray or bool(self.address)

    def connected(self) -> AbstractContextManager[object]:
        """Within this, all calls share one connection."""
        return connected(self.address) if self.on_ray else nullcontext()

    def map(self, work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        """`work(batch)` for each batch, lazily and in order."""
        return self.map_made(lambda: work, batches)

    def map_made(
        self, make: Callable[[], Callable[[Batch], Result]], batches: Iterable[Batch], *, gpu: bool = False
    ) -> Iterator[Result]:
        """As `map`, with a function that each process makes once, if there is any batch."""
        remaining = iter(batches)
        if first := list(islice(remaining, 1)):
            every = chain(first, remaining)
            yield from (
                map_on_ray(make, every, address=self.address, gpu=gpu) if self.on_ray else map(make(), every)
            )


ALONE = Workers()


def map_on_ray(
    make_worker: Callable[[], Callable[[Batch], Result]],
    batches: Iterable[Batch],
    *,
    address: str | None = None,
    gpu: bool = False,
) -> Iterator[Result]:
    """Yield `make_worker()(batch)` for each batch, in order, calling `make_worker` once a process.

    Without `address`, this uses the cluster that the program is connected to, or starts a private one.
    The batch of a worker that dies is run again, so the function must have no side effects. With
    `gpu` each worker has a GPU to itself, and without it none can see one.
    """
    with connected(address) as ray:
        run = partial(_run, uuid.uuid4().hex, make_worker, gpu)
        if gpu and not ray.cluster_resources().get("GPU"):
            raise UsageError("Ray's cluster has no GPU. Pass --device cpu.")
        pending = iter(batches)
        # Ray Data cannot pull from an iterator in the driver, so it gets one window at a time.
        # Tasks rather than actors, because a pool of actors, with its models, ends with its window.
        while window := list(islice(pending, _BATCHES_PER_CPU * int(ray.cluster_resources().get("CPU", 1)))):
            rows = [{"batch": ray.cloudpickle.dumps(batch)} for batch in window]
            dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
            _configure(dataset.context)
            try:
                with redirect_stdout(sys.stderr):  # Ray would print its notices among our results.
                    done = dataset.map(run, num_gpus=int(gpu), max_retries=_RETRIES).take_all()
            except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError) as error:
                raise DataError(
                    f"One batch killed its worker {_RETRIES + 1} times, perhaps for lack of memory. "
                    "Run without --ray to find the cause."
                ) from error
            for row in done:
                result = pickle.loads(row["result"])
                if isinstance(result, HsentError):
                    raise result
                yield result


def _run(
    run_id: str, make_worker: Callable[[], Callable[[Any], Any]], gpu: bool, row: dict[str, bytes]
) -> dict[str, bytes]:
    from ray import cloudpickle

    if not gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    try:
        if run_id not in _workers:
            _workers.clear()
            _workers[run_id] = make_worker()
        result = _workers[run_id](pickle.loads(row["batch"]))
    except HsentError as error:  # As a value, or Ray would bury its one line in a traceback.
        result = error
    return {"result": cloudpickle.dumps(result)}


def _configure(context: Any) -> None:
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_min_block_size = 0  # Or small batches are bundled into one task.
    context.issue_detectors_config.detectors = []  # They ask the API server, which is not running.


@contextmanager
def connected(address: str | None) -> Iterator[ModuleType]:
    """Ray, connected. Calls of `map_on_ray` inside this block share the connection."""
    from unittest.mock import patch

    if not find_spec("ray"):
        raise UsageError('--ray needs Ray. In the project\'s folder, run: pip install ".[ray]"')
    with ExitStack() as stack:
        settings = {} if address else stack.enter_context(_private_settings())
        # Ray reads some settings on import, and its processes inherit the rest when they start.
        with patch.dict(os.environ, settings, RAY_USAGE_STATS_ENABLED="0"):
            import ray.data

            if not ray.is_initialized():
                stack.callback(ray.shutdown)
                quiet = {"include_dashboard": False, "log_to_driver": False, "logging_level": logging.ERROR}
                try:
                    _check_reachable(address)
                    ray.init(address or "local", **quiet)
                except (OSError, ValueError) as error:
                    place = f"{address or 'this machine'} ({first_line(error)})"
                    raise DataError(f"Cannot reach Ray at {place}. Check --ray-address.") from error
                if not address and (host := ray.util.get_node_ip_address()) not in ("127.0.0.1", "::1"):
                    advice = "To keep it on loopback, set %s=0 before the program imports Ray."
                    log.warning(f"Ray listens at %s. {advice}", host, *_LOOPBACK_ONLY)
                logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        yield ray


def _check_reachable(address: str | None) -> None:
    """Ray itself tries a dead address for minutes."""
    parts = urlsplit(f"//{(address or '').removeprefix('ray://')}")
    if parts.hostname and parts.port:
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()


@contextmanager
def _private_settings() -> Iterator[dict[str, str]]:
    """The environment of a cluster that listens on loopback only and contacts nobody.

    Even with usage statistics off, Ray asks cloud metadata addresses where it is running, so plain
    HTTP gets a proxy that refuses to connect.
    """
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {
            **_LOOPBACK_ONLY,
            **dict.fromkeys(["http_proxy", "HTTP_PROXY"], f"http://127.0.0.1:{closed.getsockname()[1]}"),
            **dict.fromkeys(["no_proxy", "NO_PROXY"], "localhost,127.0.0.1"),
        }
