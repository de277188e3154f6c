"""Curves, and how much bending is too much."""

from contextlib import suppress

import streamlit as st

from core.data.dataset import Dataset
from core.formatting import number
from core.lessons.degrees import best_degree, errors_by_degree, errors_by_df, of_degree, spline_of
from core.messages import FitlineError, quoted
from core.model.curves import fitted_curve
from core.model.model import Model
from core.specs import editing
from core.specs.spec import Spec
from core.specs.terms import Poly
from ui.charts import palette
from ui.charts.fits import curve_layers
from ui.charts.plot import Chart, Layer
from ui.panels.lessons import degrees
from ui.panels.model import maths, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import defined
from ui.state.cache import cached
from ui.state.data import current_data
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.simulation import simulation
from ui.widgets import pickers
from ui.widgets.controls import segments
from ui.widgets.slider import whole_slider

HIGHEST = 15
_CURVES = {"polynomial": "Polynomial", "spline": "Spline"}


def render() -> None:
    with pickers.row():
        draft = pickers.numeric_pair(lambda name: Poly(name, 3))
        is_spline = segments(draft.part("curve", _curve, _with_curve), "Curve", _CURVES) == "spline"
        level = pickers.inference_menu(draft)
    response, (predictor,) = draft.spec.response_column, draft.spec.predictors
    highest = cached(_highest, current_data(), editing.with_degree(draft.spec, predictor, 1))
    top, controls, main, side = stage.stage()
    with controls:
        errors = cached(errors_by_df if is_spline else errors_by_degree, highest)
        best, most, degree = best_degree(errors), len(errors), 1
        label = "Spline df" if is_spline else "Degree"
        if most > 1:
            part = draft.part("degree", lambda spec: min(_bends(spec), most), _with_bends)
            hint = (
                "Degrees of freedom: one more adds a knot."
                if is_spline
                else "The highest power of the predictor."
            )
            degree = whole_slider(part, label, 1, most, 3, help=hint)
            st.button(f"Take the best: {best}", width="stretch", on_click=part.change, args=[best, label])
            show.text(degrees.diagnosis(errors, degree, best))
        if most < HIGHEST:
            show.caption(
                f"The degree stops at {most}: {quoted(predictor)} has too few clearly different values, "
                "or values too extreme, to determine a curve with more bends."
            )
    model = cached(spline_of if is_spline else of_degree, highest, degree)
    stage.headline(top, model, defined("held_out_rmse", number(errors.held_out[degree - 1])))

    sample, curve = drawn_rows(cached(of_degree, highest, 1)), cached(fitted_curve, model, level, 160)
    layers = [sample.points(sample.numbers(predictor), sample.observed), *curve_layers(curve, level)]
    if is_spline:
        rival = cached(fitted_curve, cached(of_degree, highest, degree), level, 160)
        knots = {"x": model.knots[predictor]}
        layers += [
            Layer(
                "line", {"x": rival.x, "y": rival.estimate}, palette.GUESS, "Polynomial of equal df", size=1.5
            ),
            Layer("upright", knots, palette.GUIDE, "Knots", size=1, opacity=0.5, dashed=True),
        ]
    layers += stage.truth(simulation(), response, predictor, curve.x.to_numpy())
    with main:
        axes = sample.axis(predictor), sample.axis(response, margin=0.2)
        show.chart(Chart("Points and curve", *axes, layers, caption=sample.caption), selectable=True)
    with side:
        show.chart(degrees.error_chart(errors, degree, best, label))
    stage.notes(model)
    model_tabs(
        model,
        level,
        lambda: maths.least_squares(model) if is_spline else degrees.polynomial_maths(model, degree),
    )


def _highest(data: Dataset, line: Spec) -> Model:
    """The fit of the highest degree whose powers a float can hold."""
    for degree in range(HIGHEST, 1, -1):
        with suppress(FitlineError):
            return fitted(data, editing.with_degree(line, line.predictors[0], degree))
    return fitted(data, line)


def _curve(spec: Spec) -> str:
    return "spline" if editing.splines(spec) else "polynomial"


def _bends(spec: Spec) -> int:
    """The polynomial's degree, or the spline's df."""
    return (editing.degrees(spec) | editing.splines(spec)).get(spec.predictors[0], 1)


def _with_curve(spec: Spec, curve: str, bends: int | None = None) -> Spec:
    shaped = editing.with_spline if curve == "spline" else editing.with_degree
    return shaped(spec, spec.predictors[0], bends or _bends(spec))


def _with_bends(spec: Spec, bends: float) -> Spec:
    return _with_curve(spec, _curve(spec), int(bends))


def _can_change(shown: Spec, wanted: Spec) -> bool:
    same_columns = (wanted.response, wanted.predictors) == (shown.response, shown.predictors)
    return same_columns and editing.have_same_options(shown, wanted)


PAGE: Page = Page(
    "polynomial",
    "Polynomial regression",
    "More bends always fit these rows better. Only rows that the fit never saw can say when to stop.",
    render,
    can_change=_can_change,
    example="curve",
    known_as="curves, splines",
    short_title="Polynomial",
    prompts=(
        Prompt(
            "Overfit",
            "Drag the degree up to 15. R² only ever rises, while the held-out error turns and climbs.",
            "curve",
            {"degree": 1},
        ),
        Prompt(
            "Cure it with data",
            "Degree 15 is wild on 30 rows. Raise the rows in the sidebar and watch it settle on the truth.",
            "curve",
            {"degree": 15},
        ),
        Prompt(
            "A real curve",
            "Fuel use is not straight in horsepower. How many bends are real?",
            "auto",
            {"degree": 1},
        ),
        Prompt(
            "A spline against a polynomial",
            "Drag the df up. Both have as many coefficients, but only the polynomial swings at the edges.",
            "curve",
            {"curve": "spline", "degree": 6},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
