"""`train`: a data source in, a scored model out."""

import hashlib
import logging
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.aspects.discovery import discover
from hetero_sentiment.aspects.opinions import Opinions
from hetero_sentiment.config import Config, resolve
from hetero_sentiment.data import ReadOptions, assign_splits, fingerprints, load_reviews
from hetero_sentiment.evaluation.held_out import remembered_splits
from hetero_sentiment.evaluation.metrics import evaluation
from hetero_sentiment.model import RatingModel
from hetero_sentiment.scale import Scale
from hetero_sentiment.storage import Record, check_destination
from hetero_sentiment.training.checkpoints import Checkpoints, Position, checkpoint_path
from hetero_sentiment.training.fitting import train_network, untrained
from hetero_sentiment.training.learner import Examples, calibrate
from hetero_sentiment.training.processes import processes
from hetero_sentiment.training.vector_cache import cached_vectors
from hsent_core.encoder import Encoder
from hsent_core.encoder.hardware import choose_device
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress, silent

_MIN_REVIEWS, _FEW_REVIEWS = 10, 500

log = logging.getLogger(__name__)


def train(
    data: pd.DataFrame | str | Path,
    *,
    preset: str | None = None,
    out: str | Path | None = None,
    without: Iterable[str] | None = None,
    aspects: bool | None = None,
    encoder: str | Path | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    split_by: str | None = None,
    config: str | Path | Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
    read: ReadOptions | None = None,
    progress: Progress = silent,
) -> RatingModel:
    """Train on the train split of `data`, choose and calibrate on dev, and score dev and test.

    `data` is a DataFrame, a file, a folder of splits, or "demo", "imdb", "yelp13" or "yelp14". The
    arguments are the flags of `hsent train`; one left as None comes from `config` (a TOML file or
    a mapping), or else from the preset. With `out`, the model is saved there, and checkpoints for
    `resume` are kept beside it meanwhile.
    """
    began, device = time.monotonic(), choose_device(device)
    settings = resolve(
        config,
        device=device,
        preset=preset,
        without=without if without is None or isinstance(without, str) else tuple(without),
        aspects=aspects,
        encoder=encoder and str(encoder),
        epochs=epochs,
        seed=seed,
        split_by=split_by,
    )
    if out is not None:
        check_destination(Path(out))
    elif resume:
        raise UsageError("Resuming needs the unfinished run's --out.")
    reviews = load_reviews(data, read or ReadOptions(), need_ids=settings.has("graph"), progress=progress)
    table = assign_splits(reviews.table, by=settings.split_by, seed=settings.seed)
    table = table.iloc[np.argsort(fingerprints(table), kind="stable")]  # The file's order plays no part.
    rows = {name: (table["split"] == name).to_numpy() for name in ("train", "dev", "test")}
    scale = _scale(table[rows["train"]], reviews.name)
    log.info(
        "%s%s: %s reviews",
        reviews.name,
        " (synthetic)" * reviews.synthetic,
        ", ".join(f"{chosen.sum():,} {name}" for name, chosen in rows.items()),
    )
    prints = fingerprints(table)
    if repeats := np.isin(prints[~rows["train"]], prints[rows["train"]]).sum():
        log.warning("%d dev or test reviews are also in train, which flatters the scores.", repeats)
    with processes(device) as team:
        path = None if out is None else checkpoint_path(Path(out))
        run = _digest(table[~rows["test"]], settings)
        checkpoints = Checkpoints(path, run=run, seconds=settings.checkpoint_seconds, writes=not team.rank)
        position, saved = checkpoints.load() if resume else (Position(), {})
        base = Encoder(settings.encoder, device=device) if settings.has("text") else None
        vectors = dict.fromkeys(rows)
        if base and not settings.fine_tune:
            every = cached_vectors(base, table["text"].tolist(), progress)
            vectors = {name: every[chosen] for name, chosen in rows.items()}
            del every
        parts = {name: table[chosen] for name, chosen in rows.items() if chosen.any()}
        vocabulary = opinions = None
        if base and settings.aspects:
            vocabulary = discover(parts["train"], base, progress)
            opinions = Opinions.fit(vocabulary, parts["train"], settings.seed, progress)
        predictor, known = untrained(parts["train"], vectors["train"], scale, base, settings, vocabulary)
        dev = replace(predictor.edges(parts["dev"], vectors["dev"]), rating=parts["dev"]["rating"].to_numpy())
        predictor = train_network(
            predictor,
            (Examples(known, vectors=vectors["train"]), Examples(dev, vectors=vectors["dev"])),
            (parts["train"]["text"].tolist(), parts["dev"]["text"].tolist()),
            (position, saved),
            checkpoints=checkpoints,
            processes=team,
            progress=progress,
        )
    results: dict[str, Any] = {"dev": None, "test": None}
    for name in [name for name in results if name in parts]:
        part = parts[name]
        encoded = (
            vectors[name] if not settings.fine_tune else predictor.vectors(part["text"].tolist(), progress)
        )
        logits = predictor.logits(part, encoded)
        if name == "dev":
            predictor = replace(predictor, calibration=calibrate(logits, dev.rating, scale, settings))
        results[name] = evaluation(predictor.calibration(logits), part, predictor.graph, scale)
    summary = {
        "data": Path(reviews.name).name,
        "synthetic": reviews.synthetic,
        "seconds": time.monotonic() - began,
    }
    record = Record(summary | results, position.history, remembered_splits(table), opinions)
    model = RatingModel(predictor, record)
    if out is not None and path and not team.rank:
        model.save(out)
        path.unlink(missing_ok=True)
    return model


def _scale(train: pd.DataFrame, name: str) -> Scale:
    if len(train) < _MIN_REVIEWS:
        raise DataError(
            f"{name} leaves {len(train)} reviews to train on. At least {_MIN_REVIEWS} are needed."
        )
    scale = Scale.of(train["rating"].to_numpy(float))
    if len(train) < _FEW_REVIEWS:
        log.warning("With only %d training reviews, expect a weak model and noisy scores.", len(train))
    return scale


def _digest(table: pd.DataFrame, config: Config) -> str:
    digest = hashlib.sha256(repr(replace(config, checkpoint_seconds=0)).encode())
    for column in (fingerprints(table), table["rating"], table["date"], table["split"] == "train"):
        digest.update(np.asarray(column).tobytes())
    return digest.hexdigest()
