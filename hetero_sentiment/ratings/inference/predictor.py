"""Reviews in, probabilities out: text vectors, text scores, graph, network and calibration in turn."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.graph.attribute_nodes import review_codes
from hetero_sentiment.graph.backend import one_thread
from hetero_sentiment.graph.edges import SIDES, Edges, Ids, no_aspects
from hetero_sentiment.graph.heterograph import ReviewGraph, locate
from hetero_sentiment.graph.sampling import Query
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary
from hetero_sentiment.ratings.families.family import Family, TextInput
from hetero_sentiment.ratings.features.text_scores import TextScorer
from hetero_sentiment.ratings.inference.calibration import Calibration
from hetero_sentiment.reviews.attributes import Attribute
from hetero_sentiment.reviews.scale import Floats, Scale
from hetero_sentiment.reviews.splits import fingerprints
from hsent_core.encoder import Encoder, Vectors
from hsent_core.encoder.windows import TokenIds
from hsent_core.progress import Progress, silent

_FEW_ROWS = 32


@dataclass(frozen=True)
class Predictor:
    """The parts of a trained model. A `table` has the columns `user`, `product`, `text` and `date`."""

    family: Family
    scale: Scale
    encoder: Encoder | None
    scorer: TextScorer
    graph: ReviewGraph
    network: torch.nn.Module
    calibration: Calibration
    vocabulary: Vocabulary | None = None

    def __post_init__(self) -> None:
        if self.encoder and self.reads_tokens:
            self.network.to(self.encoder.device)

    @property
    def text_input(self) -> TextInput:
        return self.family.text_input or TextInput()

    @property
    def reads_tokens(self) -> bool:
        """A network that reads every token's vector runs on the encoder's device, and others on the CPU."""
        return self.text_input.pooling == "none"

    @property
    def _rows_at_once(self) -> int:
        return 64 if self.reads_tokens else 2048

    @cached_property
    def sampler(self) -> Callable[[Query], Any]:
        return self.family.sampler(self.graph, self.scale)

    def probabilities(self, table: pd.DataFrame, progress: Progress = silent) -> Floats:
        """(reviews, classes)."""
        return self.variants(table, [()], progress)[0]

    def variants(self, table: pd.DataFrame, hidden: list[Sequence[str]], progress: Progress) -> Floats:
        """(variants, reviews, classes): probabilities with each choice of sides hidden, encoding once."""
        found = np.zeros((len(hidden), len(table), len(self.scale)))
        for start in range(0, len(table), size := self._rows_at_once):
            rows = table if len(table) <= size else table.iloc[start : start + size]
            vectors = self.vectors(rows["text"].tolist())
            edges, end = self.edges(rows, vectors), start + len(rows)
            found[:, start:end] = [self.calibration(self.logits(edges, vectors, hide)) for hide in hidden]
            progress("Predicting", end, len(table))
        return found

    def logits_in_pieces(
        self,
        reviews: Edges,
        encode: Callable[[slice], Vectors | None],
        hidden: Sequence[Sequence[str]] = ((),),
    ) -> Floats:
        """`logits` for each of `hidden`, holding the encoder's output for only a few rows at a time."""
        found = np.zeros((len(hidden), len(reviews), len(self.scale)))
        for rows in (slice(at, at + self._rows_at_once) for at in range(0, len(reviews), self._rows_at_once)):
            vectors = encode(rows)
            found[:, rows] = [self.logits(reviews[rows], vectors, hide) for hide in hidden]
        return found

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> Vectors | None:
        """(texts, d) from the encoder, if the model has one."""
        if not self.encoder:
            return None
        if not self.family.settings.fine_tune:
            return self.encoder.embed(texts, progress=progress)
        return self.encoder.embed_windows(
            self.windows(texts), pooling=self.text_input.pooling, progress=progress
        )

    def windows(self, texts: Sequence[str]) -> list[TokenIds]:
        """The token ids that a fine-tuned encoder reads of each text."""
        assert self.encoder
        return self.encoder.token_ids(
            texts, size=self.family.settings.max_tokens, ending=self.text_input.ending
        )

    def edges(self, table: pd.DataFrame, vectors: Vectors | None, ids: Ids | None = None) -> Edges:
        """The reviews as the graph would hold them, at the nodes of `ids` or else of the graph."""
        return self.scored_edges(table, *self.scorer(table["text"].tolist(), vectors), ids=ids)

    def scored_edges(
        self, table: pd.DataFrame, scores: Vectors, topic: Vectors, *, ids: Ids | None = None
    ) -> Edges:
        """`edges`, from what the scorer has said of the texts."""
        reviews = unscored_edges(table, ids or self.graph.ids, self.vocabulary, self.graph.attributes)
        # The scorer was fitted on the rating of a review in the graph, so that review keeps the
        # out-of-fold scores that it has there.
        stored = self.graph.edges
        at = np.searchsorted(stored.fingerprint, reviews.fingerprint).clip(max=len(stored) - 1)
        known = stored.fingerprint[at] == reviews.fingerprint
        scores[known] = stored.scores[at[known]]
        return replace(reviews, scores=scores, topic=topic)

    @torch.no_grad()
    def logits(self, reviews: Edges, vectors: Vectors | None, hide: Sequence[str] = ()) -> Floats:
        """(reviews, classes), from all neighbours, not a sample. `hide` names owners to take as unknown."""
        self.network.eval()
        vectors = vectors if self.family.reads_encoder else None
        logits, size = [torch.zeros(0, len(self.scale))], self.family.inference_batch
        for start in range(0, len(reviews), size):
            some = reviews if len(reviews) <= size else reviews[start : start + size]
            with one_thread() if len(some) < _FEW_ROWS else nullcontext():
                hidden = {
                    part: np.ones(len(some), bool) for side in hide for part in (side, f"{side} attributes")
                }
                text = None if vectors is None else torch.from_numpy(vectors[start : start + size])
                logits.append(self.network(self.sampler(Query(some, hidden=hidden)), text).logits.cpu())
        return torch.cat(logits).double().numpy()


def unscored_edges(
    table: pd.DataFrame, ids: Ids, vocabulary: Vocabulary | None, attributes: Sequence[Attribute]
) -> Edges:
    """The reviews at the nodes of `ids`, still without text scores and topics."""
    prints, unknown = fingerprints(table), np.full(len(table), np.nan)
    nothing = np.zeros((len(table), 0), np.float32)
    return Edges(
        prints,
        **locate(ids, table, prints),
        day=table["date"].to_numpy(float),
        scores=nothing,
        topic=nothing,
        aspects=vocabulary.matrix(table["text"]) if vocabulary else no_aspects(len(table)),
        polarity=no_aspects(len(table)),
        rating=table["rating"].to_numpy(float) if "rating" in table else unknown,
        attributes=review_codes(attributes, table, prints),
    )


def node_tables(network: torch.nn.Module) -> list[tuple[str, torch.nn.Embedding]]:
    """The network's tables of a learnt vector for each user or product, each after its side."""
    tables = ((name, part) for name, part in network.named_modules() if isinstance(part, torch.nn.Embedding))
    return [(side, table) for name, table in tables for side in SIDES if name.endswith(f"nodes.{side}")]
