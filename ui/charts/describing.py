"""Charts of a table before any model: a distribution, where the gaps are, and every pair of columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from core.arrays import Array
from core.data.columns import distribution
from core.formatting import number
from core.messages import FitlineError

from . import categories, palette
from .plot import Axis, Chart, Layer, axis_over, category_axis

_HALF_CELL, _BARS = 0.44, 12


def spread_of(values: pd.Series, title: str, height: int = 260) -> Chart:
    counts, name = distribution(values.to_frame("values"), "values", 20), f"Distribution of {title}"
    if counts.empty:
        raise FitlineError("This column has no value in the rows that are kept.")
    if "level" in counts:
        if isinstance(values.dtype, pd.CategoricalDtype):
            order = {str(level): at for at, level in enumerate(values.cat.categories)}
            counts = counts.sort_values("level", key=lambda levels: levels.map(order))
        return categories.bars(name, list(counts.level), counts["count"], "Rows", palette.DATA)
    edges = np.append(counts.low, counts.high.iloc[-1:])
    is_date = edges.dtype.kind == "M"
    edges = (edges - np.datetime64(0, "s")) / np.timedelta64(1, "D") if is_date else edges
    axis = replace(axis_over(title, edges, date=is_date), loose=False)
    return replace(categories.histogram(name, axis, edges, counts["count"], "Rows"), height=height)


def gaps(stretches: pd.DataFrame, names: Sequence[str], rows: "pd.Index[int]") -> Chart:
    """`stretches` is from `missing_map`. A mark's height is the share of its rows that are missing."""
    at = stretches.column.map({name: at for at, name in enumerate(names)}).to_numpy(float)
    half = 0.08 + 0.3 * stretches.share.to_numpy()
    low, high, lines = rows.min() - 0.5, rows.max() + 0.5, np.arange(len(names))
    present = {
        "x": np.full(len(names), low),
        "x2": np.full(len(names), high),
        "y": lines - 0.38,
        "y2": lines + 0.38,
    }
    missing = {"x": stretches["first"] - 0.5, "x2": stretches["last"] + 0.5, "y": at - half, "y2": at + half}
    return Chart(
        "Where values are missing",
        Axis("Row in the file", low, high, "whole"),
        category_axis(names),
        [Layer("boxes", present, opacity=0.15), Layer("boxes", missing, palette.ALERT, "Missing")],
        height=categories.height_for(names) + 30,
    )


def scatter_matrix(titles: Sequence[str], cells: Array, correlations: Array, caption: str) -> Chart:
    """Points below the diagonal, histograms on it, and correlations above. `cells` has a row a column."""
    count = len(titles)
    low, high = np.fmin.reduce(cells, axis=1, keepdims=True), np.fmax.reduce(cells, axis=1, keepdims=True)
    shares = (cells / 2 - low / 2) / np.where(high > low, high / 2 - low / 2, 1)
    offsets = _HALF_CELL * (2 * shares - 1)
    first, second = np.array(list(combinations(range(count), 2))).T
    points = {
        "x": (first[:, None] + offsets[first]).ravel(),
        "y": (second[:, None] - offsets[second]).ravel(),
    }
    figures = {
        "x": second,
        "y": first,
        "text": [f"r = {number(round(r, 2))}" for r in correlations[first, second]],
    }

    heights = np.array([np.histogram(row[~np.isnan(row)], _BARS, (0, 1))[0] for row in shares])
    heights = heights / np.maximum(heights.max(axis=1, keepdims=True), 1)
    own = np.repeat(np.arange(count), _BARS)
    left = own + _HALF_CELL * np.tile(np.linspace(-1, 1, _BARS, endpoint=False), count)
    bars = {"x": left, "x2": left + 2 * _HALF_CELL / _BARS, "y": own + _HALF_CELL}
    bars["y2"] = bars["y"] - 2 * _HALF_CELL * heights.ravel()
    y, x = np.divmod(np.arange(count**2), count)
    frames = {"x": x - 0.48, "x2": x + 0.48, "y": y - 0.48, "y2": y + 0.48}
    layers = [
        Layer("boxes", frames, opacity=0.08),
        Layer("boxes", bars, opacity=0.6),
        Layer("points", points, size=10, opacity=0.5),
        Layer("text", figures, size=14),
    ]
    across, down = category_axis(titles, downward=False), category_axis(titles)
    return Chart(
        "Scatter-plot matrix", across, down, layers, height=min(160 + 80 * count, 700), caption=caption
    )
