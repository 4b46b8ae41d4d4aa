"""Lays figures out as a line chart, which a template draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 460, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 70, 12, 40
_LABEL_HEIGHT = 14

Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    name: str
    points: list[Point]
    label_y: float


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    width: int = WIDTH
    height: int = HEIGHT
    left: int = _LEFT
    right: int = WIDTH - _RIGHT
    bottom: int = HEIGHT - _BOTTOM


def line_chart(series: Mapping[str, Sequence[Point]], *, from_zero: bool) -> Chart | None:
    """Per cent against a count."""
    points = [point for each in series.values() for point in each]
    if not points:
        return None
    xs = _ticks(0, max(x for x, _ in points))
    lowest, highest = min(y for _, y in points), max(y for _, y in points)
    ys = _ticks(0 if from_zero else max(min(lowest, highest - 5), 0), highest)

    def x_of(value: float) -> float:
        return round(_LEFT + (WIDTH - _LEFT - _RIGHT) * value / xs[-1], 1)

    def y_of(value: float) -> float:
        return round(_TOP + (HEIGHT - _TOP - _BOTTOM) * (ys[-1] - value) / (ys[-1] - ys[0]), 1)

    lines, floor = [], 0.0
    for name, each in sorted(series.items(), key=lambda item: -item[1][-1][1]):
        floor = max(y_of(each[-1][1]), floor + _LABEL_HEIGHT)
        lines.append(Line(name, [(x_of(x), y_of(y)) for x, y in each], floor))
    return Chart(lines, [(x_of(x), f"{x:,}") for x in xs], [(y_of(y), str(y)) for y in ys])


def _ticks(low: float, high: float) -> list[int]:
    """Up to seven round numbers that span both."""
    span = max(high - low, 1)
    steps = (unit * 10**power for power in range(12) for unit in (1, 2, 5))
    step = next(each for each in steps if span / each <= 5)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
