"""Many fits at once."""

import numpy as np

from core.lessons.surfaces import paths
from core.solvers.blocks import Array

from . import categories, palette
from .plot import Axis, Chart, Layer

MOST_CURVES = 100


def fan(xs: Array, curves: Array, label: str) -> Layer:
    """`curves` has one column a fit."""
    shown = curves[:, :MOST_CURVES].T
    opacity = 0.12 if len(shown) > 12 else 0.45
    return Layer(
        "line", paths(np.array([xs, curve]) for curve in shown), palette.FIT, label, size=1.2, opacity=opacity
    )


def distribution(title: str, x: Axis, estimates: Array, *over: Layer) -> Chart:
    counts, edges = np.histogram(estimates, 36, (x.low, x.high))
    return categories.histogram(title, x, edges, counts / (len(estimates) * np.diff(edges)), "Density", *over)
