"""The training loop: steps, dev scores, early stopping and checkpoints."""

import logging
import math
from dataclasses import dataclass

import numpy as np
import torch

from hetero_sentiment.config import Config
from hetero_sentiment.evaluation.metrics import scores
from hetero_sentiment.scale import Scale
from hetero_sentiment.training.checkpoints import Checkpoints, Position, Tensors
from hetero_sentiment.training.learner import Learner
from hsent_core.errors import DataError
from hsent_core.progress import Progress

_WARM_UP = 0.08

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    name: str
    epochs: int
    batch_size: int
    learning_rate: float


def run_stage(
    stage: Stage,
    learner: Learner,
    position: Position,
    saved: dict[str, Tensors],
    *,
    config: Config,
    scale: Scale,
    checkpoints: Checkpoints,
    progress: Progress,
) -> None:
    """Train from `position`, which moves along, and leave the weights of the best epoch on dev."""
    optimiser = _Optimiser(learner, stage, config)
    best = saved.get("best", {})
    if saved:
        learner.modules.load_state_dict(saved["weights"])
        optimiser.load(saved.get("optimiser", {}))

    def state() -> dict[str, Tensors]:
        return {"weights": learner.modules.state_dict(), "best": best, "optimiser": optimiser.state()}

    steps = math.ceil(len(learner) / stage.batch_size)
    total, label = steps * stage.epochs, f"Training ({stage.name})"
    epochs = [entry for entry in position.history if entry["stage"] == stage.name]
    while len(epochs) < stage.epochs and len(epochs) - _best(epochs, config) <= config.patience:
        batches = learner.batches(stage.batch_size, np.random.default_rng([config.seed, 0, len(epochs)]))
        for rows in batches[position.step - len(epochs) * steps :]:
            progress(label, position.step, total)
            loss, log_loss = learner.loss(rows, np.random.default_rng([config.seed, 1, position.step]))
            optimiser.step(loss, done=position.step / total, first_epoch=not epochs)
            position.step += 1
            position.loss += sum(learner.processes.gather(log_loss))
            if not math.isfinite(position.loss):
                raise DataError("Training diverged. Lower the learning rates with --config.")
            checkpoints.save_if_due(position, state)
        entry = {"stage": stage.name, "epoch": len(epochs) + 1, "train_nll": position.loss / len(learner)}
        entry["dev"] = dev = scores(*learner.dev_probabilities(), scale.ratings)
        log.info(
            "Epoch %d of %d (%s): dev accuracy %.1f%%, log loss %.3f",
            *(entry["epoch"], stage.epochs, stage.name, 100 * dev["accuracy"], dev["nll"]),
        )
        epochs.append(entry)
        position.history.append(entry)
        position.loss = 0.0
        if _best(epochs, config) == len(epochs) - 1:
            best = {name: part.detach().cpu().clone() for name, part in learner.modules.state_dict().items()}
    progress(label, total, total)
    learner.modules.load_state_dict(best)


def _best(epochs: list[dict], config: Config) -> int:
    """The paper chooses by accuracy. Log loss is far less noisy."""
    marks = [-entry["dev"]["accuracy"] if config.paper else entry["dev"]["nll"] for entry in epochs]
    return int(np.argmin(marks)) if marks else 0


class _Optimiser:
    """AdamW, with a linear warm-up and decay except in the paper's preset, whose rate is constant."""

    def __init__(self, learner: Learner, stage: Stage, config: Config) -> None:
        self._paper, self._tunes = config.paper, bool(learner.encoder)
        self._parameters = [part for part in learner.modules.parameters() if part.requires_grad]
        groups = [{"params": list(learner.network.parameters()), "peak": stage.learning_rate}]
        if learner.encoder:
            trained = [part for part in learner.encoder.parameters() if part.requires_grad]
            groups.append({"params": trained, "peak": config.encoder_learning_rate})
        self._adam = torch.optim.AdamW(groups, weight_decay=0.01 if config.paper else 0.05, fused=True)
        self._scaler = torch.GradScaler(enabled=bool(learner.encoder and learner.encoder.needs_loss_scaling))

    def step(self, loss: torch.Tensor, *, done: float, first_epoch: bool) -> None:
        share = 1 if self._paper else min((done + 0.005) / _WARM_UP, (1 - done) / (1 - _WARM_UP), 1)
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * share
        if self._tunes and not first_epoch and not self._paper:
            # From here on the encoder has seen every text, and the head would learn to trust it too much.
            self._adam.param_groups[0]["lr"] = 0.0
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._adam)
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()

    def state(self) -> Tensors:
        slots = self._adam.state_dict()["state"]
        return {f"{index}.{name}": part for index, parts in slots.items() for name, part in parts.items()}

    def load(self, tensors: Tensors) -> None:
        slots: dict[int, Tensors] = {}
        for key, part in tensors.items():
            index, name = key.split(".")
            slots.setdefault(int(index), {})[name] = part
        self._adam.load_state_dict(self._adam.state_dict() | {"state": slots})
