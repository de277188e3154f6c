"""Each predictor's effect, and the rows that determine one coefficient."""

import numpy as np
import streamlit as st

from core.formatting import number
from core.inference import AddedVariable, added_variable
from core.messages import FitlineError
from core.model.labels import variable_label, with_labels
from core.model.model import Model

from ...charts import palette
from ...charts.fits import typical_effects
from ...charts.plot import Chart, Layer, axis_over
from ...render import show
from ...render.tiles import in_grid
from ...state.cache import cached
from ...state.models import drawn_rows
from ...widgets.controls import choose
from .holding import some_of


def effects(model: Model, level: float) -> None:
    if not model.has_terms:
        raise FitlineError("Choose a predictor, and its effect appears here.")
    show.text("The prediction as one predictor varies, with the others at their median or commonest value.")
    for chart in in_grid(cached(typical_effects, model, tuple(some_of(model.inputs.varied)), level), 3):
        show.chart(chart)
    if model.has_refits:
        _added_variable(model)


def _added_variable(model: Model) -> None:
    show.heading("Added-variable plot")
    labels = list(with_labels(model, model.coefficients).term)
    positions = {name: at for at, name in enumerate(model.coefficient_names) if at >= model.spec.intercept}
    if not positions:
        return
    left, right = st.columns([2, 3])
    with left:
        at = positions[
            choose("added", "Coefficient", list(positions), shown=lambda name: labels[positions[name]])
        ]
        sample, found = drawn_rows(model), cached(_of_drawn_rows, model, at)
        show.text(
            "Both axes show what is left once the other terms are accounted for. The line's slope, "
            f"{number(found.slope)}, is this coefficient, so the points that tilt the line are the rows "
            "that move it."
        )
    x, y = found.points.x.to_numpy(), found.points.y.to_numpy()
    ends, response = np.array([x.min(), x.max()]), variable_label(model.codebook, model.spec.response)
    axes = axis_over(f"{labels[at]}, given the others", x), axis_over(f"{response}, given the others", y)
    layers = [sample.points(x, y), Layer("line", {"x": ends, "y": found.slope * ends}, palette.FIT)]
    with right:
        show.chart(
            Chart("Added-variable plot", *axes, layers, height=280, caption=sample.caption), selectable=True
        )


def _of_drawn_rows(model: Model, position: int) -> AddedVariable:
    return added_variable(model, position, drawn_rows(model).positions)
