"""A ranker fitted to labelled documents: a small network over `features`, stored as JSON."""

import hashlib
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from hsent_core.atomic import atomic
from hsent_core.encoder import Encoder, Vectors
from hsent_core.encoder.shallow import first_layers
from hsent_core.errors import DataError, UsageError, first_line
from keyext.documents import Document
from keyext.methods import RANKERS
from keyext.methods.method import Method, Scores, Windows
from keyext.ranker import excerpt, features
from keyext.ranker.features import WINDOW, Features
from keyext.text.candidates import Analysis

MAX_FILE_BYTES = 32 * 2**20
SHIPPED = Path(__file__).with_name("shipped")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Design:
    """How the rankers of one format read a document."""

    describe: Callable[[Analysis, Windows, Encoder | None], Features]
    grammar: str
    opening: int | None = None
    crowding: float = 0.0
    """As for `Selector`."""


DESIGNS = {
    1: Design(features.describe, "nested"),
    2: Design(excerpt.describe, "terms", excerpt.OPENING, crowding=0.3),
}


@dataclass(frozen=True)
class Network:
    """sigmoid(relu([(x − mean) / scale ; v · projection] · hidden + hidden_bias) · output + output_bias)

    x holds a phrase's f features, and v is its vector of d numbers.
    """

    mean: Vectors  # (f,)
    scale: Vectors  # (f,)
    projection: Vectors  # (d, k)
    hidden: Vectors  # (f + k, h)
    hidden_bias: Vectors  # (h,)
    output: Vectors  # (h,)
    output_bias: Vectors  # ()

    def standardise(self, features: Vectors) -> Vectors:
        # The bound keeps a text unlike any seen in fitting from driving the network to extremes.
        return np.clip((features - self.mean) / self.scale, -6, 6)

    def __call__(self, features: Vectors, vectors: Vectors) -> Scores:
        inputs = np.hstack([self.standardise(features), vectors @ self.projection], dtype=np.float64)
        logits = np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return np.exp(-np.logaddexp(0, -logits))


@dataclass(frozen=True)
class Ranker:
    name: str
    language: str | None
    """None if it suits any language."""
    encoder: str | None
    fitted_on: list[str]
    features: list[str]
    network: Network
    fingerprints: frozenset[str]
    """The `fingerprint` of each document that it was fitted on."""
    format: int = 1
    """One of `DESIGNS`."""
    layers: int | None = None
    """How many of the encoder's first layers it uses, if not all."""
    part_discount: float = 0.0
    """The share of its score that a phrase loses if it is only ever a part of longer noun phrases."""

    def encoder_source(self, name: str) -> str | Path:
        """What to give `Encoder`, from the name of the ranker's encoder or the folder of a copy."""
        return first_layers(name, self.layers) if self.layers else name

    def method(self, encoder: Encoder | None) -> Method:
        design = DESIGNS[self.format]

        def score(analysis: Analysis, windows: Windows) -> Scores:
            described = design.describe(analysis, windows, encoder)
            scores = np.zeros(len(analysis.candidates))
            scores[described.shortlist] = self.score(described)
            return scores

        return Method(score, WINDOW if self.encoder else None, design.grammar, opening=design.opening)

    def score(self, described: Features) -> Scores:
        """The chance that each shortlisted candidate is a keyphrase."""
        if unknown := set(self.features) - set(described.columns):
            raise _damaged(self.name, f"no feature is called {min(unknown)}")
        if described.vectors.shape[1] != len(self.network.projection):
            raise _damaged(self.name, "it does not fit the encoder's vectors")
        scores = self.network(described.matrix(self.features), described.vectors)
        return scores * np.where(described.columns["whole_ever"], 1, 1 - self.part_discount)

    def check(self, lang: str, encoder: str | None) -> None:
        """Refuse a language or an encoder that the weights were not fitted for."""
        if self.language not in (None, lang):
            raise UsageError(
                f'The ranker {self.name} is for the language "{self.language}", not "{lang}". '
                f"Pass --lang {self.language}, or --ranker multilingual."
            )
        if encoder is not None and not self.was_fitted_with(encoder):
            raise UsageError(
                f"The ranker {self.name} was fitted with {self.encoder or 'no encoder'}, not {encoder}. "
                "Leave out --encoder, pass --method hguke, or fit a ranker for it with keyext fit."
            )

    def was_fitted_with(self, encoder: str) -> bool:
        """The last part of the name is compared, so that a copy in a folder of the same name passes."""
        return Path(encoder).name == Path(self.encoder or "").name

    def warn_if_fitted_on(self, documents: list[Document]) -> None:
        if seen := sum(fingerprint(document) in self.fingerprints for document in documents):
            message = "The ranker %s was fitted on %d of these %d documents, so its scores here are too high."
            log.warning(message, self.name, seen, len(documents))

    def save(self, path: str | Path) -> None:
        stored = {
            "format": self.format,
            "language": self.language,
            "encoder": self.encoder,
            "fitted_on": self.fitted_on,
            "features": self.features,
            **{name: np.round(array.astype(float), 4).tolist() for name, array in vars(self.network).items()},
            "fingerprints": " ".join(sorted(self.fingerprints)),
        }
        if self.format > 1:
            stored |= {"layers": self.layers, "part_discount": self.part_discount}
        lines = (
            f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in stored.items()
        )
        with atomic(path) as partial:
            partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, name: str | Path) -> "Ranker":
        """A shipped ranker by name, or a file."""
        stored = _read(name)
        try:
            if stored["format"] not in DESIGNS:
                raise DataError(
                    f"The ranker {name} has format {int(stored['format'])}, and this version reads formats "
                    f"up to {max(DESIGNS)}. Upgrade hetero-sentiment."
                )
            texts = [
                stored["language"] or "",
                stored["encoder"] or "",
                *stored["fitted_on"],
                *stored["features"],
            ]
            if not stored["features"] or not all(isinstance(text, str) for text in texts):
                raise ValueError("a name is not text")
            described = {key: stored[key] for key in ("language", "encoder", "fitted_on", "features")}
            if stored["format"] > 1:
                described |= _of_format_2(stored)
            seen = frozenset(stored["fingerprints"].split())
            return cls(str(name), **described, network=_network(stored), fingerprints=seen)
        except DataError:
            raise
        except KeyError as error:
            raise _damaged(name, f"it lacks {error}") from error
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise _damaged(name, first_line(error)) from error


