"""The state of an unfinished run, in one file that is replaced whole."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from hsent_core.atomic import atomic
from hsent_core.errors import DataError, UsageError, first_line
from hsent_core.locks import Claimed, claimed

Tensors = dict[str, Tensor]

log = logging.getLogger(__name__)


@dataclass
class Position:
    """How far a run has come. Each step seeds its own randomness, so no generator's state is needed."""

    stage: str = ""
    step: int = 0  # Done in this stage.
    loss: float = 0.0  # Summed over this epoch's steps.
    history: list[dict] = field(default_factory=list)


def checkpoint_path(folder: Path) -> Path:
    """Beside the model folder, which an unfinished run never touches."""
    folder = folder.resolve()
    return folder.with_name(f"{folder.name}.checkpoint")


@contextmanager
def run_folder(runs: Path, data: str, *, resume: bool, claim: bool = True) -> Iterator[Path]:
    """Claim a new numbered folder for a run on `data`; with `resume`, that of the last unfinished one."""
    stem = re.sub(r"\W+", "-", Path(data).name.partition(".")[0]).strip("-") or "reviews"
    unfinished = list(runs.glob(f"{stem}-[0-9]*.checkpoint"))
    if resume and unfinished:
        yield max(unfinished, key=lambda path: path.stat().st_mtime).with_suffix("")
        return
    for folder in (runs / f"{stem}-{number}" for number in count(1)):
        with ExitStack() as stack:
            try:
                stack.enter_context(claimed(folder) if claim else nullcontext())
            except Claimed:
                continue
            if not folder.exists() and not checkpoint_path(folder).exists():
                yield folder
                return


class Checkpoints:
    """A run's `position`, the tensors `saved` with it if it was resumed, and writing both now and then."""

    def __init__(self, path: Path | None = None, run: str = "", seconds: float = 0) -> None:
        """`run` is a digest of the data and the settings. Without a `path`, nothing is written."""
        self.position = Position()
        self.saved: dict[str, Tensors] = {}
        self._path, self._run, self._seconds, self._last = path, run, seconds, time.monotonic()

    def load(self, path: Path) -> None:
        if not path.exists():
            log.info("There is no checkpoint, so training starts from the beginning")
            return
        try:
            with safe_open(path, "pt") as file:
                run, position = file.metadata()["run"], Position(**json.loads(file.metadata()["position"]))
                for key in file.keys():  # noqa: SIM118
                    group, name = key.split("/", 1)
                    self.saved.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise DataError(f"{path} is damaged ({first_line(error)}). Train without --resume.") from error
        if run != self._run:
            raise UsageError(f"{path} is of other data or settings. Repeat them, or drop --resume.")
        log.info("Resuming the %s stage after step %d", position.stage, position.step)
        self.position = position

    def save_if_due(self, state: Callable[[], dict[str, Tensors]]) -> None:
        if not self._path or time.monotonic() - self._last < self._seconds:
            return
        tensors = {
            f"{group}/{name}": part for group, parts in state().items() for name, part in parts.items()
        }
        with atomic(self._path) as partial:
            try:
                save_file(tensors, partial, {"run": self._run, "position": json.dumps(asdict(self.position))})
            except SafetensorError as error:  # How it reports a full disk.
                raise OSError(first_line(error)) from error
        self._last = time.monotonic()
