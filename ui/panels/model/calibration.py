"""A line through standards, and the x that a measured y points to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from core.formatting import day, digits_to_tell_apart, number, percent, rounded
from core.inference.calibration import solve_for, unknowns
from core.messages import FitlineError, quoted
from core.model.curves import fitted_curve
from core.model.model import Model
from core.specs.editing import with_weights
from core.specs.spec import Spec
from core.work.document import Document

from ...charts import palette
from ...charts.fits import curve_layers
from ...charts.plot import Axis, Chart, Layer, axis_over, level_line, marker
from ...render import show, tables
from ...render.markup import Figure
from ...render.show import Tab
from ...state.cache import cached
from ...state.data import current_data
from ...state.models import drawn_rows, fitted
from ...state.session import session
from ...state.slots import Draft, setting, with_settings
from ...state.steps import take_step
from ...widgets.controls import segments, switch
from ...widgets.slider import slider
from . import maths, stage
from .tabs import model_tabs

T = TypeVar("T")
_WEIGHTS = {"equal": "Equal", "over_x": "1/x", "over_x2": "1/x²"}
_POWERS = {"equal": 1, "over_x": -1, "over_x2": -2}


@dataclass(frozen=True)
class _Switch:
    """On while the line has an option that only this screen shows. Switching it off takes those away."""

    draft: Draft
    name: str = "calibration"

    def value(self, suited: Callable[[Any], T | None], default: T) -> T:
        return suited(has_options(self.draft.spec) or setting(self.name)) or default

    def change(self, value: Any, label: str, gesture: str | None = None) -> None:
        address, plain = session().page, replace(with_weights(self.draft.spec, None), intercept=True)

        def changed(old: Document) -> Document:
            return with_settings(old.with_model(address, plain), address, {self.name: value, "mode": "fit"})

        take_step(f"Change {label}", changed)


def is_on(draft: Draft) -> bool:
    return switch(_Switch(draft), "Calibration", help="Read x from a measured y (inverse prediction).")


def has_options(spec: Spec) -> bool:
    return spec.weights is not None or not spec.intercept


def page(draft: Draft, level: float) -> None:
    top, controls, main, side = stage.stage()
    with controls:
        slider_place = st.container()
        _options(draft)
        is_on(draft)
    model = fitted(current_data(), draft.spec)
    with slider_place:
        found, sentence, figure = _reading(model, _measured(model), level)
    stage.headline(top, model, figure, finding=sentence)
    sample = drawn_rows(model)
    axes = sample.axis(model.spec.predictors[0]), sample.axis(model.response, margin=0.1)
    with main:
        show.chart(_chart(model, found, level, axes), selectable=True)
    with side:
        show.chart(_recovery_chart(model, axes[0]), selectable=True)
    stage.notes(model)
    model_tabs(
        model,
        level,
        lambda: _maths(model, found),
        Tab("unknowns", "Unknowns", lambda: _unknowns(model, level)),
    )


def _options(draft: Draft) -> None:
    def weighted(spec: Spec, kind: str) -> Spec:
        return with_weights(spec, None if kind == "equal" else spec.predictors[0], _POWERS[kind])

    def weighting(spec: Spec) -> str:
        return next(kind for kind, power in _POWERS.items() if power == spec.weight_power)

    segments(draft.part("weighting", weighting, weighted), "Weights, if scatter grows with x", _WEIGHTS)
    origin = draft.part(
        "origin", lambda spec: not spec.intercept, lambda spec, on: replace(spec, intercept=not on)
    )
    switch(origin, "Through the origin", help="The line has no intercept, so it is 0 where x is 0.")


def _measured(model: Model) -> float:
    observed = drawn_rows(model).observed
    low, high = float(observed.min()), float(observed.max())
    label = f"Measured {model.response}"
    return slider("measured", label, low, high, rounded((low + high) / 2, 2), open_ended=True)


def _reading(model: Model, observed: float, level: float) -> tuple[pd.Series, str, Figure]:
    """The answer, with its sentence and its headline figure."""
    (name,) = model.spec.predictors
    found = solve_for(model, name, observed, level).iloc[0]
    ends = [found.estimate, found.conf_low, found.conf_high]
    estimate, low, high = (
        day(each) if model.is_date(name) else number(each, digits_to_tell_apart(ends)) for each in ends
    )
    start = (
        f"A measured {quoted(model.response)} of {number(observed, 6)} points to {quoted(name)} = {estimate}"
    )
    sentence = (
        f"{start} ({percent(level)} interval {low} to {high})."
        if np.isfinite(found.conf_low)
        else f"{start}."
    )
    sentence = found.note if np.isnan(found.estimate) else f"{sentence} {found.note}".strip()
    return found, sentence, Figure("Value read from the line", estimate, palette.GUESS)


def _chart(model: Model, found: pd.Series, level: float, axes: tuple[Axis, Axis]) -> Chart:
    sample, (x, y) = drawn_rows(model), axes
    drops = {"x": [found.conf_low, found.conf_high], "y": [y.low] * 2, "y2": [found.observed] * 2}
    layers = [
        *curve_layers(cached(fitted_curve, model, level), level, prediction=True),
        sample.points(sample.numbers(model.spec.predictors[0]), sample.observed),
        level_line(found.observed, palette.GUESS, "Measured"),
        Layer("segments", drops, palette.GUESS, size=1.5),
        marker(found.estimate, found.observed, palette.GUESS),
    ]
    caption = "The interval runs between the places where the measured value meets the prediction band."
    return Chart("Calibration", x, y, layers, caption=f"{caption} {sample.caption}")


def _recovery_chart(model: Model, x: Axis) -> Chart:
    """Each standard read back from the line, against its true value."""
    sample = drawn_rows(model)
    known = sample.numbers(model.spec.predictors[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        misses = 100 * (sample.observed - model.predicted(sample.positions)) / model.estimates[-1] / known
    layers = [level_line(0, palette.FIT), sample.points(known, misses)]
    caption = "Each standard read back from the line. Large misses at small x call for weights."
    return Chart("Recovery", x, axis_over("Miss (% of true value)", misses, [0]), layers, caption=caption)


def _unknowns(model: Model, level: float) -> None:
    (name,) = model.spec.predictors
    measurements = unknowns(model, name)
    if measurements.empty:
        raise FitlineError(
            f"To read many values at once, add rows to your file with a {quoted(model.response)} and a blank "
            f"{quoted(name)}. They appear here."
        )
    found = cached(solve_for, model, name, tuple(measurements), level)
    found = found.assign(row=list(map(str, measurements.index)))
    headings = {"row": "File row", "observed": "Measured", "estimate": "Read from the line"}
    headings |= {"conf_low": f"{percent(level)} low", "conf_high": f"{percent(level)} high", "note": "Note"}
    if not found.note.any():
        del headings["note"]
    show.text(f"The rows with a blank {quoted(name)}, each read from its {quoted(model.response)}.")
    show.table("Unknowns", tables.headed(found, headings))


def _maths(model: Model, found: pd.Series) -> None:
    tex, intercept = maths.tex, model.estimates[0] if model.spec.intercept else 0.0
    maths.step(
        "Solve the line for x at the measured y. The interval holds every x whose prediction band holds "
        "that y (Fieller). It has two ends only if the slope b is clearly not zero.",
        rf"\hat x = \frac{{y - a}}{{b}} = "
        rf"\frac{{{tex(found.observed)} - {tex(intercept)}}}{{{tex(model.estimates[-1])}}} = "
        rf"{tex(found.estimate)}",
        r"|y - a - b x| \le t^* \sqrt{SE_{fit}(x)^2 + \hat\sigma^2 / w(x)}",
    )
    maths.least_squares(model)
