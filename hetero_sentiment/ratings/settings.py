"""The settings that every rating model has, and reading them from a TOML file and flags."""

import logging
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from hsent_core import DEFAULT_ENCODER
from hsent_core.decoding import read_text
from hsent_core.errors import DataError

REVIEW_ENCODER = "review"
"""As `encoder`: the default encoder with the English opinion tagger's adapter."""

Rate = Annotated[float, Field(gt=0)]
Width = Annotated[int, Field(ge=4, le=4096)]

log = logging.getLogger(__name__)


class Settings(BaseModel):
    """docs/hsent.md says what each does. A family's subclass adds its own, each with a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    preset: str
    encoder: str = DEFAULT_ENCODER
    fine_tune: bool = False
    without: Annotated[tuple[Literal["graph", "text", "ngrams", "dates"], ...], Field(strict=False)] = ()
    aspects: bool = False
    seed: int = Field(0, ge=0, lt=2**32)
    split_by: Literal["random", "date", "user", "product"] = "random"
    epochs: PositiveInt = 8
    patience: PositiveInt = 3
    batch_size: PositiveInt = 32
    learning_rate: Rate = 1e-3
    encoder_learning_rate: Rate = 1.5e-4
    max_tokens: int = Field(256, ge=8, le=512)
    fanout: NonNegativeInt = Field(10, le=1024)
    node_dropout: float = Field(0.15, ge=0, le=0.9)
    edge_share: float = Field(1.0, ge=1e-3, le=1)
    checkpoint_seconds: float = Field(60.0, ge=0)

    @model_validator(mode="after")
    def _has_something_to_read(self) -> Self:
        if {"text", "graph"} <= set(self.without):
            raise ValueError("without both the text and the graph there is nothing to learn from")
        return self


class TwoStageSettings(Settings):
    """Of a model whose graph is trained alone before the encoder joins it."""

    pretrain_epochs: NonNegativeInt = 8
    graph_batch_size: PositiveInt = 256
    graph_learning_rate: Rate = 1e-2
    width: Width = 64


def chosen_settings(
    source: str | Path | Mapping[str, Any] | None, device: str, **given: Any
) -> dict[str, Any]:
    """What is `given` and not None, over a TOML file or a mapping. `preset` and `without` are always set."""
    try:
        settings = dict(tomllib.loads(read_text(source)) if isinstance(source, str | Path) else source or {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{source} is not valid TOML: {error}.") from error
    settings |= {key: value for key, value in given.items() if value is not None}
    without = settings.get("without", ())
    settings["without"] = sorted(
        set(map(str, without if isinstance(without, list | tuple | set) else [without]))
    )
    if settings.get("preset", "auto") == "auto":
        settings["preset"], gpu = ("best", "a") if device == "cuda" else ("fast", "no")
        log.info("Using the preset %s, as there is %s GPU", settings["preset"], gpu)
    return settings
