"""Any number of predictors, and the model builder."""

from dataclasses import replace

import streamlit as st

from core.formatting import number
from core.inference import standardized
from core.messages import FitlineError
from core.model.dates import in_periods
from core.model.labels import with_labels
from core.model.model import Model
from core.reporting.statistics import coefficient_test
from core.specs.spec import Spec
from ui.charts import fits, palette
from ui.charts.describing import spread_of
from ui.charts.plot import Chart
from ui.charts.slices import Slice
from ui.panels.model import effects, groups, holding, matrices, method_maths, overlap, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.session import session
from ui.state.simulation import correlation_dial, preset, simulation
from ui.state.slots import Draft
from ui.widgets import builder, penalty_controls, pickers
from ui.widgets.controls import segments, switch
from ui.widgets.slider import dial_slider


def render() -> None:
    with pickers.row():
        draft = Draft(lambda: _first_model(defaults.numeric_response()))
        builder.response(draft, roles().numbers, _first_model)
        builder.predictors(draft, roles().predictors)
        builder.terms_menu(draft, with_groups=True)
        level = pickers.inference_menu(draft, method="huber")
    if not draft.spec.terms:
        _mean_alone(draft, level)
        return
    top, controls, main, side = stage.stage()
    # A long list of sliders scrolls, so that the chart stays beside it.
    controls = controls.container(height=350 if len(draft.spec.predictors) > 5 else "content", border=False)
    simulated = simulation()
    with controls:
        if (start := preset()) and len(start.predictors) > 1:
            dial_slider(correlation_dial(start), help="Of x1 with x2.")
        penalty_controls.ridge_if_any(draft)
        model = fitted(current_data(), draft.spec)
        varied, held = holding.vary_and_hold(model)
    sliced = Slice(model, varied, held, level)
    stage.headline(top, model, Figure("Prediction at the sliders", number(sliced.predicted), palette.GUESS))
    with main:
        _prediction(sliced)
    with side:
        _coefficient_plot(model, level)

    stage.notes(model)
    own = [
        Tab("effects", "Effects", lambda: effects.effects(model, level)),
        Tab("correlations", "Correlations", lambda: overlap.overlap(model, simulated)),
    ]
    if (
        len(model.spec.predictors) == len(model.ranges) == 2
        and not model.inputs.tied
        and model.method_label is None
    ):
        own.append(Tab("the_plane", "The plane", lambda: overlap.plane(model)))
    if model.spec.group is not None:
        own.insert(0, Tab("groups", "Groups", lambda: groups.groups(model, level)))
    if model.has_refits:
        own.append(Tab("matrices", "Matrices", lambda: matrices.matrices(model)))
    model_tabs(model, level, lambda: method_maths.of_numbers(model), *own)


def _first_model(response: str) -> Spec:
    return Spec(response, defaults.usual_predictors(response))


def _mean_alone(draft: Draft, level: float) -> None:
    """A one-sample t test or, with groups, the empty multilevel model."""
    if not draft.spec.intercept or draft.spec.penalty is not None:
        raise FitlineError("Choose one or more predictors.")
    model = fitted(current_data(), draft.spec)
    top, controls, main = stage.stage((2.3, 7.7))
    test = coefficient_test(model, model.coefficients_at(level).iloc[0], level)
    stage.headline(top, model, defined("intercept_test", test))
    with controls:
        show.text("Choose predictors above. Without any, the model is just the mean: a one-sample t test.")
    with main:
        show.chart(cached(_distribution, model))
    stage.notes(model)
    own = [Tab("groups", "Groups", lambda: groups.groups(model, level))] if model.spec.group else []
    model_tabs(model, level, lambda: method_maths.of_numbers(model), *own)


def _distribution(model: Model) -> Chart:
    return spread_of(model.cells([model.response])[model.response], model.codebook.title(model.response))


def _prediction(sliced: Slice) -> None:
    sample, picture = drawn_rows(sliced.model), st.container()
    conditions = holding.conditions(sliced.model, sliced.held, sliced.varied, sliced.by)

    def drawn(adjusted: bool) -> Chart:
        return replace(sliced.among_rows(sample, adjusted), conditions=conditions)

    hint = "Moves each point to where it would be if the other predictors were at their sliders."
    adjusted = sliced.can_adjust and switch(
        "adjusted", "Adjust the points for the other predictors", help=hint
    )
    with picture:
        show.chart(chart := drawn(adjusted), selectable=True)
    if sliced.can_adjust:
        session().drawn.adjustable[chart.title] = adjusted, drawn


def _coefficient_plot(model: Model, level: float) -> None:
    comparable = segments("scale", "Coefficients", {"standardised": "Standardised", "raw": "Raw"}) != "raw"
    with show.explained():
        show.chart(cached(_coefficients, model, level, comparable))


def _coefficients(model: Model, level: float, comparable: bool) -> Chart:
    table = with_labels(model, standardized(model, level) if comparable else model.coefficients_at(level))
    chart = fits.coefficient_plot(
        (table if comparable else in_periods(model, table))[int(model.spec.intercept) :],
        "Standardised" if comparable else "Per unit",
        275,
    )
    if not comparable:
        remark = "Each has its own unit, so sizes cannot be compared."
    elif model.levels:
        remark = "On one scale, so sizes can be compared, except a category's."
    else:
        remark = "On one scale, so sizes can be compared."
    return replace(chart, caption=chart.caption + remark)


PAGE: Page = Page(
    "multiple",
    "Multiple regression",
    "Each coefficient is one predictor's slope while all the others stay fixed.",
    render,
    example="diabetes",
    short_title="Multiple",
    known_as="many predictors",
    prompts=(
        Prompt(
            "Make coefficients unstable",
            "Drag the correlation towards 1. RMSE stays the same, yet the intervals of x1 and x2 balloon.",
            "plane",
            {"scale": "raw", "tab": "correlations"},
        ),
        Prompt(
            "Turn the plane",
            "Two predictors make a plane. Turn it until you see it edge on.",
            "auto",
            {"xs": ["weight", "year"], "tab": "the_plane"},
            below=True,
        ),
        Prompt(
            "Break the normal equation",
            "Bring the near copy closer. The normal equation fails near 1e-8, long before QR and the SVD.",
            "plane",
            {"tab": "matrices", "copy": True, "gap": 1e-4},
            below=True,
        ),
        Prompt(
            "Shrink the groups",
            "Drag the spread down to 0, then far up. Which schools leave the common line last, and why?",
            "schools",
            {"group": "school", "tab": "groups"},
            below=True,
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
