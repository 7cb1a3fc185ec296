"""Reviews in, probabilities out: the parts of a trained model, working together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from hetero_sentiment.aspects.vocabulary import Vocabulary
from hetero_sentiment.config import Config
from hetero_sentiment.data import fingerprints
from hetero_sentiment.graph.edges import Edges
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.models.batch import Batch
from hetero_sentiment.models.calibration import Calibration
from hetero_sentiment.models.gnnlm import Gnnlm
from hetero_sentiment.models.rated import RatedNetwork
from hetero_sentiment.models.text_scores import TextScorer
from hetero_sentiment.scale import Floats, Scale
from hsent_core.encoder import Encoder, Vectors
from hsent_core.encoder.windows import TokenIds
from hsent_core.progress import Progress, silent

Network = RatedNetwork | Gnnlm

_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Predictor:
    config: Config
    scale: Scale
    encoder: Encoder | None
    scorer: TextScorer
    graph: ReviewGraph
    network: Network
    calibration: Calibration
    vocabulary: Vocabulary | None = None

    def probabilities(self, table: pd.DataFrame, progress: Progress = silent) -> Floats:
        """(n, classes), for rows of `user`, `product`, `text` and `date`."""
        found = [np.zeros((0, len(self.scale)))]
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = table.iloc[start : start + _ROWS_AT_ONCE]
            vectors = self.vectors(
                rows["text"].tolist(),
                lambda _, done, __, start=start: progress("Predicting", start + done, len(table)),  # type: ignore[misc]
            )
            found.append(self.calibration(self.logits(rows, vectors)))
        return np.concatenate(found)

    def logits(self, table: pd.DataFrame, vectors: Vectors | None) -> Floats:
        text = vectors if self.config.joint else None
        return infer(self.network, self.graph, self.edges(table, vectors), text)

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> Vectors | None:
        if not self.encoder:
            return None
        if not self.config.fine_tune:
            return self.encoder.embed(texts, progress=progress)
        windows = training_windows(self.encoder, texts, self.config)
        return self.encoder.embed_windows(windows, pooling=pooling(self.config), progress=progress)

    def edges(self, table: pd.DataFrame, vectors: Vectors | None) -> Edges:
        """The reviews as the graph sees them, without their ratings."""
        reviews = as_edges(table, *self.scorer(table["text"].tolist(), vectors), self.config)
        if self.vocabulary:
            reviews = replace(reviews, aspects=self.vocabulary.matrix(table["text"].tolist()))
        # The scorer was fitted on the rating of a review in the graph, so that review keeps the
        # out-of-fold scores that it has there.
        stored = self.graph.edges
        at = np.searchsorted(stored.fingerprint, reviews.fingerprint).clip(max=len(stored) - 1)
        known = stored.fingerprint[at] == reviews.fingerprint
        reviews.scores[known] = stored.scores[at[known]]
        return reviews


def as_edges(table: pd.DataFrame, scores: Vectors, topic: Vectors, config: Config) -> Edges:
    return Edges(
        fingerprint=fingerprints(table),
        user=table["user"].to_numpy(object),
        product=table["product"].to_numpy(object),
        day=table["date"].to_numpy(float) if config.has("dates") else np.full(len(table), np.nan),
        scores=scores,
        topic=topic,
        aspects=sparse.csr_array((len(table), 0), dtype=np.float32),
        rating=np.full(len(table), np.nan),
    )


def build_network(config: Config, graph: ReviewGraph, scale: Scale, encoder: Encoder | None) -> Network:
    text_width = encoder.dimension if encoder and config.joint else 0
    if config.paper:
        used = graph if config.has("graph") else None
        return Gnnlm(used, classes=len(scale), width=config.width, text_width=text_width)
    return RatedNetwork(
        graph,
        scale,
        read_graph=config.has("graph"),
        sage=config.fanout > 0,
        width=config.width,
        text_width=text_width,
    )


@torch.no_grad()
def infer(network: Network, graph: ReviewGraph, reviews: Edges, text: Vectors | None) -> Floats:
    """Logits from all neighbours, not a sample. No review's depend on the others in `reviews`."""
    # GNNLM's two hops reach most of the graph whatever the batch, so its batches are large.
    size = _ROWS_AT_ONCE if isinstance(network, Gnnlm) else 256
    logits = []
    for start in range(0, len(reviews), size):
        rows = slice(start, start + size)
        batch = Batch(reviews[rows], graph.locate(reviews[rows]))
        logits.append(network(batch, None if text is None else torch.from_numpy(text[rows])).logits)
    return torch.cat(logits).double().numpy()


def pooling(config: Config) -> str:
    return "first" if config.paper else "mean"


def training_windows(encoder: Encoder, texts: Sequence[str], config: Config) -> list[TokenIds]:
    """The paper cuts a long review's end off. We cut its middle, since the verdict is often last."""
    return encoder.token_ids(texts, size=config.max_tokens, ending=0 if config.paper else 0.6)
