"""One predictor, one line."""

import streamlit as st

from core.data.moving import MOVED
from core.formatting import number
from core.lessons.line import Line, line_sums
from core.model.curves import fitted_curve, held_frame
from core.model.model import Model
from core.specs.editing import with_method
from ui.charts import palette
from ui.charts.fits import curve_layers, effect_chart, jitter
from ui.charts.plot import Chart, Layer, axis_over, level_line, marker
from ui.panels.lessons import guessing_game, moved_point, outlier
from ui.panels.lessons import line as line_lessons
from ui.panels.model import calibration, holding, method_maths, stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state.cache import cached
from ui.state.data import DRAG_MODE, current_data
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.session import document
from ui.state.slots import Draft, reset_on_change
from ui.widgets import pickers
from ui.widgets.controls import hidden, segments, switch

_MODES = {"fit": "The fit", "guess_the_line": "Guess the line", DRAG_MODE: "Drag a point"}


def render() -> None:
    with pickers.row():
        draft = pickers.numeric_pair()
        modes = st.container(width="content")
        level = pickers.inference_menu(draft, method="huber")
    response, (predictor,) = draft.spec.response_column, draft.spec.predictors
    reset_on_change((response, predictor), "slope", "height", MOVED)
    if calibration.has_options(draft.spec):  # the games are about the plain line
        calibration.page(draft, level)
        return
    model = fitted(current_data(), draft.spec)
    with modes:
        mode = _mode(model)
    with hidden():
        is_calibrating = calibration.is_on(draft)
    if mode == "fit" and is_calibrating:
        calibration.page(draft, level)
        return
    guessed = None
    if mode == "fit":
        _plain_fit(draft, model, level)
    elif mode == DRAG_MODE:
        moved_point.drag_a_point(model)
    elif (guessed := guessing_game.play(model, level)) is None:  # the tabs would give the answer away
        return
    stage.notes(model)
    _tabs(model, level, guessed)


def _tabs(model: Model, level: float, guessed: Line | None) -> None:
    outlier_lesson = Tab("an_outlier", "An outlier", outlier.outlier)
    if model.discounts_outliers:
        model_tabs(model, level, lambda: method_maths.of_numbers(model), outlier_lesson)
        return
    sums = line_sums(model)
    model_tabs(
        model,
        level,
        lambda: line_lessons.closed_form(model, sums),
        Tab("the_parabola", "The parabola", lambda: line_lessons.parabola(sums, guessed or sums.best)),
        Tab("r_drawn", "R², drawn", lambda: line_lessons.r_squared(drawn_rows(model), sums)),
        outlier_lesson,
    )


def _mode(model: Model) -> str:
    if model.discounts_outliers:  # guessing is about least squares
        return segments("mode", "Show", {each: _MODES[each] for each in ("fit", DRAG_MODE)})
    return segments("mode", "Show", _MODES, "fit" if document().sample is None else "guess_the_line")


def _plain_fit(draft: Draft, model: Model, level: float) -> None:
    sample, (predictor,) = drawn_rows(model), model.spec.predictors
    axes = sample.axis(predictor), sample.axis(model.response, margin=0.1)
    top, controls, main, side = stage.stage()
    with controls:
        held = holding.hold(model, [predictor])
        hint = "Where a new row will probably lie."
        bands = model.has_prediction_intervals and switch("bands", "Prediction band", help=hint)
        if model.has_prediction_intervals:
            calibration.is_on(draft)
    predicted = model.predict(held_frame(held, 1, {}), level).estimate.iloc[0]
    stage.headline(top, model, Figure("Prediction at the slider", number(predicted), palette.GUESS))
    x = sample.numbers(predictor)
    curve = cached(fitted_curve, model, level)
    fit = curve_layers(curve, level, bands)
    if predictor in model.inputs.yes_or_no:
        x, fit = x + jitter(len(x), 0.25), list(effect_chart(model, predictor, curve).layers)
    layers = [
        sample.points(x, sample.observed),
        *fit,
        marker(float(held[predictor]), predicted, palette.GUESS),
    ]
    if model.discounts_outliers:
        plain = cached(fitted_curve, fitted(current_data(), with_method(model.spec, None)), level)
        layers.append(
            Layer("line", {"x": plain.x, "y": plain.estimate}, palette.ALERT, "Least squares", dashed=True)
        )
    with main:
        show.chart(Chart("Points and lines", *axes, layers, caption=sample.caption), selectable=True)
    misses = sample.observed - model.predicted(sample.positions)
    with side:
        layers = [level_line(0, palette.FIT), sample.points(x, misses)]
        caption = "How far each row lies from the line. A pattern here is one that the line misses."
        show.chart(Chart("Residuals", axes[0], axis_over("Residual", misses), layers, caption=caption))


PAGE: Page = Page(
    "simple",
    "Simple regression",
    "Of all straight lines, least squares picks the one whose squared errors have the least total area.",
    render,
    example="line",
    short_title="Simple",
    known_as="one predictor",
    prompts=(
        Prompt(
            "Guess the line",
            "Make the squares as small as you can. Then switch on the best line and see how close you came.",
            "line",
            {"best": False, "data.size": 15},
        ),
        Prompt(
            "Drag an outlier",
            "Drag the rightmost point far down, then a middle one just as far. Which tilts the line more?",
            "line",
            {"mode": DRAG_MODE, "data.size": 15},
        ),
        Prompt(
            "Same numbers, different story",
            "Try y1 with x1, y2 with x2, and so on. All four have the same line and R². "
            "Only one deserves it.",
            "anscombe",
            {"y": "y2", "x": "x2", "squares": False, "tab": "checks"},
        ),
        Prompt(
            "Resist an outlier",
            "Drag the outlier further away. Least squares follows it, and Huber's line stops. "
            "Then move it far right.",
            "line",
            {"tab": "an_outlier"},
            below=True,
        ),
        Prompt(
            "Calibrate an instrument",
            "Drag the measured signal down to 20. Then weight by 1/x², and watch the interval narrow.",
            "assay",
            {"mode": "fit", "calibration": True},
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
