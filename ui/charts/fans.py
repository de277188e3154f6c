"""Many fits at once."""

import numpy as np

from core.arrays import Array
from core.lessons.surfaces import paths

from . import categories, palette
from .plot import Axis, Chart, Layer

MOST_CURVES = 60


def fan(xs: Array, curves: Array) -> Layer:
    """`curves` has one column a fit."""
    shown = curves[:, :MOST_CURVES].T
    if len(xs) == 2:  # one mark of many segments draws far faster than as many lines
        ends = {
            "x": np.full(len(shown), xs[0]),
            "x2": np.full(len(shown), xs[1]),
            "y": shown[:, 0],
            "y2": shown[:, 1],
        }
        return Layer("segments", ends, palette.FIT, size=1.2, opacity=0.2)
    return Layer("line", paths(np.array([xs, curve]) for curve in shown), palette.FIT, size=1.2, opacity=0.2)


def caption(fits: int) -> str:
    return f"Each thin blue line is one fit: {min(fits, MOST_CURVES)} of {fits:,} are drawn."


def distribution(title: str, x: Axis, estimates: Array, *over: Layer) -> Chart:
    counts, edges = np.histogram(estimates, 36, (x.low, x.high))
    return categories.histogram(title, x, edges, counts / (len(estimates) * np.diff(edges)), "Density", *over)
