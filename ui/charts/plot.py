"""A chart as plain values: two axes and some layers of tables.

Tables have fixed field names, because a user's column name is not a safe Vega field. `x` and `y` place a
mark and `x2` and `y2` end it. `series` separates lines, `group` indexes `Chart.groups`, `shade` runs from
0 to 1, `row` and `name` identify a point, and `text` is written out.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import palette

Kind = Literal[
    "points", "line", "region", "band", "segments", "boxes", "squares", "text", "across", "upright"
]
Table = Mapping[str, Any]
_MOST_LOG_TICKS = 5


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    scale: Literal["linear", "log", "date", "whole", "hidden"] = "linear"
    labels: tuple[str, ...] = ()  # categories, at 0, 1, 2...
    loose: bool = False  # the range follows the data, so the screen may hold it still


def axis_over(title: str, *values: ArrayLike, date: bool = False, margin: float = 0.05) -> Axis:
    """An axis that holds all the finite values."""
    joined = np.concatenate([np.ravel(np.asarray(each, float)) for each in values])
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    room = margin * (high - low) if high > low else 0.1 * abs(low) or 1.0
    return Axis(title, low - room, high + room, "date" if date else "linear", loose=True)


def category_axis(labels: Sequence[object], title: str = "", *, downward: bool = True) -> Axis:
    ends = -0.6, len(labels) - 0.4
    return Axis(title, ends[downward], ends[not downward], labels=tuple(map(str, labels)))


def log_ticks(low: float, high: float) -> list[float]:
    """A few round values for a log axis. 1 is among them if it is in range: a ratio is read against it."""
    if high < 3 * low:  # nearly linear
        unit = 10.0 ** math.floor(math.log10((high - low or high) / _MOST_LOG_TICKS))
        choices = [
            step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)
            for step in unit * np.array([1, 2, 5, 10, 20])
        ]
    else:
        powers = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        leading = (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)
        choices = [np.outer(10.0**powers, digits).ravel() for digits in leading]
        choices += [10.0 ** powers[powers % gap == 0] for gap in range(1, len(powers) + 1)]
    inside = (ticks[(low <= ticks) & (ticks <= high)] for ticks in choices)
    return [
        float(f"{tick:.14g}") for tick in next(ticks for ticks in inside if len(ticks) <= _MOST_LOG_TICKS)
    ]


def held_still(wanted: Axis, before: Axis | None) -> Axis:
    """The earlier range while the data still suits it; otherwise a new one with room to grow."""
    if before is None or not wanted.loose or before.title != wanted.title:
        return wanted
    span = wanted.high - wanted.low
    if span < 0.4 * (before.high - before.low):
        return wanted
    slack = 0.01 * span  # less than any axis's margin, or the ends of the data would be cut off
    below, above = wanted.low + slack < before.low, wanted.high - slack > before.high
    low = wanted.low - 0.15 * span if below else before.low
    high = wanted.high + 0.15 * span if above else before.high
    return wanted if high - low > 2.5 * span else Axis(wanted.title, low, high, wanted.scale, loose=True)


@dataclass(frozen=True, eq=False)
class Layer:
    kind: Kind
    table: Table
    colour: str = palette.DATA
    label: str | None = None  # its entry in the legend
    size: float | None = None  # a point's area, a line's width, or a font size
    opacity: float | None = None
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    title: str  # names it in downloads, in the report and to screen readers
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    groups: tuple[str, ...] = ()
    height: int = 340
    caption: str = ""
    conditions: str = ""  # what the page around it shows, and a picture of it has to state
    draggable: bool = False  # drawn as SVG, in which dragging.js can measure the plot
    grouped_by: str = ""  # the column whose levels the groups are

    @property
    def is_empty(self) -> bool:
        placed = (layer.table for layer in self.layers if {"x", "y"} <= layer.table.keys())
        return not any((np.isfinite(table["x"]) & np.isfinite(table["y"])).any() for table in placed)

    @property
    def rows(self) -> Table | None:
        """The table whose points are rows of the user's file."""
        return next((layer.table for layer in self.layers if "row" in layer.table), None)


def marker(x: float, y: float, colour: str, label: str | None = None) -> Layer:
    return Layer("points", {"x": [x], "y": [y]}, colour, label, size=150, opacity=1)


def level_line(y: float, colour: str = palette.GUIDE, label: str | None = None) -> Layer:
    return Layer("across", {"y": [y]}, colour, label, size=1.5, dashed=True)


def upright_line(
    x: float, colour: str = palette.GUIDE, label: str | None = None, dashed: bool = True
) -> Layer:
    return Layer("upright", {"x": [x]}, colour, label, size=1.5 if dashed else 2.5, dashed=dashed)


def point_size(count: int) -> float:
    return float(np.clip(420 / math.sqrt(max(count, 1)), 14, 80))
