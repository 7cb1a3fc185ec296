"""A tagger's folder: an adapter, the heads, and settings. docs/formats.md describes it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file

from hetero_sentiment.opinions import LANGUAGES
from hetero_sentiment.opinions.decoding import Decoder, Heads
from hetero_sentiment.opinions.format1 import ThresholdDecoder, migrated_heads
from hsent_core.atomic import atomic
from hsent_core.cache import sha256
from hsent_core.encoder.adapters import Weights, merged, write_adapter
from hsent_core.encoder.checkpoint import Checkpoint
from hsent_core.errors import DataError, UsageError, first_line

FORMAT = 2
FILES = _SETTINGS, _ADAPTER, _HEADS = ("tagger.json", "adapter.safetensors.gz", "heads.safetensors")
SHIPPED = Path(__file__).with_name("shipped")


class _Settings(BaseModel):
    format: int = FORMAT
    encoder: str
    sha256: dict[str, str]


@dataclass(frozen=True)
class TaggerFolder:
    path: Path
    base: str
    """The name of the public encoder that the adapter is for."""
    decoder: Decoder

    @classmethod
    def open(cls, path: str | Path = SHIPPED / "english") -> "TaggerFolder":
        path = Path(path)
        if not (path / _SETTINGS).is_file():
            raise DataError(f"{path} is not a tagger: it has no {_SETTINGS}. Make one with hsent tagger fit.")
        try:
            stored = json.loads((path / _SETTINGS).read_bytes())
            if (found := stored["format"]) <= FORMAT:
                settings = _Settings(**stored)
                for file in (_ADAPTER, _HEADS):
                    if sha256(path / file) != settings.sha256[file]:
                        raise ValueError(f"{file} has changed")
                heads = load_file(path / _HEADS)
                if found == 1:
                    thresholds = {name: float(value) for name, value in stored["thresholds"].items()}
                    return cls(path, settings.encoder, ThresholdDecoder(migrated_heads(heads), **thresholds))
                return cls(path, settings.encoder, Decoder(Heads(heads)))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise DataError(f"The tagger {path} is damaged ({first_line(error)}). Copy it again.") from error
        raise DataError(
            f"The tagger {path} has format {found}, from a newer version. Upgrade hetero-sentiment."
        )

    @property
    def has_vectors(self) -> bool:
        """Whether it learnt what clauses are about. A tagger of format 1, or fitted from one, did not."""
        return not np.equal(*self.decoder.heads.weights["subject.weight"].shape)

    def encoder(self) -> Path:
        """The review encoder: a folder with the adapter merged in, for `Encoder`."""
        return merged(self.base, self.path / _ADAPTER)


def shipped_path(language: str) -> Path | None:
    return SHIPPED / ("english" if language == "en" else "multilingual") if language in LANGUAGES else None


def write_tagger(path: Path, base: str, tuned: Weights, heads: Weights) -> None:
    """`tuned` are the weights of the encoder `base` after training."""
    with atomic(path) as partial:
        partial.mkdir()
        write_adapter(
            partial / _ADAPTER, load_file(Checkpoint.find(base).folder / "model.safetensors"), tuned
        )
        save_file(dict(heads), partial / _HEADS)
        settings = _Settings(
            encoder=base, sha256={file: sha256(partial / file) for file in (_ADAPTER, _HEADS)}
        )
        (partial / _SETTINGS).write_text(settings.model_dump_json(indent=1) + "\n")


def check_destination(path: Path) -> None:
    """A tagger replaces a folder whole, so that folder must hold nothing but an earlier tagger."""
    if path.exists() and (not path.is_dir() or any(file.name not in FILES for file in path.iterdir())):
        raise UsageError(f"{path} exists, and holds something other than a tagger. Choose another folder.")
