"""Line charts as coordinates, which the page's template draws in SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

WIDTH, HEIGHT = 360, 230
LEFT, RIGHT, TOP, BOTTOM = 42, 342, 12, 190  # The plot's frame.

Points = Sequence[tuple[float, float]]


class Tick(NamedTuple):
    place: float
    label: str


@dataclass(frozen=True)
class Chart:
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: dict[str, Points]


def chart(lines: dict[str, Points], *, shares: bool = False) -> Chart:
    """With `shares`, both axes run from 0 to 100%. Otherwise they fit the points, and x is a count."""
    xs, ys = zip(*(point for line in lines.values() for point in line), strict=True)
    across = ticks(0, 1) if shares else ticks(min(xs), max(xs), least_step=1)
    up = ticks(0, 1) if shares else ticks(min(ys), max(ys), least_step=0.01)

    def place(x: float, y: float) -> tuple[float, float]:
        return (
            round(float(np.interp(x, (across[0], across[-1]), (LEFT, RIGHT))), 1),
            round(float(np.interp(y, (up[0], up[-1]), (BOTTOM, TOP))), 1),
        )

    decimals = max(0, -math.floor(math.log10(1.01 * (up[1] - up[0]))))
    x_style, y_style = (".0%", ".0%") if shares else ("g", f".{decimals}f")
    return Chart(
        [Tick(place(x, 0)[0], format(x, x_style)) for x in across],
        [Tick(place(0, y)[1], format(y, y_style)) for y in up],
        {name: [place(*point) for point in line] for name, line in lines.items()},
    )


def ticks(low: float, high: float, least_step: float = 0) -> list[float]:
    """At least two round numbers, evenly spaced, that span `low` to `high`."""
    rough = max((high - low) / 7, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step)
    return [number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
