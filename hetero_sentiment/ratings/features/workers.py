"""Who does the work on text while a model is trained: this process, or the workers of a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from hsent_core import workers as cluster

Batch = TypeVar("Batch")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    on_ray: bool = False

    def map(self, work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        """`work(batch)` for each batch, lazily and in order."""
        return self.map_made(lambda: work, batches)

    def map_made(
        self, make: Callable[[], Callable[[Batch], Result]], batches: Iterable[Batch], *, gpu: bool = False
    ) -> Iterator[Result]:
        """As `map`, with a function that each process makes once, if there is any batch."""
        remaining = iter(batches)
        if first := list(islice(remaining, 1)):
            run = partial(cluster.map_on_ray, make, gpu=gpu) if self.on_ray else partial(map, make())
            yield from run(chain(first, remaining))


ALONE = Workers()


@contextmanager
def workers(ray: bool, address: str | None) -> Iterator[Workers]:
    """With Ray, one connection lasts for all the steps."""
    if not (ray or address):
        yield ALONE
        return
    with cluster.connected(address):
        yield Workers(on_ray=True)
