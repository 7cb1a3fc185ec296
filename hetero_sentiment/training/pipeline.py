"""Reviews in, a trained model out: split, text features, graph, stages, calibration and scores."""

import hashlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.aspects.opinions import Opinions
from hetero_sentiment.aspects.tagged import TaggedOpinions
from hetero_sentiment.config import REVIEW_ENCODER, Config
from hetero_sentiment.data import Reviews, assign_splits, fingerprints
from hetero_sentiment.data.identity import identities, superseded
from hetero_sentiment.data.scale import Floats, Scale
from hetero_sentiment.evaluation.held_out import SPLITS
from hetero_sentiment.evaluation.metrics import evaluation
from hetero_sentiment.families.family import Family
from hetero_sentiment.features.text_scores import TextScorer
from hetero_sentiment.features.vector_cache import cached_vectors
from hetero_sentiment.graph.edges import SIDES, Edges, node_ids
from hetero_sentiment.graph.heterograph import ReviewGraph, locate
from hetero_sentiment.inference.calibration import Calibration
from hetero_sentiment.inference.predictor import Predictor, unscored_edges
from hetero_sentiment.inference.record import Record
from hetero_sentiment.opinions.folder import TaggerFolder
from hetero_sentiment.training.checkpoints import Checkpoints
from hetero_sentiment.training.objective import Examples, calibrate
from hetero_sentiment.training.processes import Processes
from hetero_sentiment.training.stages import run_stages
from hsent_core.encoder import Encoder, Vectors
from hsent_core.errors import DataError
from hsent_core.progress import Progress

_MIN_REVIEWS, _FEW_REVIEWS = 10, 500

log = logging.getLogger(__name__)


def train_model(
    reviews: Reviews,
    family: Family,
    *,
    checkpoint: Path | None,
    resume: bool,
    device: str,
    team: Processes,
    progress: Progress,
) -> tuple[Predictor, Record]:
    """Learn from the train split, choose epochs and calibrate on dev, and score dev and test."""
    config = family.config
    table, splits = _split(reviews, config)
    rows = {name: (table["split"] == name).to_numpy() for name in SPLITS}
    parts = {name: table[chosen] for name, chosen in rows.items() if chosen.any()}
    scale = Scale.of(parts["train"]["rating"].to_numpy(float))
    run = _digest(table[~rows["test"]], config)
    state = Checkpoints(None if team.rank else checkpoint, run, config.checkpoint_seconds)
    if resume and checkpoint:
        state.load(checkpoint)
    encoder = _encoder(config.encoder, device) if family.has("text") else None
    vectors = dict.fromkeys(rows)
    if encoder and not config.fine_tune:
        every = cached_vectors(encoder, table["text"].tolist(), progress)
        vectors = {name: every[chosen] for name, chosen in rows.items()}
        del every
    opinions = TaggedOpinions.fit(parts["train"], device, progress) if config.aspects else None
    model, train = _untrained(parts["train"], vectors["train"], family, scale, encoder, opinions)

    def examples(name: str, edges: Edges) -> Examples:
        windows = model.windows(parts[name]["text"].tolist()) if encoder and config.fine_tune else None
        return Examples(edges, windows, vectors[name])

    dev = model.edges(parts["dev"], vectors["dev"])
    model = run_stages(model, examples("train", train), examples("dev", dev), state, team, progress)
    results: dict[str, Any] = {"dev": None, "test": None}
    for name in [name for name in results if name in parts]:
        part = parts[name]
        logits = _logits(model, part, vectors[name], progress)
        if name == "dev":
            model = replace(model, calibration=calibrate(model, logits, dev.rating))
        results[name] = evaluation(model.calibration(logits), part, model.graph, scale)
    summary = {"data": Path(reviews.name).name, "synthetic": reviews.synthetic, **results}
    return model, Record(summary, state.position.history, splits, reviews.conventions, opinions)


