"""Charts about one straight line."""

from dataclasses import replace

import numpy as np

from core.arrays import Array
from core.lessons.line import Line

from . import palette
from .fits import Sample
from .plot import Axis, Chart, Layer, marker

_MOST_SQUARES = 50


def across(x: Axis, line: Line, colour: str, label: str | None = None) -> Layer:
    """From one end of the axis to the other."""
    ends = np.array([x.low, x.high])
    return Layer("line", {"x": ends, "y": line.at(ends)}, colour, label)


def squares(x: Array, observed: Array, predicted: Array, colour: str) -> Layer:
    some = np.unique(np.linspace(0, len(x) - 1, _MOST_SQUARES).round().astype(int))
    return Layer("squares", {"x": x[some], "y": observed[some], "y2": predicted[some]}, colour)


def squares_caption(points: int) -> str:
    return f" {_MOST_SQUARES} of the squares are drawn; the sums count all." if points > _MOST_SQUARES else ""


def with_moved_point(
    sample: Sample, axes: tuple[Axis, Axis], point: tuple[int, float, float], before: Line, after: Line
) -> Chart:
    """`sample` has every row in its own place, and `point` is one row with its present x and y."""
    row, x, y = point
    along, up = (
        replace(axis, low=min(axis.low, at), high=max(axis.high, at))
        for axis, at in zip(axes, (x, y), strict=True)
    )
    points = sample.points(sample.numbers(sample.model.spec.predictors[0]), sample.observed)
    is_other = points.table["row"] != row
    others = {field: np.asarray(values)[is_other] for field, values in points.table.items()}
    layers = [
        replace(across(along, before, palette.GUIDE, "Fit before the move"), size=1.5, dashed=True),
        across(along, after, palette.FIT, "Fit"),
        replace(points, table=others, opacity=1),
        replace(marker(x, y, palette.GUESS), table={"x": [x], "y": [y], "row": [row]}),
    ]
    return Chart("Drag a point", along, up, layers, height=380, caption=sample.caption, draggable=True)
