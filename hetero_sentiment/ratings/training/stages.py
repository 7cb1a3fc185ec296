"""Running a family's stages in order, from the start or from a checkpoint."""

import tempfile
import weakref
from dataclasses import replace
from pathlib import Path
from shutil import rmtree

from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.training.checkpoints import Checkpoints
from hetero_sentiment.ratings.training.loop import run_stage
from hetero_sentiment.ratings.training.objective import Examples, Objective
from hetero_sentiment.ratings.training.processes import Processes
from hsent_core.encoder import Encoder
from hsent_core.encoder.hardware import training_precision
from hsent_core.encoder.torch_backend import TorchEncoder
from hsent_core.progress import Progress


def run_stages(
    model: Predictor, train: Examples, dev: Examples, state: Checkpoints, team: Processes, progress: Progress
) -> Predictor:
    """Train `model.network` in place. The result also has the encoder as fine-tuning left it."""
    family, position, tuned = model.family, state.position, None
    stages = family.stages(len(train.reviews))
    for stage in stages[[stage.name for stage in stages].index(position.stage) if state.saved else 0 :]:
        splits = (train, dev) if stage.reads_encoder else (Examples(train.reviews), Examples(dev.reviews))
        if stage.submodule:
            part = model.network.get_submodule(stage.submodule)
            head = replace(model, family=family.changed(**stage.changes), network=part)
            run_stage(stage, Objective(head, None, *splits, team), Checkpoints(), progress)
            continue
        if stage.reads_encoder and family.settings.fine_tune and model.encoder and not tuned:
            device = model.encoder.device
            tuned = TorchEncoder(model.encoder.checkpoint, training_precision(device), device)
            if device == "cuda":
                model.encoder.check(tuned.token_vectors)
            # Word embeddings are half of a small encoder's weights, and a batch touches a few rows.
            tuned.transformer.get_input_embeddings().requires_grad_(stage.plain)
        if stage.name != position.stage:
            position.stage, position.step, state.saved = stage.name, 0, {}
        run_stage(stage, Objective(model, tuned, *splits, team), state, progress)
    return replace(model, encoder=_frozen(tuned, device)) if tuned else model


def _frozen(tuned: TorchEncoder, device: str) -> Encoder:
    """The tuned encoder as inference will run it. Its files last as long as it does."""
    folder = Path(tempfile.mkdtemp(prefix="hsent-encoder-"))
    tuned.save(folder)
    encoder = Encoder(folder, device=device)
    weakref.finalize(encoder, rmtree, folder, ignore_errors=True)
    return encoder
