"""The settings of a training run, from a TOML file and flags, and their checks."""

import difflib
import logging
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from hetero_sentiment.reviews.options import SPLIT_METHODS
from hsent_core import DEFAULT_ENCODER
from hsent_core.decoding import read_text
from hsent_core.errors import DataError, UsageError

PARTS = ("graph", "text", "ngrams", "dates")
REVIEW_ENCODER = "review"
"""As `encoder`: the default encoder with the English opinion tagger's adapter."""

_CHOICES = {"split_by": SPLIT_METHODS}
_RANGES = {
    "seed": (0, 2**32 - 1),
    "pretrain_epochs": (0, math.inf),
    "graph_steps": (0, math.inf),
    "fanout": (0, 1024),
    "max_tokens": (8, 512),
    "width": (4, 4096),
    "node_dropout": (0, 0.9),
    "edge_share": (1e-3, 1),
    "checkpoint_seconds": (0, math.inf),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Config:
    """docs/hsent.md says what each setting does. Model folders store them, so a new one needs a default."""

    preset: str
    encoder: str = DEFAULT_ENCODER
    fine_tune: bool = False
    epochs: int = 8
    without: tuple[str, ...] = ()
    aspects: bool = False
    seed: int = 0
    split_by: str = "random"
    pretrain_epochs: int = 8
    patience: int = 3
    graph_batch_size: int = 256
    graph_learning_rate: float = 1e-2
    batch_size: int = 32
    learning_rate: float = 1e-3
    encoder_learning_rate: float = 1.5e-4
    max_tokens: int = 256
    width: int = 64
    fanout: int = 48
    node_dropout: float = 0.15
    edge_share: float = 1.0
    checkpoint_seconds: float = 60.0
    attribute_layers: int = 6
    graph_steps: int = 0
    try_frozen: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            _check(field.name, getattr(self, field.name), field.type)
        if {"text", "graph"} <= set(self.without):
            raise UsageError("Without both the text and the graph there is nothing to learn from. Keep one.")


def chosen_settings(
    source: str | Path | Mapping[str, Any] | None, device: str, **given: Any
) -> dict[str, Any]:
    """What is `given` and not None, over a TOML file or a mapping. `preset` and `without` are always set."""
    settings = dict(_read(source) if isinstance(source, str | Path) else source or {})
    names = [field.name for field in fields(Config)]
    for key in settings.keys() - set(names):
        near = difflib.get_close_matches(key, names, 1)
        remedy = f'Did you mean "{near[0]}"?' if near else f"The settings are {', '.join(names)}."
        raise UsageError(f'The config has an unknown setting, "{key}". {remedy}')
    settings |= {key: value for key, value in given.items() if value is not None}
    without = settings.get("without", ())
    if not isinstance(without, list | tuple | set):
        without = [without]
    settings["without"] = tuple(sorted(set(map(str, without))))
    if settings.get("preset", "auto") == "auto":
        settings["preset"] = "best" if device == "cuda" else "fast"
        log.info(
            "Using the preset %s, as there is %s GPU", settings["preset"], "a" if device == "cuda" else "no"
        )
    return settings


def _read(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{path} is not valid TOML: {error}.") from error


def _check(name: str, value: Any, kind: Any) -> None:
    if name == "without":
        for part in set(value) - set(PARTS):
            raise UsageError(f'There is no part "{part}" to do without. Choose from {", ".join(PARTS)}.')
    elif not isinstance(value, int | float if kind is float else kind) or isinstance(value, bool) != (
        kind is bool
    ):
        raise UsageError(f"The setting {name} is {value!r}. It must be of type {kind.__name__}.")
    elif name in _CHOICES and value not in _CHOICES[name]:
        raise UsageError(f'The setting {name} is "{value}". Choose from {", ".join(_CHOICES[name])}.')
    elif name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
        raise UsageError(
            f"The setting {name} is {value}. Choose from {_RANGES[name][0]} to {_RANGES[name][1]}."
        )
    elif name not in _RANGES and kind in (int, float) and not 0 < value < math.inf:
        raise UsageError(f"The setting {name} is {value}. It must be above 0.")
