"""How to read a table of reviews. Each field has a command-line flag of the same name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hsent_core.errors import UsageError

ROLES = ("user", "product", "rating", "text", "date")
DATE_ORDERS = ("day-first", "month-first")
SPLIT_METHODS = ("random", "date", "user", "product")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """A column left as `None` is found by its name and content. A nested one is named as `author.id`."""

    user_col: str | None = None
    product_col: str | None = None
    rating_col: str | None = None
    text_col: str | Sequence[str] | None = None
    """Several are joined, in this order."""
    date_col: str | None = None
    sheet: str | Sequence[str] | None = None
    """Of a workbook. By default, all that have the same columns."""
    encoding: str | None = None
    skip_bad_rows: bool = False
    date_order: str | None = None
    """How to read 01/02/2024 if no other date settles it: one of `DATE_ORDERS`."""
    rating_scale: float | None = None
    """The top of the scale to which ratings such as 4/5 and 8/10 are converted."""
    rating_order: str | Sequence[str] | None = None
    """The answers of a scale of words, worst first: a list, or one text with commas."""
    unrated: str | float | Sequence[str | float] | None = None
    """What the rating column holds, beside an empty cell, where there is no rating. With "none", every
    number is a rating, however far from the others."""

    def __post_init__(self) -> None:
        words = [word.casefold() for word in self.rating_words]
        if self.rating_order is not None and not 2 <= len(set(words)) == len(words):
            raise UsageError('--rating-order needs different answers, worst first, as in "Poor,Fair,Good".')
        if self.date_order not in (None, *DATE_ORDERS):
            raise UsageError(f'--date-order is "{self.date_order}". Use {" or ".join(DATE_ORDERS)}.')
        if self.rating_scale is not None and not 0 < self.rating_scale < math.inf:
            raise UsageError(f"--rating-scale is {self.rating_scale}. Use the top of the scale, such as 5.")

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The columns that were named, by role."""
        given = {role: getattr(self, f"{role}_col") for role in ROLES}
        return {role: _texts(names) for role, names in given.items() if _texts(names)}

    @property
    def rating_words(self) -> tuple[str, ...]:
        order = self.rating_order
        return tuple(word.strip() for word in _texts(order.split(",") if isinstance(order, str) else order))

    @property
    def sheets(self) -> tuple[str, ...]:
        return _texts(self.sheet)

    @property
    def unrated_codes(self) -> tuple[str, ...]:
        return _texts(self.unrated)


def _texts(value: object) -> tuple[str, ...]:
    return () if value is None else tuple(map(str, value if isinstance(value, list | tuple) else [value]))
