"""Ratings as people write them: 4, 4.0, 4,5, 4/5, 4 stars, ★★★★☆."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hsent_core.errors import DataError

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?"
_UNIT = r"(?:[\s-]*(?:stars?|points?|pts|★|⭐|\*))?"
_RATING = re.compile(rf"([-+]?{_NUMBER}){_UNIT}(?:\s*(?:/|out of|of)\s*({_NUMBER}){_UNIT}|\s*(%))?", re.ASCII)
_STARS = re.compile(r"([★⭐]+)(½?)☆*")
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_MAX_CHARS = 40


class Rating(NamedTuple):
    value: float
    out_of: float | None = None


def is_unrated(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def parse_rating(cell: str) -> Rating | None:
    """The rating that `cell` spells, if it spells one."""
    cell = cell.strip().replace("\ufe0f", "").replace("\u2212", "-")
    if len(cell) > _MAX_CHARS:
        return None
    if stars := _STARS.fullmatch(cell):
        return Rating(len(stars[1]) + len(stars[2]) / 2)
    # NFKC mends full-width digits and no-break spaces, but would turn 4½ into 41/2.
    match = _RATING.fullmatch(unicodedata.normalize("NFKC", re.sub(" ?½", ".5", cell)).casefold())
    if not match:
        return None
    value, out_of = match[1], "100" if match[3] else match[2]
    rating = Rating(_number(value), _number(out_of) if out_of else None)
    return rating if rating.out_of is None or rating.value <= rating.out_of > 0 else None


def _number(text: str) -> float:
    return rounded(float(text.replace(",", ".")))


def rounded(rating: float) -> float:
    """Without the noise of float32 or of a conversion, which would split one class in two."""
    return float(f"{rating:.7g}") + 0.0  # Adding zero turns -0.0 into 0.0.


def rating_label(rating: float) -> str:
    """A rating as users write it: "4" and "4.5"."""
    return np.format_float_positional(rounded(rating), trim="-")


def on_one_scale(
    ratings: dict[str, Rating], scale: float | None, place: Callable[[str], str]
) -> dict[str, float]:
    """Each spelling's value. Fractions are converted to `scale`; without one, they must agree."""
    fractions = {cell: rating.out_of for cell, rating in ratings.items() if rating.out_of}
    first = next(iter(fractions), None)
    top = scale or (fractions[first] if first else None)
    values = {}
    for cell, (value, out_of) in ratings.items():
        if top and not scale and (value > top or out_of not in (None, top)):
            raise DataError(
                f'{place(cell)}: the ratings "{cell}" and "{first}" are on different scales. '
                "Pass --rating-scale with the top of the scale to convert fractions to."
            )
        if scale and not out_of and value > scale:
            raise DataError(f'{place(cell)}: the rating "{cell}" is above --rating-scale. Fix either.')
        values[cell] = rounded(value * scale / out_of) if scale and out_of else value
    return values
