"""The rating models that the benchmarks compare, each run once and kept."""

import argparse
import hashlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.rating_ridge import ridge_probabilities
from benchmarks.results import code_version
from hetero_sentiment import train
from hetero_sentiment.ratings.evaluation.metrics import scores
from hetero_sentiment.ratings.features.vector_cache import cached_vectors
from hetero_sentiment.reviews.scale import Floats, Scale
from hetero_sentiment.reviews.splits import assign_splits, fingerprints
from hetero_sentiment.reviews.table import load_reviews
from hsent_cli.common import progress_bars
from hsent_core.atomic import atomic
from hsent_core.encoder import DEFAULT_ENCODER
from hsent_core.progress import silent

# GNNLM's own settings suit RoBERTa on a GPU. benchmarks/ratings.md says how these were chosen for MiniLM.
_PAPER = {"preset": "paper", "encoder": DEFAULT_ENCODER, "width": 64, "graph_learning_rate": 3e-3}
_PAPER |= {"patience": 15}
_FROZEN_PAPER = _PAPER | {"fine_tune": False, "learning_rate": 1e-2, "batch_size": 256}
_FAST = {"preset": "fast", "encoder": DEFAULT_ENCODER}  # The rivals' encoder, without our adapter.

MODELS: dict[str, dict[str, Any]] = {
    "majority": {},
    "ridge": {},
    "paper-graph": _PAPER | {"without": ["text"]},
    "paper-frozen-text": _FROZEN_PAPER | {"without": ["graph"]},
    "paper-frozen": _FROZEN_PAPER,
    "gnnlm": {"preset": "gnnlm"},
    "gnnlm-text": {"preset": "gnnlm", "without": ["graph"]},
    "gnnlm-graph": {"preset": "gnnlm", "without": ["text"]},
    "gnnlm-frozen": {"preset": "gnnlm", "fine_tune": False, "batch_size": 128},
    "ma-bert": {"preset": "ma-bert"},
    "iupc": {"family": "examples.iupc:Iupc"},
    "chim": {"family": "examples.chim:Chim"},
    "paper": {"preset": "paper"},
    "fast-no-graph": _FAST | {"without": ["graph"]},
    "fast-averages": _FAST | {"fanout": 0},
    "fast-no-dates": _FAST | {"without": ["dates"]},
    "fast": _FAST,
    "fast-review": {"preset": "fast"},
    "best": _FAST | {"preset": "best"},
}
BASELINES = ("majority", "ridge")
FINE_TUNED = ("gnnlm", "gnnlm-text", "ma-bert", "iupc", "chim", "paper", "best")


@dataclass(frozen=True)
class Run:
    """One model's answers on the test split."""

    probabilities: Floats
    ratings: Floats  # Of each column of `probabilities`.
    truth: Floats
    dev_nll: float

    def scores(self, rows: Any = slice(None)) -> dict[str, Any]:
        return scores(self.probabilities[rows], self.truth[rows], self.ratings)


def parser(description: str | None, models: list[str]) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--data", required=True, help="anything that hsent train takes")
    found.add_argument("--models", nargs="+", choices=MODELS, default=models, metavar="MODEL")
    found.add_argument(
        "--out", type=Path, default=Path("runs/benchmarks"), help="delete it to measure afresh"
    )
    return found


def data_name(data: str) -> str:
    return Path(data).name.partition(".")[0]


def split_reviews(data: str, by: str | None = None) -> pd.DataFrame:
    """The reviews with their own split, or else with a new one `by` date, user or product."""
    table = load_reviews(data).table
    return assign_splits(table.assign(split=""), by=by) if by else assign_splits(table)


def run(
    model: str, table: pd.DataFrame, out: Path, attributes: dict[str, Any] | None = None, **changes: Any
) -> Run:
    """Train `model` on `table`, unless `out` has that very run. `changes` are settings of its config.

    `attributes` are arguments of `train`, such as `products`.
    """
    config = {"seed": 0, "edge_share": 1.0} | MODELS[model] | changes
    digest = hashlib.sha256(
        json.dumps(
            [config, attributes, code_version("hetero_sentiment", "hsent_core")], sort_keys=True
        ).encode()
    )
    for column in (fingerprints(table), table["rating"], table["date"], table["split"].map(len)):
        digest.update(np.asarray(column).tobytes())
    path = out / "kept" / f"{model}-{digest.hexdigest()[:12]}.npz"
    if not path.exists():
        print(f"Training {model} {changes or ''}", file=sys.stderr)
        probabilities, ratings, dev_nll = _test_probabilities(
            model, table, config, attributes or {}, path.with_suffix("")
        )
        with atomic(path) as partial:
            np.savez(partial, probabilities=probabilities, ratings=ratings, dev_nll=dev_nll)
    with np.load(path) as kept:
        truth = table.query("split == 'test'")["rating"].to_numpy(float)
        return Run(kept["probabilities"], kept["ratings"], truth, float(kept["dev_nll"]))


def _test_probabilities(
    model: str, table: pd.DataFrame, config: dict[str, Any], attributes: dict[str, Any], folder: Path
) -> tuple[Floats, Floats, float]:
    test = table.query("split == 'test'")
    scale = Scale.of(table.query("split == 'train'")["rating"].to_numpy(float))
    if model == "majority":
        return np.tile(scale.shares, (len(test), 1)), scale.ratings, np.nan
    if model == "ridge":
        return ridge_probabilities(table, scale, edge_share=config["edge_share"]), scale.ratings, np.nan
    slow = model in FINE_TUNED  # Those can be stopped and go on.
    dated = table.assign(date=pd.to_datetime(table["date"], unit="D"))
    family = resolve_name(config.pop("family")) if "family" in config else None
    with progress_bars() as progress:
        out = folder if slow else None
        trained = train(
            dated, family=family, config=config, out=out, resume=slow, progress=progress, **attributes
        )
    predictor, dev_nll = trained._predictor, trained.metrics["dev"]["nll"]
    if slow or not predictor.encoder:
        return predictor.probabilities(test), scale.ratings, dev_nll
    vectors = cached_vectors(predictor.encoder, table["text"].tolist(), silent)[table["split"] == "test"]
    return (
        predictor.calibration(predictor.logits(predictor.edges(test, vectors), vectors)),
        scale.ratings,
        dev_nll,
    )
