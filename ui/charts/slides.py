"""A chart from the screen, made ready for a slide or a paper."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.design.rows import level_label

from . import palette
from .plot import Chart, Layer

MOST_GROUPS = len(palette.GROUPS)


def usual_title(chart: Chart) -> str:
    if chart.rows is not None and chart.x.title and chart.y.title:
        return f"{chart.y.title} against {chart.x.title}"
    return chart.title


def _is_slider_mark(chart: Chart, layer: Layer) -> bool:
    """The user's own guess over the data, or one point or rule that says where a slider stands."""
    is_single = all(len(np.atleast_1d(values)) == 1 for values in layer.table.values())
    return layer.colour == palette.GUESS and (is_single or chart.rows is not None)


def has_slider_marks(chart: Chart) -> bool:
    return any(_is_slider_mark(chart, layer) for layer in chart.layers)


def without_slider_marks(chart: Chart) -> Chart:
    return replace(chart, layers=[layer for layer in chart.layers if not _is_slider_mark(chart, layer)])


def coloured_by(chart: Chart, column: "pd.Series[Any]") -> Chart:
    assert chart.rows is not None
    codes, levels = pd.factorize(column.reindex(chart.rows["row"]), sort=True, use_na_sentinel=False)
    names = tuple("(missing)" if pd.isna(level) else level_label(level) for level in levels)
    layers = [
        replace(layer, table={**layer.table, "group": codes}) if layer.table is chart.rows else layer
        for layer in chart.layers
    ]
    return replace(chart, layers=layers, groups=names, grouped_by=str(column.name or ""))