def _logits(model: Predictor, table: pd.DataFrame, frozen: Vectors | None, progress: Progress) -> Floats:
    """From the cached `frozen` vectors, or else from the encoder as training left it."""
    if frozen is not None:
        return model.logits(model.edges(table, frozen), frozen)

    def encode(rows: slice) -> Vectors | None:
        vectors = model.vectors(table["text"].iloc[rows].tolist())
        progress("Predicting", min(rows.stop, len(table)), len(table))
        return vectors

    return model.logits_in_pieces(model.edges(table, None), encode)


def _encoder(name: str, device: str) -> Encoder:
    return Encoder(TaggerFolder.open().encoder() if name == REVIEW_ENCODER else name, device=device)


def _split(reviews: Reviews, config: Config) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The table with its `split`, in an order that the file's has no part in; each split's fingerprints."""
    table = reviews.table
    if (repeated := superseded(identities(table))).any():
        log.warning("%d rows are repeated or corrected by a later row, and are left out.", repeated.sum())
    table = assign_splits(table[~repeated], by=config.split_by, seed=config.seed)
    prints = fingerprints(table)
    splits = {name: prints[(table["split"] == name).to_numpy()] for name in SPLITS}
    if (count := len(splits["train"])) < _MIN_REVIEWS:
        raise DataError(
            f"{reviews.name} leaves {count} reviews to train on. At least {_MIN_REVIEWS} are needed."
        )
    if count < _FEW_REVIEWS:
        log.warning("With only %d training reviews, expect a weak model and noisy scores.", count)
    sizes = ", ".join(f"{len(found):,} {name}" for name, found in splits.items())
    log.info("%s%s: %s reviews", reviews.name, " (synthetic)" * reviews.synthetic, sizes)
    if repeats := sum(np.isin(splits[name], splits["train"]).sum() for name in SPLITS[1:]):
        log.warning("%d dev or test reviews are also in train, which flatters the scores.", repeats)
    return table.iloc[np.lexsort((table["rating"], table["date"], prints))], {
        name: np.unique(splits[name]) for name in SPLITS
    }


def _untrained(
    train: pd.DataFrame,
    vectors: Vectors | None,
    family: Family,
    scale: Scale,
    encoder: Encoder | None,
    opinions: Opinions | None,
) -> tuple[Predictor, Edges]:
    """A model with its text scores and graph but a random network, and the training reviews as edges."""
    config, prints = family.config, fingerprints(train)
    ids = {side: node_ids(train[side], prints)[1].sort_values() for side in SIDES}
    vocabulary = opinions.vocabulary if opinions else None
    reviews = unscored_edges(train, ids, vocabulary)
    scorer, scores, topic = TextScorer.fit(
        train["text"].tolist(),
        None if family.reads_encoder else vectors,
        scale.standard(reviews.rating),
        (reviews.user, reviews.product),
        use_ngrams=family.has("ngrams"),
        use_ids=family.has("graph"),
    )
    reviews = replace(reviews, scores=scores, topic=topic)
    kept = np.random.default_rng(config.seed).permutation(len(reviews))
    # The graph has the tagger's mentions. A review being predicted, in training too, has only those it names.
    edges = replace(reviews, **opinions.edge_data(prints)) if opinions else reviews
    graph = ReviewGraph.build(edges[np.sort(kept[: max(1, round(config.edge_share * len(reviews)))])], ids)
    torch.manual_seed(config.seed)
    network = family.network(graph, scale, encoder.dimension if encoder and family.reads_encoder else 0)
    model = Predictor(family, scale, encoder, scorer, graph, network, Calibration.none(scale), vocabulary)
    return model, reviews.at(locate(graph.ids, train, prints))


def _digest(table: pd.DataFrame, config: Config) -> str:
    """Names the data and the settings, so that a checkpoint resumes only its own run."""
    digest = hashlib.sha256(repr(replace(config, checkpoint_seconds=0)).encode())
    for column in (fingerprints(table), table["rating"], table["date"], table["split"] == "train"):
        digest.update(np.asarray(column).tobytes())
    return digest.hexdigest()
