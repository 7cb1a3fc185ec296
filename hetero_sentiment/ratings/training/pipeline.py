"""Reviews in, a trained model out: split, text features, graph, stages, calibration and scores."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.analysis.themes.codebook import Codebook
from hetero_sentiment.graph.attribute_nodes import review_ids
from hetero_sentiment.graph.edges import SIDES, Edges, node_ids
from hetero_sentiment.graph.heterograph import ReviewGraph, locate
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.ratings.aspects.opinions import Opinions
from hetero_sentiment.ratings.evaluation.metrics import evaluation, scores
from hetero_sentiment.ratings.families.family import Family
from hetero_sentiment.ratings.features.ngrams import TEXTS_AT_ONCE
from hetero_sentiment.ratings.features.text_scores import TextScorer
from hetero_sentiment.ratings.features.vector_cache import cached_vectors
from hetero_sentiment.ratings.inference.calibration import Calibration
from hetero_sentiment.ratings.inference.predictor import Predictor, unscored_edges
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.ratings.settings import REVIEW_ENCODER
from hetero_sentiment.ratings.training.checkpoints import Checkpoints
from hetero_sentiment.ratings.training.corpus import Corpus
from hetero_sentiment.ratings.training.objective import Examples, calibrate
from hetero_sentiment.ratings.training.processes import Processes
from hetero_sentiment.ratings.training.stages import run_stages
from hetero_sentiment.reviews.attributes import Attribute
from hetero_sentiment.reviews.scale import Floats, Scale
from hetero_sentiment.reviews.side_tables import Asked
from hetero_sentiment.reviews.splits import fingerprints
from hetero_sentiment.reviews.spool import spooled
from hetero_sentiment.reviews.table import Reviews
from hsent_core.batching import batched
from hsent_core.encoder import Encoder, Vectors
from hsent_core.encoder.windows import TokenIds
from hsent_core.progress import Progress
from hsent_core.workers import Workers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """Where training runs. None of it changes the model, but for rounding."""

    device: str
    team: Processes
    workers: Workers
    progress: Progress


@dataclass(frozen=True)
class _Fitted:
    model: Predictor
    history: list[dict[str, Any]]
    results: dict[str, Any]  # The evaluations of dev and test.
    dev_losses: Floats  # Of each review.


def train_model(
    reviews: Reviews,
    family: Family,
    run: Run,
    *,
    asked: Asked,
    codebook: Codebook | None,
    checkpoint: Path | None,
    resume: bool,
) -> tuple[Predictor, Record]:
    """Learn from the train split, choose epochs and calibrate on dev, and score dev and test."""
    settings = family.settings
    corpus = Corpus.of(reviews, settings)
    train = corpus["train"]
    attributes = asked.attributes(train, review_ids(train, fingerprints(train))) if asked.owners else ()
    state = Checkpoints(
        None if run.team.rank else checkpoint,
        corpus.digest(settings, codebook, attributes),
        settings.checkpoint_seconds,
    )
    if resume and checkpoint:
        state.load(checkpoint)
    encoder = _encoder(settings.encoder, run.device) if family.has("text") else None
    if encoder and "encoder_learning_rate" not in settings.model_fields_set:
        rate = min(settings.encoder_learning_rate, _safe_rate(encoder))
        family = family.changed(encoder_learning_rate=rate)
    opinions = None
    if settings.aspects:
        opinions = Opinions.fit(corpus["train"], codebook, run.device, run.progress, run.workers)
    kept = _fit(family, corpus, attributes, encoder, opinions, state, run)
    if baseline := family.baseline():
        simpler = _fit(baseline, corpus, attributes, encoder, opinions, Checkpoints(), run)
        gains = simpler.dev_losses - kept.dev_losses
        if gains.mean() <= gains.std() / np.sqrt(len(gains)):
            log.info("Fine-tuning did not clearly help on dev, so the model with the frozen encoder is kept")
            kept = simpler
    summary = {"data": Path(reviews.name).name, "synthetic": reviews.synthetic, **kept.results}
    conventions = replace(reviews.conventions, attributes=tuple(asked.owners))
    return kept.model, Record(summary, kept.history, corpus.fingerprints(), conventions, opinions)


def _fit(
    family: Family,
    corpus: Corpus,
    attributes: tuple[Attribute, ...],
    encoder: Encoder | None,
    opinions: Opinions | None,
    state: Checkpoints,
    run: Run,
) -> _Fitted:
    vectors = dict.fromkeys(corpus.rows)
    if encoder and not family.settings.fine_tune:
        every = cached_vectors(encoder, corpus.table["text"], run.progress, run.workers)
        vectors = {name: every[rows] for name, rows in corpus.rows.items()}
    model, train = _untrained(
        corpus["train"], vectors["train"], attributes, family, corpus.scale, encoder, opinions, run
    )
    edges = {"train": train}
    for name in corpus.held_out:
        scored = model.scorer.in_pieces(corpus[name]["text"], vectors[name], run.workers)
        edges[name] = model.scored_edges(corpus[name], *scored)

    def examples(name: str) -> Examples:
        windows = _windows(model, corpus[name]["text"]) if encoder and family.settings.fine_tune else None
        return Examples(edges[name], windows, vectors[name])

    model = run_stages(model, examples("train"), examples("dev"), state, run.team, run.progress)
    logits = {name: _logits(model, corpus[name], edges[name], vectors[name], run) for name in corpus.held_out}
    model = replace(model, calibration=calibrate(model, logits["dev"][0], edges["dev"].rating))
    found = {name: model.calibration(part[0]) for name, part in logits.items()}
    results = {name: evaluation(part, corpus[name], model.graph, model.scale) for name, part in found.items()}
    results["text_only"] = {
        name: scores(model.calibration(alone), edges[name].rating, model.scale.ratings)
        for name, (_, *others) in logits.items()
        for alone in others
    }
    of_truth = np.take_along_axis(found["dev"], model.scale.classes(edges["dev"].rating)[:, None], 1)[:, 0]
    return _Fitted(model, state.position.history, {"dev": None, "test": None} | results, -np.log(of_truth))


def _windows(model: Predictor, texts: pd.Series) -> list[TokenIds]:
    """`model.windows(texts)`, as views of one spooled array."""
    lengths: list[int] = []

    def joined(some: list[str]) -> TokenIds:
        lengths.extend(map(len, windows := model.windows(some)))
        return np.concatenate(windows)

    return np.split(spooled(map(joined, batched(texts, TEXTS_AT_ONCE))), np.cumsum(lengths)[:-1])


def _logits(model: Predictor, table: pd.DataFrame, edges: Edges, frozen: Vectors | None, run: Run) -> Floats:
    """Those of the whole model, and then those of its text-only head, if it has one."""

    def encode(rows: slice) -> Vectors | None:
        if frozen is not None:
            return frozen[rows]
        vectors = model.vectors(table["text"].iloc[rows].tolist())
        run.progress("Predicting", min(rows.stop, len(table)), len(table))
        return vectors

    return model.logits_in_pieces(
        edges, encode, [(), SIDES] if getattr(model.network, "fallback", None) else [()]
    )


def _safe_rate(encoder: Encoder) -> float:
    """1.5e-4 suits a width of 384, and 2e-5 to 3e-5 is usual for 768."""
    return 1.5e-4 * (384 / encoder.dimension) ** 2.5


def _encoder(name: str, device: str) -> Encoder:
    return Encoder(TaggerFolder.open().encoder() if name == REVIEW_ENCODER else name, device=device)


def _untrained(
    train: pd.DataFrame,
    vectors: Vectors | None,
    attributes: tuple[Attribute, ...],
    family: Family,
    scale: Scale,
    encoder: Encoder | None,
    opinions: Opinions | None,
    run: Run,
) -> tuple[Predictor, Edges]:
    """A model with its text scores and graph but a random network, and the training reviews as edges."""
    settings, prints = family.settings, fingerprints(train)
    ids = {side: node_ids(train[side], prints)[1].sort_values() for side in SIDES}
    vocabulary = opinions.vocabulary if opinions else None
    reviews = unscored_edges(train, ids, vocabulary, attributes).spooled()
    scorer, said, topic = TextScorer.fit(
        train["text"],
        None if family.reads_encoder else vectors,
        scale.standard(reviews.rating),
        (reviews.user, reviews.product),
        use_ngrams=family.has("ngrams"),
        use_ids=family.has("graph"),
        workers=run.workers,
        progress=run.progress,
    )
    reviews = replace(reviews, scores=said, topic=topic)
    # The graph has the tagger's mentions. A review being predicted, in training too, has only those it names.
    edges = replace(reviews, **opinions.edge_data(prints)) if opinions else reviews
    if settings.edge_share < 1:
        kept = np.random.default_rng(settings.seed).permutation(len(reviews))
        edges = edges[np.sort(kept[: max(1, round(settings.edge_share * len(reviews)))])]
    graph = ReviewGraph.build(edges, ids, attributes)
    torch.manual_seed(settings.seed)
    network = family.network(graph, scale, encoder.dimension if encoder and family.reads_encoder else 0)
    model = Predictor(family, scale, encoder, scorer, graph, network, Calibration.none(scale), vocabulary)
    return model, reviews.at(locate(graph.ids, train, prints))
