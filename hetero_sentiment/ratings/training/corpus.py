"""The reviews of a training run, divided into its splits."""

import hashlib
import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hetero_sentiment.ratings.settings import Settings
from hetero_sentiment.reviews.scale import Scale
from hetero_sentiment.reviews.splits import SPLITS, fingerprints
from hetero_sentiment.reviews.table import Reviews
from hetero_sentiment.reviews.training_rows import divided
from hsent_core.errors import DataError

_MIN_REVIEWS, _FEW_REVIEWS = 10, 500

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    table: pd.DataFrame
    """Split after split, so that each is a slice. The file's own order has no part in it."""
    rows: dict[str, slice]
    scale: Scale
    copies: np.ndarray
    """The fingerprints of held-out reviews that were left out, for having an earlier split's text."""

    @classmethod
    def of(cls, reviews: Reviews, settings: Settings) -> "Corpus":
        table, copies = divided(reviews.table, by=settings.split_by, seed=settings.seed)
        sizes = [int((table["split"] == name).sum()) for name in SPLITS]
        rows = {name: slice(sum(sizes[:at]), sum(sizes[: at + 1])) for at, name in enumerate(SPLITS)}
        if (count := sizes[0]) < _MIN_REVIEWS:
            raise DataError(
                f"{reviews.name} leaves {count} reviews to train on. At least {_MIN_REVIEWS} are needed."
            )
        if count < _FEW_REVIEWS:
            log.warning("With only %d training reviews, expect a weak model and noisy scores.", count)
        listed = ", ".join(f"{size:,} {name}" for name, size in zip(SPLITS, sizes, strict=True))
        log.info("%s%s: %s reviews", reviews.name, " (synthetic)" * reviews.synthetic, listed)
        return cls(table, rows, Scale.of(table["rating"].to_numpy(float)[:count]), copies)

    def __getitem__(self, split: str) -> pd.DataFrame:
        return self.table.iloc[self.rows[split]]

    @property
    def held_out(self) -> list[str]:
        """Dev, and test if there is one."""
        return [name for name in SPLITS[1:] if len(self[name])]

    def fingerprints(self) -> dict[str, np.ndarray]:
        found = {name: np.unique(fingerprints(self[name])) for name in SPLITS}
        return found | {"train": np.union1d(found["train"], self.copies)}

    def digest(self, settings: Settings, *inputs: object) -> str:
        """Names the data and the settings, so that a checkpoint resumes only its own run."""
        digest = hashlib.sha256(
            repr((settings.model_dump(exclude={"checkpoint_seconds"}), self.rows["dev"], inputs)).encode()
        )
        for column in ("fingerprint", "rating", "date"):
            digest.update(self.table[column].to_numpy()[: self.rows["dev"].stop].tobytes())
        return digest.hexdigest()
