"""Walking downhill to the answer that the formula gives at once."""

import streamlit as st

from core.formatting import number
from core.lessons.descent import Landscape, landscape
from core.lessons.line import round_to
from core.specs.spec import Spec
from ui.charts import descent, palette
from ui.panels.lessons import descending
from ui.panels.model import stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure, defined
from ui.render.show import Tab
from ui.state import defaults
from ui.state.cache import cached
from ui.state.data import current_data, roles
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.slots import Draft, reset_on_change
from ui.widgets import builder, pickers
from ui.widgets.controls import segments, switch
from ui.widgets.slider import slider, whole_slider

_METHODS = {"batch": "Batch", "mini_batch": "Mini-batch", "stochastic": "Stochastic"}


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
        batch = _batch_size(method)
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
        descending.verdict(land, land.outcome(path, rate, batch), at, standardised)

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
        lambda: descending.maths(land, path[at], rate, batch),
        Tab("coefficients", "Coefficients", lambda: descending.coefficients(land, path[at], at)),
    )


def _batch_size(method: str) -> int | None:
    """None for all rows."""
    if method == "mini_batch":
        return whole_slider("batch", "Rows in a batch", 2, 64, 8)
    return 1 if method == "stochastic" else None


def _first_model(response: str) -> Spec:
    numbers = [name for name in roles().numbers if name != response]
    return Spec(response, tuple([defaults.strongest(response, numbers) or numbers[0]] if numbers else []))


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
