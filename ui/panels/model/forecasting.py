"""The tabs of a forecast, and what the user says of its rows and of the future."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.data.preparing.steps import Summary
from core.data.selection import Between
from core.data.typed import typed_number
from core.forecast import outlook, terms, wording
from core.forecast.backtest import Backtest
from core.forecast.plan import Forecast, typed_values
from core.forecast.recent import better_history
from core.forecast.timeline import Timeline
from core.formatting import day, exact, number
from core.messages import FitlineError, counted, quoted
from core.model.model import Model
from core.work.document import Document
from core.work.gathering import one_row_per_period

from ...charts import forecasts
from ...render import show
from ...state.cache import cached
from ...state.session import Refusal, session
from ...state.slots import set_controls
from ...state.steps import take_step
from ...widgets.controls import widget_key
from . import maths

_FUTURE = "future values"
_GATHERINGS: dict[Summary, str] = {"sum": "Add them up", "mean": "Average them"}


def repeated_dates(model: Model, line: Timeline) -> None:
    period, address = wording.period_name(line), session().page
    show.note(
        f"Some rows share their {period}: there are {model.n:,} rows in {counted(line.periods, period)}. "
        f"The forecast is for one row, and the chart shows each {period}'s mean."
    )
    with st.container(horizontal=True):
        for summary, label in _GATHERINGS.items():
            st.button(
                label,
                help=f"Makes a table with one row for each {period}. Undo brings the rows back. "
                f"A sum leaves out a first or last {period} that the rows cover only in part.",
                on_click=take_step,
                args=[
                    label,
                    lambda old, summary=summary: one_row_per_period(old, address, model.spec, summary),
                ],
            )


def poor_backtest(model: Model, line: Timeline, tested: Backtest, horizon: int, level: float) -> None:
    said, better = wording.explain_backtest(tested, level), None
    if not session().dragging:
        better = cached(better_history, model, line, tested, horizon, level)
    if better is None:
        show.note(" ".join(said), "caution")
        return
    time, label = (
        terms.time_of(model.spec),
        f"Use the last {counted(better.periods, wording.period_name(line))}",
    )
    since = Between(time, day(better.start) if model.is_date(time) else better.start)

    def filtered(old: Document) -> Document:
        return old.with_model(session().page, model.spec).with_rows(filters=(*old.selection.filters, since))

    start = wording.time_label(line, better.start)
    said.append(f"With only the rows from {start} on, it would have missed by {number(better.error, 3)}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        show.note(" ".join(said), "caution")
        hint = "Adds a filter, which every page then uses. Undo takes it away."
        st.button(label, help=hint, type="primary", on_click=take_step, args=[label, filtered])


def table(forecast: Forecast) -> None:
    left, right = st.columns(2)
    with left:
        show.table("Forecast", forecast.table)
        if forecast.model.predicts_median:
            show.caption(wording.MEDIAN)
    if others := terms.others_of(forecast.model.spec):
        with right:
            _future_values(forecast, forecast.future[others].set_axis(forecast.labels))


def _future_values(forecast: Forecast, values: pd.DataFrame) -> None:
    model, times = forecast.model, forecast.times.tolist()
    show.text("Future values. Type over any cell. The others come from your table, or else from the sliders.")
    # A new key for new values, or the editor would lay its old edits over them.
    key = widget_key(f"future/{pd.util.hash_pandas_object(values).sum()}")

    def store() -> None:
        changes: dict[str, dict[float, Any]] = {}
        for row, cells in st.session_state[key]["edited_rows"].items():
            for at, cell in cells.items():
                name = values.columns[int(at)]
                try:
                    value = (cell or None) if name in model.levels or not cell else typed_number(cell).value
                except FitlineError as error:
                    session().refusal = Refusal(_FUTURE, str(error))
                    continue
                changes.setdefault(name, typed_values(forecast.settings, name))[times[int(row)]] = value
        kept = {
            f"future:{name}": [[*each] for each in own.items() if each[1] is not None]
            for name, own in changes.items()
        }
        if kept:
            set_controls("Change a future value", **kept)

    columns = {
        str(at): st.column_config.SelectboxColumn(name, options=model.levels[name])
        if name in model.levels
        else st.column_config.TextColumn(name)  # a number cell would drop 0,15 without a word
        for at, name in enumerate(values.columns)
    }
    texts = values.map(lambda cell: cell if isinstance(cell, str) else exact(cell, 10))
    show.refusal(_FUTURE)
    st.data_editor(
        texts.set_axis(list(columns), axis=1),
        column_config=columns,
        disabled=["_index"],
        key=key,
        on_change=store,
    )
    if typed := [name for name in values.columns if typed_values(forecast.settings, name)]:
        cleared = {f"future:{name}": None for name in typed}
        st.button(
            "Clear the typed values", on_click=lambda: set_controls("Clear the typed values", **cleared)
        )


def backtest(model: Model, line: Timeline, tested: Backtest | None, level: float) -> None:
    if tested is None:
        raise FitlineError("The history is too short to hold some of it back for a test.")
    picture, words = st.columns([3, 2])
    with picture:
        show.chart(forecasts.backtest(model, cached(outlook.history, model, line), tested))
    with words:
        show.bullets(wording.describe_backtest(model, line, tested, level))


def the_maths(forecast: Forecast) -> None:
    model, spec, predicted = forecast.model, forecast.model.spec, forecast.predicted
    parts = ["a"]
    parts += ["b\\,t"] if terms.trend_of(spec) != "none" else []
    parts += ["s(t)"] if terms.seasons_of(spec) else []
    parts += [r"\textstyle\sum_j c_j x_j"] if terms.others_of(spec) else []
    left = r"\log \hat y" if model.predicts_median else r"\hat y"
    maths.step(
        f"A forecast is a regression on t = {quoted(terms.time_of(spec))}, read off at a later t. "
        f"Here it is for {forecast.labels[-1]}. In the formulas a date counts days from 1970.",
        rf"{left} = {' + '.join(parts)} \qquad \hat y = {maths.tex(predicted.estimate.iloc[-1])}",
    )
    if np.isfinite(predicted.pred_low.iloc[-1]):
        maths.step(
            "The band adds the noise of one new row to the doubt about the fit. It assumes that the "
            "pattern goes on.",
            rf"{left} \pm t^* \sqrt{{SE_{{fit}}^2 + \hat\sigma^2}} \qquad \hat\sigma = "
            rf"{maths.tex(model.summary.sigma, 4)}",
        )
    maths.least_squares(model)
