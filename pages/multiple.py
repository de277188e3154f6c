"""Any number of predictors, and the model builder."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.formatting import number
from core.inference import standardized
from core.messages import FitlineError
from core.model.curves import Held, adjusted_points, effect_curve, held_frame, partners
from core.model.model import Model
from core.specs.spec import Penalty, Spec
from ui.charts import fits, palette
from ui.charts.plot import Chart, marker
from ui.panels.model import effects, maths, matrices, overlap, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure
from ui.shell.page import Page, Prompt
from ui.state.models import drawn_rows, fitted, promising
from ui.state.session import cached
from ui.state.sources import current_data, simulation
from ui.widgets import builder, pickers
from ui.widgets.controls import choose, segments, store, stored, switch
from ui.widgets.slider import slider


def render() -> None:
    simulated = simulation()
    picker_row = pickers.row()
    top, controls, main, side = stage.stage()
    controls = controls.container(height=350, border=False)
    if simulated and len(simulated.predictors) > 1:
        with controls:
            correlation = slider(
                "correlation",
                "Correlation",
                0,
                0.995,
                simulated.correlation,
                step=0.005,
                help="Of x1 with x2.",
            )
        simulated = simulation(correlation=correlation)
    data = current_data(simulated)
    with picker_row:
        spec, level = builder.build(data, Spec(pickers.numeric_response(), ()))
    if not spec.terms:
        raise FitlineError("Choose one or more predictors.")

    with controls:
        if stored("ridge") == "true":
            spec = replace(spec, penalty=_ridge(), errors="classical", cluster=None)
        model = fitted(data, spec)
        names = list(spec.predictors)
        varied = choose("vary", "Vary", names, pickers.strongest(spec.columns[0], list(model.ranges)))
        # Sliders before pickers, and the strongest first, so that the top one visibly moves the chart.
        others = [name for name in dict.fromkeys([*promising(spec.columns[0]), *names]) if name in names]
        others = sorted(
            (name for name in others if name != varied), key=lambda name: name not in model.ranges
        )
        held = effects.hold(model, [*others[: effects.MOST_AT_ONCE], varied])
    predicted = model.predict(held_frame(held, 1, {}), level).estimate.iloc[0]
    stage.headline(top, model, Figure("Prediction at the sliders", number(predicted), palette.GUESS))
    with main:
        show.chart(_slice(model, varied, held, predicted, level), selectable=True)
    with side:
        _coefficient_plot(model, level)

    stage.notes(model)
    own = {
        "Effects": lambda: effects.effects(model, level),
        "Correlations": lambda: overlap.overlap(model, simulated),
    }
    if len(names) == len(model.ranges) == 2:
        own["The plane"] = lambda: overlap.plane(model)
    if model.has_inference:
        own["Matrices"] = lambda: matrices.matrices(model)
    model_tabs(model, level, lambda: maths.least_squares(model), own)


def _ridge() -> Penalty:
    alpha = slider("alpha", "Ridge alpha", 1e-4, 100, 0.1, log=True)
    st.button("Remove the ridge", type="tertiary", on_click=lambda: store(ridge=None))
    return Penalty(alpha, 0, switch("standardise", "Standardise", True))


def _slice(model: Model, varied: str, held: Held, predicted: float, level: float) -> Chart:
    sample, by = drawn_rows(model), next(iter(partners(model, varied)), None)
    curve = effect_curve(model, varied, held, level, by, 40)
    chart = fits.effect_chart(model, varied, curve, by, height=340)
    at, layers, caption = held[varied], list(chart.layers), "The other predictors stay at their sliders."
    if isinstance(at, str):
        at = chart.x.labels.index(at) if at in chart.x.labels else np.nan
    elif by is None:
        layers.insert(
            0, sample.points(sample.numbers(varied), adjusted_points(model, varied, held, sample.positions))
        )
        caption = f"Each point is moved to where it would be at the sliders' values. {sample.caption}"
    y = sample.axis(model.spec.columns[0], curve.estimate, margin=0.12)
    return replace(
        chart,
        title="Prediction",
        y=y,
        layers=[*layers, marker(at, predicted, palette.GUESS)],
        caption=caption,
    )


def _coefficient_plot(model: Model, level: float) -> None:
    comparable = segments("scale", "Coefficients", ("Standardised", "Raw")) == "Standardised"
    with show.explained():
        show.chart(cached(_coefficients, model, level, comparable))


def _coefficients(model: Model, level: float, comparable: bool) -> Chart:
    table = standardized(model, level) if comparable else model.coefficients_at(level)
    chart = fits.coefficient_plot(
        table[int(model.spec.intercept) :], "SDs per SD" if comparable else "Per unit", 275
    )
    remark = "Each has its own unit, so sizes cannot be compared."
    if comparable:
        remark = (
            "On one scale, so sizes can be compared"
            + ", except a category's" * bool(model.design.levels)
            + "."
        )
    return replace(chart, caption=chart.caption + remark)


PAGE: Page = Page(
    "multiple",
    "Multiple regression",
    "Each coefficient is one predictor's slope while all the others stay fixed.",
    render,
    example="diabetes",
    short_title="Multiple",
    prompts=(
        Prompt(
            "Make coefficients unstable",
            "Drag the correlation towards 1. RMSE stays the same, yet the intervals of x1 and x2 balloon.",
            "plane",
            {"scale": "Raw", "tab": "Correlations"},
        ),
        Prompt(
            "Turn the plane",
            "Two predictors make a plane. Turn it until you see it edge on.",
            "auto",
            {"xs": ["weight", "year"], "tab": "The plane"},
            below=True,
        ),
        Prompt(
            "Break the normal equation",
            "Bring the near copy closer. The normal equation fails near 1e-8, long before QR and the SVD.",
            "plane",
            {"tab": "Matrices", "copy": True, "gap": 1e-4},
            below=True,
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
