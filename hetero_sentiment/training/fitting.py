"""Fitting every part of a predictor, in order: text scores, graph, network, encoder, calibration."""

import logging
import tempfile
import weakref
from dataclasses import replace
from functools import partial
from pathlib import Path
from shutil import rmtree

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.aspects.vocabulary import Vocabulary
from hetero_sentiment.config import Config
from hetero_sentiment.graph.edges import Edges
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.models.calibration import Calibration
from hetero_sentiment.models.predictor import Predictor, as_edges, build_network, training_windows
from hetero_sentiment.models.rated import RatedNetwork
from hetero_sentiment.models.text_scores import TextScorer
from hetero_sentiment.scale import Scale
from hetero_sentiment.training.checkpoints import Checkpoints, Position, Tensors
from hetero_sentiment.training.learner import Examples, Learner
from hetero_sentiment.training.loop import Stage, run_stage
from hetero_sentiment.training.processes import Processes
from hsent_core.encoder import Encoder, Vectors
from hsent_core.encoder.hardware import training_precision
from hsent_core.encoder.torch_backend import TorchEncoder
from hsent_core.progress import Progress

_MIN_STEPS_AN_EPOCH = 64  # A small data set gets small batches.

log = logging.getLogger(__name__)


def untrained(
    train: pd.DataFrame,
    vectors: Vectors | None,
    scale: Scale,
    encoder: Encoder | None,
    config: Config,
    vocabulary: Vocabulary | None = None,
) -> tuple[Predictor, Edges]:
    """A predictor with its text scores and graph but a random network, and the training reviews."""
    nothing = np.zeros((len(train), 0), np.float32)
    reviews = replace(as_edges(train, nothing, nothing, config), rating=train["rating"].to_numpy(float))
    scorer, scores, topic = TextScorer.fit(
        train["text"].tolist(),
        None if config.joint else vectors,
        scale.standard(reviews.rating),
        (reviews.names("user"), reviews.names("product")),
        use_ngrams=config.has("ngrams"),
        use_ids=config.has("graph"),
    )
    reviews = replace(reviews, scores=scores, topic=topic)
    if vocabulary:
        reviews = replace(reviews, aspects=vocabulary.matrix(train["text"].tolist()))
    kept = np.random.default_rng(config.seed).permutation(len(reviews))
    graph = ReviewGraph(reviews[np.sort(kept[: max(1, round(config.edge_share * len(reviews)))])])
    torch.manual_seed(config.seed)
    network = build_network(config, graph, scale, encoder)
    calibration = Calibration.none(scale)
    return Predictor(config, scale, encoder, scorer, graph, network, calibration, vocabulary), reviews


def train_network(
    predictor: Predictor,
    splits: tuple[Examples, Examples],
    texts: tuple[list[str], list[str]],
    start: tuple[Position, dict[str, Tensors]],
    *,
    checkpoints: Checkpoints,
    processes: Processes,
    progress: Progress,
) -> Predictor:
    """Run the stages on the train and dev `splits`, from `start`. The result has the final encoder."""
    config, encoder, (position, saved) = predictor.config, predictor.encoder, start
    stages = _stages(config, len(splits[0].reviews))
    names = [stage.name for stage in stages]
    learner_of = partial(
        Learner, graph=predictor.graph, scale=predictor.scale, config=config, processes=processes
    )
    run = partial(run_stage, config=config, scale=predictor.scale, progress=progress)
    if not saved and isinstance(predictor.network, RatedNetwork) and predictor.network.fallback:
        learner = learner_of(predictor.network.fallback, None, *(Examples(split.reviews) for split in splits))
        unsaved = Checkpoints(None, run="", seconds=0, writes=False)  # It takes seconds.
        run(replace(stages[0], name="text alone"), learner, Position(), {}, checkpoints=unsaved)
    tuned = None
    for stage in stages[names.index(position.stage) if saved else 0 :]:
        examples = [Examples(split.reviews) for split in splits] if stage.name == "graph" else list(splits)
        if stage.name == "joint" and encoder and config.fine_tune:
            tuned = _trainable(encoder, config)
            examples = [
                Examples(split.reviews, training_windows(encoder, text, config))
                for split, text in zip(splits, texts, strict=True)
            ]
        if stage.name != position.stage:
            position.stage, position.step, saved = stage.name, 0, {}
        run(stage, learner_of(predictor.network, tuned, *examples), position, saved, checkpoints=checkpoints)
    return replace(predictor, encoder=_frozen(tuned, encoder.device)) if tuned and encoder else predictor


def _stages(config: Config, reviews: int) -> list[Stage]:
    size = config.graph_batch_size
    if not config.paper:
        size = min(size, max(16, reviews // _MIN_STEPS_AN_EPOCH))
    if not config.joint:
        return [Stage("graph", config.epochs, size, config.graph_learning_rate)]
    joint = Stage("joint", config.epochs, config.batch_size, config.learning_rate)
    if not config.pretrain_epochs or not (config.has("graph") or config.has("ngrams")):
        return [joint]
    return [Stage("graph", config.pretrain_epochs, size, config.graph_learning_rate), joint]


def _trainable(encoder: Encoder, config: Config) -> TorchEncoder:
    tuned = TorchEncoder(encoder.checkpoint, training_precision(encoder.device), encoder.device)
    if not config.paper:  # Half of a small encoder's weights, of which a batch touches a few rows.
        tuned.transformer.get_input_embeddings().requires_grad_(False)
    return tuned


def _frozen(tuned: TorchEncoder, device: str) -> Encoder:
    """The tuned encoder as inference will run it. Its files last as long as it does."""
    folder = Path(tempfile.mkdtemp(prefix="hsent-encoder-"))
    tuned.save(folder)
    encoder = Encoder(folder, device=device)
    weakref.finalize(encoder, rmtree, folder, ignore_errors=True)
    return encoder
