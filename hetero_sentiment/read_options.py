"""How to read a table of reviews. Each field has a command-line flag of the same name."""

import math
from dataclasses import dataclass

from hsent_core.errors import UsageError

DATE_ORDERS = ("day-first", "month-first")
SPLIT_METHODS = ("random", "date", "user", "product")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """A column left as `None` is found by its usual names."""

    user_col: str | None = None
    product_col: str | None = None
    rating_col: str | None = None
    text_col: str | None = None
    date_col: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    date_order: str | None = None
    """How to read 01/02/2024 if no other date settles it: one of `DATE_ORDERS`."""
    rating_scale: float | None = None
    """The top of the scale to which ratings such as 4/5 and 8/10 are converted."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise UsageError(f'--date-order is "{self.date_order}". Use {" or ".join(DATE_ORDERS)}.')
        if self.rating_scale is not None and not 0 < self.rating_scale < math.inf:
            raise UsageError(f"--rating-scale is {self.rating_scale}. Use the top of the scale, such as 5.")
