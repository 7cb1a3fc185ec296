"""Substitutions in a text that remember the way back to its offsets."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Edits:
    """The stretches that a substitution changed, each as (start, end) after it and (start, end) before."""

    stretches: list[tuple[int, int, int, int]]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The offsets before the substitution of what now stands at [start:end]."""
        return self._character(start)[0], self._character(end - 1)[1]

    def _character(self, offset: int) -> tuple[int, int]:
        _, end, old_start, old_end = self.stretches[bisect_right(self.stretches, (offset + 1,)) - 1]
        return (old_start, old_end) if offset < end else (old_end + offset - end, old_end + offset - end + 1)


def substitute(
    pattern: re.Pattern[str], change: Callable[[re.Match[str]], str], text: str
) -> tuple[str, Edits]:
    """`pattern.sub(change, text)`, and the way back to the offsets of `text`."""
    stretches = [(0, 0, 0, 0)]

    def record(match: re.Match[str]) -> str:
        if (new := change(match)) != match[0]:
            start = match.start() + stretches[-1][1] - stretches[-1][3]
            stretches.append((start, start + len(new), *match.span()))
        return new

    return pattern.sub(record, text), Edits(stretches)
