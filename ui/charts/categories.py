"""Charts with a category on an axis, and histograms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.formatting import number

from . import palette
from .plot import Axis, Chart, Layer, axis_over, category_axis, upright_line

MOST_ROWS = 30
_SHORT_NAME = 22


def height_for(labels: Sequence[object]) -> int:
    """Long names get room for two lines."""
    has_long_name = any(len(str(label)) > _SHORT_NAME for label in labels)
    return max(70 + (28 if has_long_name else 22) * len(labels), 130)


def intervals(
    title: str,
    labels: Sequence[object],
    table: pd.DataFrame,
    x_title: str,
    zero: bool = True,
    height: int = 0,
) -> Chart:
    """`table` has estimate, conf_low and conf_high."""
    at, estimate = np.arange(len(labels)), table.estimate.to_numpy()
    low, high = table.conf_low.to_numpy(), table.conf_high.to_numpy()
    layers = [
        *([upright_line(0)] if zero else []),
        Layer("segments", {"x": low, "x2": high, "y": at}, palette.FIT, size=2.5),
        Layer("points", {"x": estimate, "y": at}, palette.FIT, size=60, opacity=1),
    ]
    x = axis_over(x_title, low, high, estimate, [0] if zero else [])
    return Chart(title, x, category_axis(labels), layers, height=height or height_for(labels))


def bars(
    title: str, labels: Sequence[object], values: ArrayLike, x_title: str, colour: str = palette.FIT
) -> Chart:
    return stacked(title, labels, [(None, values, colour)], x_title)


def stacked(
    title: str, labels: Sequence[object], parts: Sequence[tuple[str | None, ArrayLike, str]], x_title: str
) -> Chart:
    """Horizontal bars, made of (name, lengths, colour) parts laid end to end."""
    at = np.arange(len(labels))
    ends = np.cumsum([np.zeros(len(at)), *(np.asarray(values, float) for _, values, _ in parts)], axis=0)
    layers = [
        Layer("boxes", {"x": start, "x2": stop, "y": at - 0.36, "y2": at + 0.36}, colour, name)
        for (name, _, colour), start, stop in zip(parts, ends, ends[1:], strict=False)
    ]
    height = height_for(labels) + 30 * (len(parts) > 1)
    return Chart(title, axis_over(x_title, ends, margin=0.02), category_axis(labels), layers, height=height)


def heat_map(title: str, matrix: pd.DataFrame) -> Chart:
    """Of correlations, from -1 to 1."""
    names, values = list(matrix.columns), matrix.to_numpy().ravel()
    y, x = np.divmod(np.arange(len(values)), len(names))
    cells = {"x": x - 0.48, "x2": x + 0.48, "y": y - 0.48, "y2": y + 0.48, "shade": (values + 1) / 2}
    layers = [Layer("boxes", cells, opacity=1)]
    if len(names) <= 12:
        layers.append(
            Layer("text", {"x": x, "y": y, "text": [number(round(r, 2)) for r in values]}, "#14171c", size=11)
        )
    caption = "Teal columns rise together; violet ones move in opposite directions; grey ones are unrelated."
    height = int(np.clip(110 + 30 * len(names), 240, 600))
    return Chart(
        title,
        category_axis(names, downward=False),
        category_axis(names),
        layers,
        height=height,
        caption=caption,
    )


def histogram(title: str, x: Axis, edges: ArrayLike, heights: ArrayLike, y_title: str, *over: Layer) -> Chart:
    edges, heights = np.asarray(edges, float), np.asarray(heights, float)
    boxes = Layer("boxes", {"x": edges[:-1], "x2": edges[1:], "y": 0 * heights, "y2": heights}, opacity=0.6)
    tops = [layer.table["y"] for layer in over if "y" in layer.table]
    return Chart(title, x, replace(axis_over(y_title, [0], heights, *tops), low=0), [boxes, *over])
