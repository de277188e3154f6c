"""Two predictors: the points, the fitted surface and their box, seen from any side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..model.model import Model
from .surfaces import Table, paths

_TILT = np.radians(20)


@dataclass(frozen=True)
class PlaneView:
    points: Table
    drops: Table  # from each point to the surface
    mesh: Table
    box: Table
    labels: Table


def plane_view(model: Model, positions: Array, degrees: float) -> PlaneView:
    names, rows = list(model.ranges), model.matrix.rows.subset(positions)
    observed = model.observed(positions)
    lows, highs = np.array([*model.ranges.values(), (observed.min(), observed.max())]).T
    spans, turn = np.where(highs > lows, highs - lows, 1), np.radians(degrees)
    camera = np.array(
        [
            [np.cos(turn), -np.sin(turn), 0],
            [np.sin(turn) * np.sin(_TILT), np.cos(turn) * np.sin(_TILT), np.cos(_TILT)],
        ]
    )

    def seen(unit: Array) -> Array:
        return np.asarray(camera @ (2 * unit.T - 1))

    def on_surface(floor: Array) -> Array:
        heights = model.predict(pd.DataFrame(lows[:2] + floor * spans[:2], columns=names)).estimate
        return np.column_stack([floor, (heights - lows[2]) / spans[2]])

    data = (np.column_stack([*map(rows.numbers, names), observed]) - lows) / spans
    (x, y), (_, foot) = seen(data), seen(on_surface(data[:, :2]))
    steps = np.linspace(0, 1, 9)
    grid = seen(on_surface(np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2))).reshape(2, 9, 9)
    edges = np.array([[0, 0, 1], [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0]])
    label_x, label_y = seen(np.array([[0.6, -0.1, 0], [-0.1, 0.6, 0], [0, 0, 1.06]]))
    titles = [*(f"{name} →" for name in names), str(model.response)]
    return PlaneView(
        {"x": x, "y": y},
        {"x": x, "y": y, "x2": x, "y2": foot},
        paths([*grid.transpose(1, 0, 2), *grid.transpose(2, 0, 1)]),
        paths([seen(edges)]),
        {"x": label_x, "y": label_y, "text": np.array(titles)},
    )
