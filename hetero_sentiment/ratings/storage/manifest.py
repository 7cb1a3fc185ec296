"""`model.json`: a model's format, settings, scale, calibration and ways of reading, each checked on load."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from hetero_sentiment.ratings.families import family_for
from hetero_sentiment.ratings.families.family import Family
from hetero_sentiment.ratings.inference.calibration import Calibration
from hetero_sentiment.ratings.settings import Config
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.scale import Floats, Scale

FORMAT = 2
_NOT_IN_FORMAT_1 = {"attribute_layers", "graph_steps", "try_frozen"}


@dataclass(frozen=True)
class Manifest:
    family: Family
    precision: str | None  # Of the encoder, when the model was fitted.
    scale: Scale
    calibration: Calibration
    conventions: Conventions
    sha256: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        """A model of format 1 stays one, so that it goes on reading tables as it did."""
        reading = asdict(self.conventions)
        first_release = reading.pop("first_release")
        return {
            "format": 1 if first_release else FORMAT,
            "config": asdict(self.family.config),
            "precision": self.precision,
            "scale": asdict(self.scale),
            "calibration": asdict(self.calibration),
            **({} if first_release else {"reading": reading}),
            "sha256": self.sha256,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Manifest":
        """Raises `KeyError` for a missing value, and `ValueError` or `TypeError` for an impossible one."""
        _require(stored["format"] in range(1, FORMAT + 1), "the format is unknown")
        for field in fields(Config):
            _require(
                field.name in {*stored["config"], *_NOT_IN_FORMAT_1}, f"the setting {field.name} is missing"
            )
        family = family_for(stored["config"] | {"without": tuple(stored["config"]["without"])})
        _require(
            stored["precision"] in (None, "int8", "bfloat16", "float16", "float32"),
            "the precision is unknown",
        )
        ratings, shares = _numbers(stored["scale"], "ratings"), _numbers(stored["scale"], "shares")
        _require(len(ratings) > 1 and (np.diff(ratings) > 0).all(), "the ratings do not ascend")
        _require(
            len(shares) == len(ratings) and shares.min() > 0 and abs(shares.sum() - 1) < 1e-6,
            "the shares are wrong",
        )
        sharpness, shifts = stored["calibration"]["sharpness"], _numbers(stored["calibration"], "shifts")
        _require(type(sharpness) in (int, float) and 0 < sharpness < np.inf, "the sharpness is not above 0")
        _require(len(shifts) == len(ratings), "the shifts do not match the ratings")
        conventions = (
            Conventions(first_release=True) if stored["format"] == 1 else _conventions(stored["reading"])
        )
        parts = Scale(ratings, shares), Calibration(sharpness, shifts), conventions
        return cls(family, stored["precision"], *parts, stored["sha256"])


def _conventions(stored: dict[str, Any]) -> Conventions:
    for names in (*stored["columns"].values(), stored["rating_order"], stored["unrated"]):
        _require(
            isinstance(names, list) and all(isinstance(name, str) for name in names), "a name is not text"
        )
    return Conventions(stored["columns"], tuple(stored["rating_order"]), tuple(stored["unrated"]))


def _numbers(stored: dict[str, Any], name: str) -> Floats:
    numbers = np.array(stored[name], float)
    _require(numbers.ndim == 1 and np.isfinite(numbers).all(), f"the {name} are not all numbers")
    return numbers


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
