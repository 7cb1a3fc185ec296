"""What else is known of a user, a product or a review: a column's cells as labels, and labels as numbers."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.int32]
Owner = Literal["user", "product", "review"]

MOST_VALUES = 8  # Of one cell.
_BINS, _FEW_NUMBERS, _FEWEST_REVIEWS = 8, 12, 3
_MISSING = {"", "-", "?", "n/a", "nan", "null", "none", "unknown"}
_NUMBER = re.compile(r"[$€£]? ?(-?\d[\d.,]*) ?[%€$£]?")
_CODE = re.compile(r"(?i:(?:^|[\W_])(?:id|code|zip|zipcode|postcode|no|number)$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class Attribute:
    name: str
    owner: Owner
    cuts: list[float] = field(default_factory=list)
    """Between its bins, if it holds numbers."""
    commas: bool = False
    """Whether a comma parts a cell's values, as a semicolon and a bar always do."""
    values: list[str] = field(default_factory=list)
    """The labels of the numbers 1, 2 and so on. One that was forgotten is empty."""
    cells: dict[str, str] = field(default_factory=dict)
    """The cell of each user or product that has one, by its id."""

    @classmethod
    def of(cls, name: str, owner: Owner, cells: pd.Series) -> Self:
        """`cells` are those of the training reviews, or else are indexed by the ids of their owners."""
        cells = cells[~cells.str.casefold().isin(_MISSING)]
        numbers = cells.map(_number).astype(float)
        found = cls(name, owner, commas=_are_lists(cells.unique()))
        if numbers.notna().mean() >= 0.9 and numbers.nunique() > _FEW_NUMBERS and not _CODE.search(name):
            cuts = np.unique(np.nanquantile(numbers, np.arange(1, _BINS) / _BINS, method="higher"))
            found = cls(name, owner, cuts.tolist())
        if owner != "review":
            return found.knowing(cells.to_dict())
        counts = Counter(label.casefold() for cell in cells for label in found.labels(cell))
        return replace(found, values=sorted(label for label in counts if counts[label] >= _FEWEST_REVIEWS))

    def labels(self, cell: str) -> list[str]:
        if self.cuts:
            if np.isnan(number := _number(cell)):
                return []
            at = int(np.searchsorted(self.cuts, number, side="right"))
            return [f"from {self.cuts[at - 1]:.10g}" if at else f"under {self.cuts[0]:.10g}"]
        parts = (" ".join(part.split()) for part in _parts(cell, "[;|,]" if self.commas else "[;|]"))
        distinct = {part.casefold(): part for part in parts if part.casefold() not in _MISSING}
        return list(distinct.values())[:MOST_VALUES]

    def codes(self, cells: Iterable[str]) -> Codes:
        """(cells, width): the numbers of each one's values, and then zeros. An unseen value has none."""
        places, distinct = pd.factorize(np.fromiter(cells, object))
        codes = np.zeros((len(distinct), self.width), np.int32)
        for row, cell in zip(codes, distinct, strict=True):
            found = [code for label in self.labels(cell) if (code := self._numbers.get(label.casefold()))]
            row[: len(found)] = found[: self.width]
        return codes[places]

    def knowing(self, cells: Mapping[str, str]) -> Self:
        """With more owners' cells. Values keep their numbers."""
        labels = {cell: self.labels(cell) for cell in sorted(set(cells.values()), reverse=True)}
        spelt = {label.casefold(): label for own in labels.values() for label in own}
        new = [spelt[key] for key in sorted(spelt.keys() - self._numbers.keys())]
        filled = {name: cell for name, cell in sorted(cells.items()) if labels[cell]}
        return replace(self, values=self.values + new, cells=self.cells | filled)

    def without(self, ids: set[str]) -> Self:
        """Without some owners' cells, or the values that only they had."""
        cells = {name: cell for name, cell in self.cells.items() if name not in ids}
        used = {label.casefold() for cell in set(cells.values()) for label in self.labels(cell)}
        values = [label if label.casefold() in used else "" for label in self.values]
        return self if self.owner == "review" else replace(self, values=values, cells=cells)

    @cached_property
    def width(self) -> int:
        """The most values that a cell has room for."""
        most = max((len(self.labels(cell)) for cell in set(self.cells.values())), default=0)
        return 1 if self.cuts else max(most, MOST_VALUES // 2)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label.casefold(): number for number, label in enumerate(self.values, 1) if label}


def cell_column(name: str) -> str:
    """Where a table of reviews keeps an attribute's cells, apart from the columns of the roles."""
    return f"+{name}"


def _number(cell: str) -> float:
    if not (match := _NUMBER.fullmatch(cell)):
        return np.nan
    digits = re.sub(r"(?<=\d),(?=\d{3}\b)|\.(?=\d{3}.*,)", "", match[1]).replace(",", ".")
    return float(digits) if digits.count(".") < 2 else np.nan


def _parts(cell: str, separators: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return [str(part) for part in json.loads(cell) if part is not None]
        except (ValueError, RecursionError):  # As pandas writes a list.
            return [part.strip(" '\"") for part in cell[1:-1].split(",")]
    return re.split(separators, cell)


def _are_lists(cells: Iterable[str]) -> bool:
    """The parts of "Drama, Comedy" come again in other cells. Those of "Acme, Inc." do not all."""
    split = [[part.strip().casefold() for part in cell.split(",")] for cell in cells]
    counts = Counter(part for parts in split for part in parts)
    recur = [counts[part] > 1 for parts in split if len(parts) > 1 for part in parts]
    return 3 * sum(recur) > 2 * len(recur)
