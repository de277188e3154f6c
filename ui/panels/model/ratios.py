"""Odds and rate ratios for a step of the user's choice, and marginal effects."""

from collections.abc import Iterable

import streamlit as st

from core.data.typed import typed_number
from core.formatting import exact
from core.messages import FitlineError, quoted
from core.model.model import Model
from core.reporting.model_tables import marginal_table, ratios_table, usual_steps
from core.reporting.table import Table

from ...charts import estimates
from ...charts.plot import Chart
from ...render import show
from ...state.cache import cached
from ...state.session import session
from ...widgets.controls import hidden, text_box

_MOST_BOXES = 30
_Steps = tuple[tuple[str, float], ...]


def steps_in_force(models: Iterable[Model]) -> dict[str, float]:
    with hidden():
        return {name: step for model in models for name, step in _steps(model)}


def _steps(model: Model) -> _Steps:
    """A step belongs to its column, so that every page and the report agree."""
    steps = dict(cached(usual_steps, model))
    for name, usual in list(steps.items())[:_MOST_BOXES]:
        text = text_box(f"data.step:{name}", f"{model.codebook.title(name)}, per", exact(usual), width=170)
        try:
            steps[name] = _read(text) if text.strip() else usual
        except FitlineError as error:
            if not session().drawn.hidden:
                show.note(f"{error} The step of {quoted(name)} stays {exact(usual)}.", "caution")
    return tuple(steps.items())


def _read(text: str) -> float:
    if not 1e-30 < (value := typed_number(text).value) < 1e30:
        raise FitlineError("A step is a number above zero, such as 10.")
    return value


def forest(model: Model, level: float, height: int = 0) -> None:
    show.chart(cached(_forest, model, tuple(steps_in_force([model]).items()), level, height))


def _forest(model: Model, steps: _Steps, level: float, height: int) -> Chart:
    return estimates.forest(model, dict(steps), level, height)


def ratios(model: Model, level: float) -> None:
    with st.container(horizontal=True):
        steps = _steps(model)
    left, right = st.columns([5, 4])
    with left:
        show.results(cached(_ratios, model, steps, level))
    with right:
        forest(model, level)
    if model.has_tests:
        show.heading("Average marginal effects")
        show.results(cached(_marginal, model, steps, level))


def _ratios(model: Model, steps: _Steps, level: float) -> Table:
    return ratios_table(model, dict(steps), level)


def _marginal(model: Model, steps: _Steps, level: float) -> Table:
    return marginal_table(model, dict(steps), level)
