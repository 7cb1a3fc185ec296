"""The number that a spreadsheet shows beside each row of a file."""

import numpy as np
from numpy.typing import NDArray

from hetero_sentiment.reviews.reading import Chunk


class SheetRows:
    """Call it with one file's chunks in turn. A cell of several lines takes one row of a sheet."""

    def __init__(self) -> None:
        self._line, self._extra = 1, 0
        self._breaks: int | None = None

    def __call__(self, chunk: Chunk) -> NDArray[np.int64]:
        places = chunk.given.index
        if places.name != "line":
            return places.to_numpy() if places.name == "row" else chunk.first + np.arange(len(chunk))
        breaks = [_line_breaks(list(chunk.given.columns)) if self._breaks is None else self._breaks]
        breaks += map(_line_breaks, chunk.given.to_numpy().tolist())
        lines = np.array([self._line, *places])
        extra = self._extra + np.minimum(breaks[:-1], (np.diff(lines) - 1).clip(0)).cumsum()
        self._line, self._extra, self._breaks = lines[-1], extra.max(initial=self._extra), breaks[-1]
        return lines[1:] - extra


def _line_breaks(cells: list) -> int:
    text = " ".join(cell for cell in cells if isinstance(cell, str))
    return text.count("\n") + text.count("\r") - text.count("\r\n")
