"""Walking downhill to the answer that the formula gives at once."""

import streamlit as st

from core.arrays import Array
from core.formatting import number
from core.lessons.descent import DIGITS, STEPS, Landscape, Outcome, landscape
from core.lessons.line import round_to
from core.specs.spec import Spec
from ui.charts import descent, palette
from ui.panels.model import stage
from ui.panels.model.maths import step, tex
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.slots import Draft, reset_on_change, set_controls
from ui.widgets import builder, pickers
from ui.widgets.controls import segments, switch
from ui.widgets.slider import slider, whole_slider

_METHODS = {"batch": "Batch", "mini_batch": "Mini-batch", "stochastic": "Stochastic"}
_FAILURES = {
    "diverges": "Diverging. Each step overshoots the valley by more than it corrects.",
    "steep_rows": "Diverging. A few rows curve more steeply than all of them together, "
    "so they need a smaller rate.",
}


def render() -> None:
    with pickers.row():
        draft = Draft(lambda: _first_model(defaults.numeric_response()), numbers=lambda spec: spec.predictors)
        builder.response(draft, roles().numbers, _first_model)
        names = builder.predictors(draft, roles().numbers)
        method = segments(
            "method", "Rows in each step", _METHODS, help="All of them, a few, or a single one."
        )
    model, response = fitted(current_data(), draft.spec), draft.spec.response_column
    top, controls, main, side = stage.stage((2.4, 4.1, 3.5))
    with controls:
        stepper, rates = st.container(), st.container()
        batch = {"batch": None, "stochastic": 1}.get(method, 0)
        if batch == 0:
            batch = whole_slider("batch", "Rows in a batch", 2, 64, 8)
        standardised = switch(
            "standardise", "Standardise", help="Centre each predictor and divide it by its SD."
        )
        land = cached(landscape, model, standardised)
        limit = land.stable_rate
        reset_on_change((response, names, standardised, method), "rate")
        with rates:
            usual = limit * (0.1 if standardised or batch else 0.2) / (len(names) if batch == 1 else 1)
            rate = slider(
                "rate", "Learning rate", limit / 1000, 3 * limit, round_to(usual, usual / 10), log=True
            )
        path = cached(Landscape.path, land, rate, batch)
        losses, last = land.loss(path), len(path) - 1  # a path that diverges ends early
        with stepper:
            at = min(int(slider("step", "Step", 0, last, 4, step=1, playable=True)), last)
        _verdict(land, land.outcome(path, rate, batch), at, standardised)

    figures = (
        Figure(f"Loss at step {at}", number(losses[at]), palette.GUESS),
        Figure("Least", number(land.least), palette.FIT),
    )
    stage.headline(top, model, *figures, defined("stable_rate", number(limit, 3)))
    with main:
        show.chart(
            descent.path_on_contours(land, path, at)
            if len(names) == 1
            else descent.convergence(land, path, at)
        )
    with side:
        if len(names) == 1:
            show.chart(descent.moving_line(land, drawn_rows(model), path[at]))
        show.chart(descent.loss_curve(land, losses, at, 165 if len(names) == 1 else 340))
    stage.notes(model)
    model_tabs(
        model,
        pickers.level_in_force(),
        lambda: _maths(land, path[at], rate, batch),
        Tab("coefficients", "Coefficients", lambda: _coefficients(land, path[at], at)),
    )


def _first_model(response: str) -> Spec:
    numbers = [name for name in roles().numbers if name != response]
    return Spec(response, tuple([defaults.strongest(response, numbers) or numbers[0]] if numbers else []))


def _verdict(land: Landscape, outcome: Outcome, at: int, standardised: bool) -> None:
    if outcome.kind in _FAILURES:
        show.note(_FAILURES[outcome.kind], "problem")
        remedy = "Use a stable rate"
    else:
        show.caption(_progress(land, outcome, at, standardised))
        remedy = "Use a better rate"
    if outcome.better_rate is not None:
        st.button(remedy, width="stretch", on_click=lambda: set_controls(remedy, rate=outcome.better_rate))


def _progress(land: Landscape, outcome: Outcome, at: int, standardised: bool) -> str:
    if outcome.kind == "arrives":
        if at < outcome.step:
            return f"Still on its way. It arrives at step {outcome.step}."
        return f"Arrived at step {outcome.step}: the formula's answer, to {DIGITS} digits."
    if outcome.kind == "jitters":
        return "Each step sees other rows, so it jitters. A smaller rate jitters less but moves more slowly."
    if outcome.kind == "small_rate":
        return f"Slow: the rate is too small to arrive in {STEPS} steps."
    if outcome.kind == "large_rate":
        return f"Slow: at this rate it swings from side to side, and does not settle in {STEPS} steps."
    cause = (
        f"Slow: the valley is {number(land.narrowness, 2)} times as curved across as along, "
        f"so no rate arrives in {STEPS} steps."
    )
    return cause if standardised else f"{cause} Try Standardise."


def _coefficients(land: Landscape, weights: Array, at: int) -> None:
    table = land.model.coefficients[["term", "estimate"]].set_axis(["Term", "By the formula"], axis=1)
    table.insert(1, f"At step {at}", land.in_user_units(weights))
    show.table("Coefficients", table, DIGITS)


def _maths(land: Landscape, weights: Array, rate: float, batch: int | None) -> None:
    gradient = land.gradient(weights)[-1]
    step(
        "The loss is the mean squared error. Its gradient points uphill, so each step goes the other way.",
        r"J(w) = \frac{1}{n}\lVert Xw - y\rVert^2 \qquad \nabla J = \frac{2}{n} X^\top (Xw - y) \qquad w "
        r"\leftarrow w - \eta \nabla J",
    )
    step(
        "From this step, the last predictor's weight moves like this on average. Each batch differs."
        if batch
        else "From this step, the last predictor's weight moves like this.",
        rf"{tex(weights[-1])} - {tex(rate)} \times {tex(gradient)} = {tex(weights[-1] - rate * gradient)}",
    )
    step(
        "Along a direction of curvature λ, each step multiplies the distance to the answer by 1 − ηλ. That "
        "shrinks only while η is under 2 / λ, for the largest eigenvalue λ of 2XᵀX / n.",
        rf"\eta < \frac{{2}}{{{tex(land.curvatures[0])}}} = {tex(land.stable_rate, 4)}",
    )


PAGE: Page = Page(
    "gradient_descent",
    "Gradient descent",
    "Start anywhere, and keep stepping downhill on the loss. The formula's answer is the target.",
    render,
    example="line42",
    prompts=(
        Prompt(
            "Make it diverge, and mend it",
            "Just past the largest stable rate, every step lands higher. Press Play, "
            "then drag the rate down.",
            "line42",
            {"rate": 0.495, "step": 2},
        ),
        Prompt(
            "Round the valley",
            "In this narrow valley 300 steps are not enough. Switch on Standardise.",
            "auto",
            {"xs": ["acceleration"], "step": 300},
        ),
        Prompt(
            "One row at a time",
            "Press Play. Single rows give cheap, noisy steps that reach the valley but never quite settle.",
            "line42",
            {"method": "stochastic", "step": 0},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
