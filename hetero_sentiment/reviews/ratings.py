"""Ratings as people write them: 4, 4.0, 4,5, 4/5, 4 stars, ★★★★☆, Rated 4 out of 5, FOUR, Very satisfied."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from hetero_sentiment.reviews.rating_words import known_order, word_key, word_values
from hsent_core.errors import DataError

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?"
_STAR = r"(?:stars?|points?|pts|bubbles?|sternen?|stern|étoiles?|estrellas?|estrelas?|stelle|sterren|★|⭐|\*)"
_UNIT = rf"(?:[\s-]*{_STAR})?"
_OUT_OF = r"(?:/|out of|of|von|sur|de|su|van)"
_VALUE = rf"({_NUMBER}){_UNIT}(?:\s*{_OUT_OF}\s*({_NUMBER}){_UNIT}|\s*(%))?"
_RATING = re.compile(_VALUE.replace("(", "([-+]?", 1), re.ASCII)
_WORDS = r"[^\W\d][^\d]*"
_IN_WORDS = [
    re.compile(form)
    for form in (
        rf"(?:{_WORDS})?\b(?:rated|rating|score|stars?)[ :=-]+{_VALUE}\.?",  # Rating: 4
        rf"(?:{_WORDS}\s)?(?={_NUMBER}[\s-]*(?:{_STAR}|{_OUT_OF}\s*\d)){_VALUE}(?:[\s.,!]\D*)?",
        rf"{_VALUE}\s*[-–=:.()]\s*{_WORDS}",  # 4 - Good
        rf"{_WORDS}\({_VALUE}\)",  # Good (4)
    )
]
_NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b")
_STARS = re.compile(r"([★⭐]+)(½?)☆*")
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_BLANKS |= {"not applicable", "not rated", "no rating", "unrated"}
_MAX_CHARS = 80


class Rating(NamedTuple):
    value: float
    out_of: float | None = None


def is_unrated(cell: str, codes: Sequence[str] = ()) -> bool:
    """Whether the cell is blank, or one of the user's `codes` for "not rated", in any spelling."""
    if word_key(cell) in _BLANKS or word_key(cell) in map(word_key, codes):
        return True
    rating = parse_rating(cell) if codes else None
    return rating is not None and any(code.value == rating.value for code in map(parse_rating, codes) if code)


def read_ratings(
    cells: Collection[str], order: Sequence[str] = ()
) -> tuple[dict[str, Rating], tuple[str, ...]]:
    """The rating of each cell that has one, and the scale of words that they are on, if any.

    `order` is the user's scale. A known one is looked for only where no cell is a number.
    """
    filled = [cell for cell in dict.fromkeys(cells) if not is_unrated(cell)]
    numbers = {cell: rating for cell in filled if (rating := parse_rating(cell))}
    order = tuple(order) or (known_order(filled) if filled and not numbers else ())
    values = word_values(order)
    words = {
        cell: Rating(values[word_key(cell)]) for cell in dict.fromkeys(cells) if word_key(cell) in values
    }
    respelt = {
        cell: Rating(values[key]) for cell in numbers if (key := rating_label(numbers[cell].value)) in values
    }
    return numbers | respelt | words, order


def parse_rating(cell: str) -> Rating | None:
    """The rating that `cell` spells, if it spells one."""
    cell = cell.strip().replace("\ufe0f", "").replace("\u2212", "-")
    if len(cell) > _MAX_CHARS:
        return None
    if stars := _STARS.fullmatch(cell):
        return Rating(len(stars[1]) + len(stars[2]) / 2)
    # NFKC mends full-width digits and no-break spaces, but would turn 4½ into 41/2.
    text = unicodedata.normalize("NFKC", re.sub(" ?½", ".5", cell)).casefold().replace("_", " ")
    text = _NUMBER_WORD.sub(lambda word: str(_NUMBER_WORDS.index(word[0])), text)
    text = text.replace(" and a half", ".5")
    match = _RATING.fullmatch(text) or next(filter(None, (form.fullmatch(text) for form in _IN_WORDS)), None)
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
