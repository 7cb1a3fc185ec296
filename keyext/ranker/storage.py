"""A ranker as one JSON file. Nothing else knows which format reads a document in which way."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from hsent_core.atomic import atomic
from hsent_core.errors import DataError, UsageError, first_line
from keyext.methods import RANKERS
from keyext.ranker import excerpt, format1
from keyext.ranker.ranker import Design, Network, Ranker, damaged

MAX_FILE_BYTES = 32 * 2**20
SHIPPED = Path(__file__).with_name("shipped")
DESIGNS = {
    1: Design(format1.describe, "nested"),
    2: Design(excerpt.describe, "terms", excerpt.OPENING, crowding=0.3),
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
        **{name: np.round(array.astype(float), 4).tolist() for name, array in vars(ranker.network).items()},
        "fingerprints": " ".join(sorted(ranker.fingerprints)),
    }
    with atomic(path) as partial:
        partial.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def load_ranker(name: str | Path | None, lang: str = "en") -> Ranker:
    """A shipped ranker by name, or a file; without a name, the default for the language."""
    name = name or ("broad" if lang == "en" else "broad-multilingual")
    path = SHIPPED / f"{name}.json" if name in RANKERS else Path(name)
    if not path.is_file():
        raise UsageError(f'The ranker "{name}" is no file, nor one of {", ".join(RANKERS)}.')
    if path.stat().st_size > MAX_FILE_BYTES:
        raise damaged(name, f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    try:
        stored = json.loads(path.read_bytes())
        if (number := int(stored["format"])) in DESIGNS:
            described = (_OfFormat2 if number > 1 else _Described)(**stored).model_dump()
            seen = frozenset(stored["fingerprints"].split())
            return Ranker(
                str(name), DESIGNS[number], network=_network(stored), fingerprints=seen, **described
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
