"""A ranker fitted to labelled documents: a small network over `features`."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hsent_core.encoder import Encoder, Vectors
from hsent_core.encoder.shallow import first_layers
from hsent_core.errors import DataError, UsageError
from keyext.documents import Document
from keyext.methods.method import Method, Scores, Windows
from keyext.ranker.features import WINDOW, PhraseFeatures
from keyext.text.candidates import Analysis


@dataclass(frozen=True)
class Design:
    """How a ranker reads a document."""

    describe: Callable[[Analysis, Windows, Encoder | None], PhraseFeatures]
    grammar: str
    opening: int | None = None
    crowding: float = 0.0
    nesting: float = 0.4
    """Both as for `Selector`."""
    merges: bool = False
    """Whether an acronym and its long form, or a name and its bare head, rank as one."""


@dataclass(frozen=True)
class Network:
    """σ(relu([(x − mean) / scale ; p ; p ⊙ (u · context)] · hidden + hidden_bias) · output + output_bias)

    x holds a phrase's f features, p is its vector times `projection`, and u is the document's vector.
    """

    mean: Vectors  # (f,)
    scale: Vectors  # (f,)
    projection: Vectors  # (d, k)
    context: Vectors  # (e, k), or (0, 0) to leave that term out.
    hidden: Vectors  # (f + 2 k, h), or (f + k, h)
    hidden_bias: Vectors  # (h,)
    output: Vectors  # (h,)
    output_bias: Vectors  # ()

    def standardise(self, features: Vectors) -> Vectors:
        # The bound keeps a text unlike any seen in fitting from driving the network to extremes.
        return np.clip((features - self.mean) / self.scale, -6, 6)

    def __call__(self, features: Vectors, vectors: Vectors, document: Vectors) -> Scores:
        parts = [self.standardise(features), phrases := vectors @ self.projection]
        parts += [phrases * (document @ self.context)] if self.context.size else []
        inputs = np.hstack(parts, dtype=np.float64)
        logits = np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return np.exp(-np.logaddexp(0, -logits))


@dataclass(frozen=True)
class Ranker:
    name: str
    design: Design
    language: str | None
    """None if it suits any language."""
    encoder: str | None
    fitted_on: list[str]
    features: list[str]
    network: Network
    fingerprints: frozenset[str]
    """The `fingerprint` of each document that it was fitted on."""
    layers: int | None = None
    """How many of the encoder's first layers it uses, if not all."""
    part_discount: float = 0.0
    """The share of its score that a phrase loses if it is only ever a part of longer noun phrases."""
    styles: dict[str, Vectors] = field(default_factory=dict)
    """What each habit of labellers adds to the network's `hidden_bias`."""

    def in_style(self, style: str | None) -> "Ranker":
        if style is None:
            return self
        if style not in self.styles:
            remedy = (
                f"Choose from {', '.join(self.styles)}" if self.styles else "Leave out --style, or --ranker"
            )
            raise UsageError(f'The ranker {self.name} has no style "{style}". {remedy}.')
        network = replace(self.network, hidden_bias=self.network.hidden_bias + self.styles[style])
        styles = {name: habit - self.styles[style] for name, habit in self.styles.items()}
        return replace(self, network=network, styles=styles)

    def encoder_source(self, name: str) -> str | Path:
        """What to give `Encoder`, from the name of the ranker's encoder or the folder of a copy."""
        return first_layers(name, self.layers) if self.layers else name

    def method(self, encoder: Encoder | None) -> Method:
        design = self.design

        def score(analysis: Analysis, windows: Windows) -> Scores:
            described = design.describe(analysis, windows, encoder)
            scores = np.zeros(len(analysis.candidates))
            scores[described.shortlist] = self.score(described)
            return scores

        return Method(score, WINDOW if self.encoder else None, design.grammar, opening=design.opening)

    def score(self, described: PhraseFeatures) -> Scores:
        """The chance that each shortlisted candidate is a keyphrase."""
        if unknown := set(self.features) - set(described.columns):
            raise damaged(self.name, f"no feature is called {min(unknown)}")
        sizes = described.vectors.shape[1], len(described.document)
        if sizes != (len(self.network.projection), len(self.network.context)):
            raise damaged(self.name, "it does not fit the encoder's vectors")
        scores = self.network(described.matrix(self.features), described.vectors, described.document)
        return scores * np.where(described.columns["whole_ever"], 1, 1 - self.part_discount)

    def check(self, lang: str, encoder: str | None) -> None:
        """Refuse a language or an encoder that the weights were not fitted for."""
        if self.language not in (None, lang):
            raise UsageError(
                f'The ranker {self.name} is for the language "{self.language}", not "{lang}". '
                f"Pass --lang {self.language}, or leave out --ranker."
            )
        if encoder is not None and not self.was_fitted_with(encoder):
            raise UsageError(
                f"The ranker {self.name} was fitted with {self.encoder or 'no encoder'}, not {encoder}. "
                "Leave out --encoder, pass --method hguke, or fit a ranker for it with keyext fit."
            )

    def has_seen(self, document: Document) -> bool:
        return fingerprint(document) in self.fingerprints

    def was_fitted_with(self, encoder: str) -> bool:
        """The last part of the name is compared, so that a copy in a folder of the same name passes."""
        return Path(encoder).name == Path(self.encoder or "").name


def fingerprint(document: Document) -> str:
    """A short hash of a document's first 400 letters, which ignores case, spacing and punctuation."""
    letters = re.sub(r"\W+", "", f"{document.title or ''}{document.text[:2000]}".lower())[:400]
    return hashlib.sha256(letters.encode(errors="replace")).hexdigest()[:8]


def damaged(name: str | Path, cause: str) -> DataError:
    return DataError(f"{name} is damaged, or is no ranker ({cause}). Copy it again, or rerun keyext fit.")
