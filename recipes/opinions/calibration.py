"""A trained network's heads, made ready to ship: calibrated, and with shorter vectors."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from hetero_sentiment.opinions.decoding import Decoder, Heads, Pooled, pooled
from hetero_sentiment.opinions.labels import (
    NEGATIVE,
    OUTSIDE,
    POSITIVE,
    VECTOR_HEADS,
    Floats,
    Labelled,
    examples,
)
from hetero_sentiment.opinions.passages import Passage, passages
from hetero_sentiment.opinions.scoring import score_clauses, score_mentions
from hsent_core.encoder import Encoder, unit
from hsent_core.encoder.adapters import Weights

_SHIFTS = (0, -0.25, 0.25, -0.5, 0.5, -1, 1, -1.5, 1.5)
_LEAST_GAIN = 0.002  # Less is noise.
_DIMENSIONS = 192

log = logging.getLogger(__name__)


class Encoded:
    """Labelled texts, encoded once, to be decoded with many heads."""

    def __init__(self, labelled: Sequence[Labelled], encoder: Encoder) -> None:
        self.labelled = labelled
        cut = [list(passages(one.text, one.question)) for one in labelled]
        windows = encoder.windows_many(one.prompt + one.text for own in cut for one in own)
        self.parts: list[list[tuple[Passage, Pooled]]] = [
            [(one, vectors) for one in own if (vectors := pooled(one, next(windows)))] for own in cut
        ]

    def scores(self, heads: Weights) -> dict[str, float]:
        decoder = Decoder(Heads(heads))
        found = [
            [
                opinion.mention(one.text, "")
                for passage, vectors in own
                for _, opinion in decoder.opinions(passage, vectors.words, vectors.clauses)
            ]
            for one, own in zip(self.labelled, self.parts, strict=True)
        ]
        return score_clauses(self.labelled, found) | score_mentions(self.labelled, found)

    def clauses(self) -> Floats:
        return np.concatenate([vectors.clauses for own in self.parts for _, vectors in own])


def calibrated(heads: Weights, clauses: Encoded, terms: Encoded) -> Weights:
    """The tone's temperature by likelihood, then each bias by the F1 that it decides."""
    heads = _tempered(heads, clauses)
    for head, answer, texts, score in [
        ("span", OUTSIDE, terms, "exact"),
        ("tone", NEGATIVE, clauses, "complaint"),
        ("tone", POSITIVE, clauses, "praise"),
        ("intent", 1, clauses, "request"),
        ("intent", 2, clauses, "leaving"),
    ]:
        bias = heads[f"{head}.bias"]
        step = np.eye(len(bias), dtype=np.float32)[answer]
        trials = [{**heads, f"{head}.bias": bias + shift * step} for shift in _SHIFTS]
        found = np.array([texts.scores(trial)[score] for trial in trials])
        best = int(np.argmax(found >= found.max() - _LEAST_GAIN))
        log.info("%s: %.3f, and %.3f with a shift of %s", score, found[0], found[best], _SHIFTS[best])
        heads = trials[best]
    return heads


def shortened(heads: Weights, clauses: Floats) -> Weights:
    """Each kind of vector, along its principal axes over the clauses."""
    short = dict(heads)
    for head in VECTOR_HEADS:
        vectors = unit(Heads(heads).logits(head, clauses))
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :_DIMENSIONS].T
        short |= {name: axes @ heads[name] for name in (f"{head}.weight", f"{head}.bias")}
    return short


def _tempered(heads: Weights, texts: Encoded) -> Weights:
    logits, wanted = [], []
    for labelled, own in zip(texts.labelled, texts.parts, strict=True):
        for example, (passage, vectors) in zip(examples(labelled), own, strict=False):
            starts = np.array([clause[0] for clause, _ in passage.clauses])
            ours = (starts.searchsorted(example.clauses.mean(1)) - 1).clip(0)
            logits.append(Heads(heads).logits("tone", vectors.clauses[ours]))
            wanted.append(example.targets["tone"])
    said, right = np.concatenate(logits), np.concatenate(wanted)
    scale = minimize_scalar(lambda scale: -(right * log_softmax(scale * said, 1)).sum(), bounds=(0.2, 2)).x
    log.info("The tone's temperature is %.2f", 1 / scale)
    return {**heads, **{name: heads[name] * np.float32(scale) for name in ("tone.weight", "tone.bias")}}
