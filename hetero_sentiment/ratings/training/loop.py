"""The training loop: steps, dev scores, early stopping and checkpoints."""

import logging
import math
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import torch

from hetero_sentiment.ratings.evaluation.metrics import scores
from hetero_sentiment.ratings.families.family import Stage
from hetero_sentiment.ratings.training.checkpoints import Checkpoints, Tensors
from hetero_sentiment.ratings.training.objective import Objective
from hetero_sentiment.ratings.training.soap import Soap
from hsent_core.errors import DataError
from hsent_core.progress import Progress

log = logging.getLogger(__name__)


def run_stage(stage: Stage, objective: Objective, state: Checkpoints, progress: Progress) -> None:
    """Train from `state.position`, which moves along, and leave the weights of the best epoch on dev."""
    family, modules, position = objective.model.family, objective.modules, state.position
    settings = family.settings
    kind: Any = Soap if stage.soap else partial(torch.optim.AdamW, fused=True)
    optimiser = kind(
        [{"params": part.parameters()} for part in modules.values()], weight_decay=stage.weight_decay
    )
    best = state.saved.get("best", {})
    if state.saved:
        modules.load_state_dict(state.saved["weights"])
        slots: dict[int, Tensors] = defaultdict(dict)
        for key, tensor in state.saved.get("optimiser", {}).items():
            slots[int(key.partition(".")[0])][key.partition(".")[2]] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": slots})

    def tensors() -> dict[str, Tensors]:
        saved = optimiser.state_dict()["state"]
        flat = {f"{number}.{slot}": tensor for number in saved for slot, tensor in saved[number].items()}
        return {"weights": modules.state_dict(), "best": best, "optimiser": flat}

    def best_epoch() -> int:
        marks = [-entry["dev"]["accuracy"] if stage.plain else entry["dev"]["nll"] for entry in epochs]
        return int(np.argmin(marks or [0]))

    size = len(objective.train.reviews)
    steps = math.ceil(size / stage.batch_size)
    total, label = steps * stage.epochs, f"Training ({stage.name})"
    epochs = [entry for entry in position.history if entry["stage"] == stage.name]
    while len(epochs) < stage.epochs and len(epochs) - best_epoch() <= settings.patience:
        batches = objective.batches(stage.batch_size, np.random.default_rng([settings.seed, 0, len(epochs)]))
        for rows in batches[position.step - len(epochs) * steps :]:
            progress(label, position.step, total)
            loss, log_loss = objective.loss(
                rows, stage, np.random.default_rng([settings.seed, 1, position.step])
            )
            rates = _rates(stage, settings.encoder_learning_rate, len(epochs), position.step / total)
            for group, rate in zip(optimiser.param_groups, rates, strict=False):
                group["lr"] = rate
            loss.backward()
            torch.nn.utils.clip_grad_norm_(modules.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            position.step += 1
            position.loss += sum(objective.team.gather(log_loss))
            if not math.isfinite(position.loss):
                raise DataError("Training diverged. Lower the learning rates with --config.")
            state.save_if_due(tensors)
        dev = scores(
            objective.dev_probabilities(), objective.dev.reviews.rating, objective.model.scale.ratings
        )
        entry = {"stage": stage.name, "epoch": len(epochs) + 1, "train_nll": position.loss / size, "dev": dev}
        log.info(
            "Epoch %d of %d (%s): dev accuracy %.1f%%, log loss %.3f",
            *(entry["epoch"], stage.epochs, stage.name, 100 * dev["accuracy"], dev["nll"]),
        )
        epochs.append(entry)
        position.history.append(entry)
        position.loss = 0.0
        if best_epoch() == len(epochs) - 1:
            best = {name: part.detach().cpu().clone() for name, part in modules.state_dict().items()}
    progress(label, total, total)
    modules.load_state_dict(best)


def _rates(stage: Stage, of_encoder: float, epoch: int, done: float) -> tuple[float, float]:
    """The network's and the encoder's learning rates, `done` of the way through."""
    share = 1 if stage.plain else min((done + 0.005) / 0.08, (1 - done) / 0.92, 1)
    is_frozen = stage.network_epochs is not None and epoch >= stage.network_epochs
    return 0.0 if is_frozen else share * stage.learning_rate, share * of_encoder
