"""A ranker as one JSON file. Nothing else knows which format reads a document in which way."""

import json
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from hsent_core.atomic import atomic
from hsent_core.encoder import Vectors
from hsent_core.errors import DataError, UsageError, first_line
from keyext.methods import RANKERS, STYLES
from keyext.ranker import excerpt, format1
from keyext.ranker.ranker import Design, Network, Ranker, damaged

MAX_FILE_BYTES = 32 * 2**20
SHIPPED = Path(__file__).with_name("shipped")
DESIGNS = {
    1: Design(format1.describe, "nested"),
    2: Design(excerpt.describe, "terms", excerpt.OPENING, crowding=0.3),
    3: Design(
        partial(excerpt.describe, spans=True),
        "index-terms",
        excerpt.OPENING,
        crowding=0.1,
        nesting=0.6,
        merges=True,
    ),
}
_RETIRED = {
    **dict.fromkeys(["broad", "broad-multilingual", "multilingual", "news"], "Leave out --ranker"),
    **dict.fromkeys(["general", "science"], "Pass --style phrases instead"),
}


class _Described(BaseModel, strict=True):
    language: str | None
    encoder: str | None
    fitted_on: list[str]
    features: list[str] = Field(min_length=1)


class _OfFormat2(_Described):
    encoder: str
    layers: PositiveInt | None
    part_discount: float = Field(ge=0, le=1)


def save_ranker(ranker: Ranker, path: str | Path) -> None:
    number = next(number for number, design in DESIGNS.items() if design == ranker.design)
    stored = {
        "format": number,
        **{name: getattr(ranker, name) for name in (_OfFormat2 if number > 1 else _Described).model_fields},
        **{name: _listed(array) for name, array in vars(ranker.network).items()},
        "styles": {name: _listed(habit) for name, habit in ranker.styles.items()},
        "fingerprints": " ".join(sorted(ranker.fingerprints)),
    }
    with atomic(path) as partial:
        partial.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def load_ranker(name: str | Path | None, lang: str = "en") -> Ranker:
    """A shipped ranker by name, or a file; without a name, the default for the language."""
    name = name or ("default" if lang == "en" else "default-multilingual")
    path = SHIPPED / f"{name}.json" if name in RANKERS else Path(name)
    if not path.is_file() and str(name) in _RETIRED:
        raise UsageError(
            f"The ranker {name} is no longer shipped. {_RETIRED[str(name)]}: the styles are "
            f"{', '.join(STYLES)}. Its file, {name}.json of an earlier version, still opens with --ranker."
        )
    if not path.is_file():
        raise UsageError(f'The ranker "{name}" is no file, nor one of {", ".join(RANKERS)}.')
    if path.stat().st_size > MAX_FILE_BYTES:
        raise damaged(name, f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    try:
        stored = json.loads(path.read_bytes())
        if (number := int(stored["format"])) in DESIGNS:
            described = (_OfFormat2 if number > 1 else _Described)(**stored).model_dump()
            seen = frozenset(stored["fingerprints"].split())
            network = _network({"context": [], **stored} if number < 3 else stored)
            habits = stored["styles"].items() if number == 3 else ()
            styles = {style: _array(style, habit, network.output.shape) for style, habit in habits}
            return Ranker(
                str(name), DESIGNS[number], network=network, fingerprints=seen, styles=styles, **described
            )
    except (json.JSONDecodeError, RecursionError) as error:
        raise damaged(name, "it is not complete JSON") from error
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise damaged(
            name, f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        ) from error
    raise DataError(
        f"The ranker {name} has format {number}, and this version reads formats up to {max(DESIGNS)}. "
        "Upgrade hetero-sentiment."
    )


def _listed(array: Vectors) -> Any:
    return np.round(array.astype(float), 4).tolist()


def _network(stored: dict[str, Any]) -> Network:
    f, h = len(stored["features"]), len(stored["output"])
    (d, k), (e, crossed) = (
        (len(rows), len(rows[0]) if rows else 0) for rows in (stored["projection"], stored["context"])
    )
    shapes = [(f,), (f,), (d, k), (e, crossed and k), (f + k + crossed, h), (h,), (h,), ()]
    names = [field.name for field in fields(Network)]
    return Network(*(_array(name, stored[name], shape) for name, shape in zip(names, shapes, strict=True)))


def _array(name: str, numbers: Any, shape: tuple[int, ...]) -> Vectors:
    array = np.array(numbers, dtype=np.float64) if numbers != [] or all(shape) else np.zeros(shape)
    if array.shape != shape or not (np.abs(array) < 1e6).all() or (name == "scale" and array.min() < 1e-6):
        raise ValueError(f"{name} has the wrong size or values")
    return array.astype(np.float32)