def default_ranker(lang: str) -> str:
    return "broad" if lang == "en" else "broad-multilingual"


def fingerprint(document: Document) -> str:
    """A short hash of a document's first 400 letters, which ignores case, spacing and punctuation."""
    letters = re.sub(r"\W+", "", f"{document.title or ''}{document.text[:2000]}".lower())[:400]
    return hashlib.sha256(letters.encode(errors="replace")).hexdigest()[:8]


def _read(name: str | Path) -> Any:
    path = SHIPPED / f"{name}.json" if name in RANKERS else Path(name)
    if not path.is_file():
        raise UsageError(f'The ranker "{name}" is no file, nor one of {", ".join(RANKERS)}.')
    if path.stat().st_size > MAX_FILE_BYTES:
        raise _damaged(name, f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise _damaged(name, "it is not complete JSON") from error


def _of_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    layers, discount = stored["layers"], stored["part_discount"]
    if not stored["encoder"]:
        raise ValueError("it names no encoder")
    if layers is not None and not (type(layers) is int and layers > 0):
        raise ValueError("layers is no positive whole number")
    if not 0 <= discount <= 1:
        raise ValueError("part_discount is not from 0 to 1")
    return {"format": stored["format"], "layers": layers, "part_discount": discount}


def _network(stored: dict[str, Any]) -> Network:
    with np.errstate(over="ignore"):
        arrays = {field.name: np.array(stored[field.name], dtype=np.float32) for field in fields(Network)}
    if not arrays["projection"].size:
        arrays["projection"] = arrays["projection"].reshape(0, 0)
    f, h, (d, k) = len(stored["features"]), len(arrays["output"]), arrays["projection"].shape
    shapes = [(f,), (f,), (d, k), (f + k, h), (h,), (h,), ()]
    for (name, array), shape in zip(arrays.items(), shapes, strict=True):
        if (
            array.shape != shape
            or not (np.abs(array) < 1e6).all()
            or (name == "scale" and array.min() < 1e-6)
        ):
            raise ValueError(f"{name} has the wrong size or values")
    return Network(**arrays)


def _damaged(name: str | Path, cause: str) -> DataError:
    return DataError(f"{name} is damaged, or is no ranker ({cause}). Copy it again, or rerun keyext fit.")
