"""`model.json`: a model's format, settings, scale, calibration and ways of reading, each checked on load."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat, model_validator

from hetero_sentiment.reviews.conventions import Conventions

FORMAT = 3


class _Checked(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Scale(_Checked):
    ratings: list[float]
    shares: list[PositiveFloat]


class _Calibration(_Checked):
    sharpness: PositiveFloat
    shifts: list[float]


class Manifest(_Checked):
    format: int = FORMAT
    config: dict[str, Any]
    """The family's settings. One that is missing has its default."""
    precision: Literal["int8", "bfloat16", "float16", "float32"] | None
    """Of the encoder, when the model was fitted."""
    scale: _Scale
    calibration: _Calibration
    reading: Conventions
    sha256: dict[str, str]

    @model_validator(mode="after")
    def _fits_the_ratings(self) -> Self:
        ratings, shares = self.scale.ratings, self.scale.shares
        if len(ratings) < 2 or (np.diff(ratings) <= 0).any():
            raise ValueError("the ratings do not ascend")
        if not len(ratings) == len(shares) == len(self.calibration.shifts) or abs(sum(shares) - 1) > 1e-6:
            raise ValueError("the shares or the shifts do not match the ratings")
        return self
