"""How a descent is going, and the tabs that explain it."""

import streamlit as st

from core.arrays import Array
from core.formatting import number
from core.lessons.descent import DIGITS, STEPS, Landscape, Outcome

from ...render import show
from ...state.slots import set_controls
from ..model.maths import step, tex

_FAILURES = {
    "diverges": "Diverging. Each step overshoots the valley by more than it corrects.",
    "steep_rows": "Diverging. A few rows curve more steeply than all of them together, "
    "so they need a smaller rate.",
}


def verdict(land: Landscape, outcome: Outcome, at: int, standardised: bool) -> None:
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


def coefficients(land: Landscape, weights: Array, at: int) -> None:
    table = land.model.coefficients[["term", "estimate"]].set_axis(["Term", "By the formula"], axis=1)
    table.insert(1, f"At step {at}", land.in_user_units(weights))
    show.table("Coefficients", table, DIGITS)


def maths(land: Landscape, weights: Array, rate: float, batch: int | None) -> None:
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
