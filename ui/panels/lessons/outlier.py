"""One outlier under least squares and Huber's method together."""

import numpy as np
import streamlit as st

from core.formatting import number, percent
from core.lessons.outlier import pulled, true_line
from core.model.model import Model

from ...charts import palette
from ...charts.plot import Axis, Chart, Layer, marker
from ...render import show
from ...render.markup import Figure
from ...state.cache import cached
from ...widgets.slider import slider

_FURTHEST = 18


def outlier() -> None:
    controls, picture = st.columns([3, 7])
    with controls:
        off = slider(
            "outlier", "Outlier's distance from the line", -16, 16, -10, step=0.5, colour=palette.GUESS
        )
        at = slider("outlier_x", "Outlier's x", 0, _FURTHEST, 9, step=0.5, colour=palette.GUESS)
        frame, squares, huber = cached(pulled, at, off)
        show.figures(
            Figure("Least-squares slope", number(squares.estimates[1], 3), palette.ALERT),
            Figure("Huber slope", number(huber.estimates[1], 3), palette.FIT),
            Figure("Outlier's weight under Huber", percent(huber.rows.weight.iloc[-1], 2), palette.GUESS),
        )
        show.text(
            "Under least squares a point pulls harder the further it lies. Under Huber's method its pull "
            "stops growing. A point far out along x still tilts both lines."
        )
    ends = np.array([-1.0, _FURTHEST + 1])

    def line(model: Model) -> dict[str, np.ndarray]:
        return {"x": ends, "y": model.estimates[0] + model.estimates[1] * ends}

    layers = [
        Layer("line", {"x": ends, "y": true_line(ends)}, palette.TRUTH, "Truth", size=2, dashed=True),
        Layer("line", line(squares), palette.ALERT, "Least squares"),
        Layer("line", line(huber), palette.FIT, "Huber"),
        Layer("points", {"x": frame.x[:-1], "y": frame.y[:-1]}, size=60, opacity=0.9),
        marker(at, frame.y.iloc[-1], palette.GUESS),
    ]
    axes = Axis("x", *ends), Axis("y", -16, 38)
    with picture:
        show.chart(Chart("An outlier", *axes, layers, height=360, caption="Simulated points, not your data."))
