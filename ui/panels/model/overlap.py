"""How predictors relate to one another, and two of them as a plane."""

import numpy as np
import streamlit as st

from core.data.columns import correlations
from core.data.simulation import Simulation
from core.lessons.plane import plane_view
from core.lessons.sampling import resample
from core.messages import FitlineError
from core.model.model import Model

from ...charts import categories, palette
from ...charts.plot import Axis, Chart, Layer, marker, point_size
from ...render import show
from ...state.cache import cached
from ...state.models import drawn_rows
from ...widgets.slider import slider

_MOST_COLUMNS = 30


def overlap(model: Model, simulated: Simulation | None) -> None:
    if not model.ranges:
        raise FitlineError("Correlations need a predictor that is a number.")
    left, right = st.columns([3, 2])
    with left:
        show.chart(cached(_heat_map, model))
    with right:
        show.text(
            "Where two predictors move together, the data cannot say which of them matters. "
            "Their coefficients then swing in opposite directions from sample to sample, while predictions "
            "stay steady."
        )
        if simulated and len(simulated.predictors) > 1 and not simulated.binary:
            show.chart(_cloud(simulated))


def _heat_map(model: Model) -> Chart:
    names = (model.response, *model.ranges)[:_MOST_COLUMNS]
    matrix = correlations(model.cells(names), names).rename(columns=model.codebook.label)
    return categories.heat_map("Correlations", matrix)


def _cloud(simulated: Simulation) -> Chart:
    first, second = cached(resample, simulated).estimates()[1:3, :300]
    reach = 20 * simulated.noise / (simulated.high - simulated.low) * np.sqrt(12 / simulated.size)
    truth = simulated.coefficients[1:3]
    x, y = (Axis(f"Coefficient of x{at + 1}", value - reach, value + reach) for at, value in enumerate(truth))
    estimates = Layer(
        "points", {"x": first, "y": second}, palette.FIT, "300 fresh samples", size=14, opacity=0.45
    )
    return Chart(
        "Estimates in fresh samples",
        x,
        y,
        [estimates, marker(truth[0], truth[1], palette.TRUTH, "Truth")],
        height=280,
    )


def plane(model: Model) -> None:
    controls, picture = st.columns([1, 3])
    with controls:
        degrees = slider("turn", "Turn, in degrees", 0, 360, 330, step=1)
        show.caption("Each stalk is one row's residual: its height above or below the fitted surface.")
    sample = drawn_rows(model)
    view = plane_view(model, sample.positions, degrees)
    layers = [
        Layer("line", view.box, palette.GUIDE, size=1),
        Layer("segments", view.drops, opacity=0.35),
        Layer("line", view.mesh, palette.FIT, size=1.2, opacity=0.8),
        Layer("points", view.points, size=0.8 * point_size(len(sample.positions))),
        Layer("text", view.labels, palette.GUIDE, size=14),
    ]
    with picture:
        axes = Axis("", -1.9, 1.9, "hidden"), Axis("", -1.8, 1.5, "hidden")
        show.chart(Chart("The fitted plane", *axes, layers, height=420, caption=sample.caption))
