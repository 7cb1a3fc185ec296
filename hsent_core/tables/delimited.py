"""CSV and its kin, with any usual separator."""

import csv
import io
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from hsent_core.errors import DataError
from hsent_core.tables.cells import count_expected
from hsent_core.tables.grid import HEAD_ROWS, Row, find_header, grid_frames, is_blank
from hsent_core.tables.lines import Lines
from hsent_core.tables.request import MAX_ROW_CHARS, Request

_SEPARATORS = "\t;,|"
_QUOTED = re.compile(r'\A"([^"]*)"\Z')
# Stand-ins that decoded text never holds. The csv module would end a row at a bare carriage return.
_NO_SEPARATOR, _CARRIAGE_RETURN = "\ud800", "\ud801"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Layout:
    separator: str
    width: int
    padded: bool


def delimited_frames(lines: Lines, request: Request) -> Iterator[pd.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    layout = _find_layout(lines, request)
    source = map(_unescaped, lines) if _escapes_with_backslash(lines, layout) else lines
    return grid_frames(_rows(source, layout, request), request, "line")


def _find_layout(lines: Lines, request: Request) -> _Layout:
    """The separator that reveals the most expected names, then the most rows as wide as the header."""
    sample = re.findall(r"[^\r\n]*[\r\n]+|[^\r\n]+", lines.read(2**18))
    best, best_merit = _Layout(_NO_SEPARATOR, 1, False), (0, 0.0)
    for separator in _NO_SEPARATOR + _SEPARATORS:
        rows = enumerate(csv.reader(sample, delimiter=separator))
        head = list(islice((row for row in rows if not all(map(is_blank, row[1]))), HEAD_ROWS))
        if not head:
            continue
        top = find_header(head, request.expect)
        header = head[top][1]
        even = sum(len(cells) == len(header) for _, cells in head[top:]) / len(head)
        merit = (count_expected(header, request.expect), even if len(header) > 1 else 0.0)
        if merit > best_merit:
            padded = all(name.startswith(" ") for name in header[1:] or [""])
            best, best_merit = _Layout(separator, len(header), padded), merit
    return best


def _escapes_with_backslash(lines: Lines, layout: _Layout) -> bool:
    """Whether more rows come out whole if \\" is a quote inside a cell, as databases and Spark write it."""

    def whole_rows(text: str) -> int:
        reader, count = csv.reader(io.StringIO(text), delimiter=layout.separator, strict=True), 0
        while True:
            with suppress(csv.Error):
                if (cells := next(reader, None)) is None:
                    return count
                count += len(cells) == layout.width

    sample = lines.read(2**22)
    return '\\"' in sample and whole_rows(_unescaped(sample)) > whole_rows(sample)


def _unescaped(text: str) -> str:
    return re.sub(r'\\([\\"])', lambda match: '""' if match[1] == '"' else match[1], text)


def _rows(lines: Iterable[str], layout: _Layout, request: Request) -> Iterator[Row]:
    feed = _Feed(lines, request.name)
    reader = csv.reader(feed, delimiter=layout.separator, skipinitialspace=layout.padded, strict=True)
    warned = False
    while True:
        number, cells = feed.start_row(), None
        with suppress(csv.Error):
            cells = next(reader, None)
        if not feed.taken:
            return
        if cells is None or _swallowed_rows(feed.taken, layout):
            # Many files quote nothing, so a text may simply begin with a quotation mark.
            cells = feed.keep_first_line().rstrip("\r\n").split(layout.separator)
            cells = [_QUOTED.sub(r"\1", cell) for cell in cells]
            if len(cells) != layout.width:
                advice = 'a quote is never closed, or stands inside a quoted cell. Write one there as "".'
                request.reject(f"line {number}", "a stray quote", advice)
                continue
            if not warned:
                warned = True
                log.warning("%s, line %d: a stray quote is read as part of the text.", request.name, number)
        request.check_width(len(cells))
        if feed.has_returns:
            cells = [cell.replace(_CARRIAGE_RETURN, "\r") for cell in cells]
        yield number, cells


def _swallowed_rows(lines: list[str], layout: _Layout) -> bool:
    """Whether two unrelated quotes joined whole rows. Only tabs are rare enough in text to tell."""
    if layout.separator != "\t" or len(lines) == 1:
        return False
    return all(line.count("\t") == layout.width - 1 for line in lines if line.strip())


class _Feed:
    """Hands lines to the csv module, and takes back those that a stray quote drew into a row."""

    def __init__(self, lines: Iterable[str], name: str) -> None:
        self.taken: list[str] = []
        self.has_returns = False
        self._lines = iter(lines)
        self._name = name
        self._returned: deque[str] = deque()
        self._number = 1
        self._reread = 0
        self._chars = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        if "\r" in (body := line.rstrip("\r\n")):
            line, self.has_returns = body.replace("\r", _CARRIAGE_RETURN) + line[len(body) :], True
        self.taken.append(line)
        self._chars += len(line)
        if self._chars > MAX_ROW_CHARS:
            raise DataError(
                f"{self._name}, line {self._number}: the row is longer than the limit of "
                f"{MAX_ROW_CHARS:,} characters. Shorten it, or close its quote."
            )
        return line

    def start_row(self) -> int:
        """The number of the line on which the next row begins."""
        self._number += len(self.taken)
        self.taken, self._chars = [], 0
        return self._number

    def keep_first_line(self) -> str:
        self._reread += len(self.taken)
        if self._reread > 100_000 + 20 * self._number:  # Or the time would grow with the square of the size.
            raise DataError(f"{self._name}, line {self._number}: too many quotes are stray. Export it again.")
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        return self.taken[0]
