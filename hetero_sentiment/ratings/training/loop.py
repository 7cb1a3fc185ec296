"""The training loop: steps, dev scores, early stopping and checkpoints."""

import logging
import math

import numpy as np

from hetero_sentiment.ratings.evaluation.metrics import scores
from hetero_sentiment.ratings.families.family import Stage
from hetero_sentiment.ratings.training.checkpoints import Checkpoints, Tensors
from hetero_sentiment.ratings.training.objective import Objective
from hetero_sentiment.ratings.training.optimisers import AdamW, RotatedAdamW
from hsent_core.errors import DataError
from hsent_core.progress import Progress

log = logging.getLogger(__name__)


def run_stage(stage: Stage, objective: Objective, state: Checkpoints, progress: Progress) -> None:
    """Train from `state.position`, which moves along, and leave the weights of the best epoch on dev."""
    family, modules, position = objective.model.family, objective.modules, state.position
    config = family.config
    optimiser = (RotatedAdamW if stage.rotated else AdamW)(modules, family.weight_decay)
    best = state.saved.get("best", {})
    if state.saved:
        modules.load_state_dict(state.saved["weights"])
        optimiser.state = state.saved.get("optimiser", {})

    def tensors() -> dict[str, Tensors]:
        return {"weights": modules.state_dict(), "best": best, "optimiser": optimiser.state}

    def best_epoch() -> int:
        marks = [entry["dev"][family.choose_by] for entry in epochs] or [0]
        return int(np.argmax(marks) if family.choose_by == "accuracy" else np.argmin(marks))

    size = len(objective.train.reviews)
    steps = math.ceil(size / stage.batch_size)
    total, label = steps * stage.epochs, f"Training ({stage.name})"
    epochs = [entry for entry in position.history if entry["stage"] == stage.name]
    while len(epochs) < stage.epochs and len(epochs) - best_epoch() <= config.patience:
        batches = objective.batches(stage.batch_size, np.random.default_rng([config.seed, 0, len(epochs)]))
        for rows in batches[position.step - len(epochs) * steps :]:
            progress(label, position.step, total)
            loss, log_loss = objective.loss(rows, np.random.default_rng([config.seed, 1, position.step]))
            optimiser.step(loss, family.rates(stage, len(epochs), position.step / total))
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
