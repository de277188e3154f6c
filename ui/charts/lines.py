"""Charts about one straight line."""

from dataclasses import replace

import numpy as np

from core.arrays import Array
from core.lessons.line import LineSums

from . import palette
from .fits import Sample
from .plot import Axis, Chart, Layer

_MOST_SQUARES = 50


def squares(x: Array, observed: Array, predicted: Array, colour: str) -> Layer:
    some = np.unique(np.linspace(0, len(x) - 1, _MOST_SQUARES).round().astype(int))
    return Layer("squares", {"x": x[some], "y": observed[some], "y2": predicted[some]}, colour)


def squares_caption(points: int) -> str:
    return f" {_MOST_SQUARES} of the squares are drawn; the sums count all." if points > _MOST_SQUARES else ""


def draggable(sample: Sample, sums: LineSums, x: Array, axes: tuple[Axis, Axis]) -> Chart:
    ends = np.array([axes[0].low, axes[0].high])
    known = {
        "n": sums.n,
        "mean_x": sums.mean_x,
        "mean_y": sums.mean_y,
        "sxx": sums.sxx,
        "sxy": sums.sxy,
        "syy": sums.tss,
    }
    line = {"x": ends, "y": sums.best.at(ends)}
    layers = [
        Layer("text", {name: [value] for name, value in known.items()}, palette.FIT, size=15),
        Layer("line", line, palette.FIT, "Fit, with the point moved"),
        replace(sample.points(x, sample.observed), opacity=1),
        Layer("line", line, palette.GUIDE, "Fit before the move", size=1.5, dashed=True),
    ]
    return Chart("Drag a point", *axes, layers, height=380, caption=sample.caption, draggable=True)
