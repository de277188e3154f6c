"""The tabs of a forecast, and what the user says of its rows and of the future."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.arrays import Array
from core.data.preparing.steps import Summary
from core.forecast import outlook, terms, wording
from core.forecast.backtest import Backtest
from core.forecast.timeline import Timeline
from core.formatting import percent
from core.messages import FitlineError, counted, quoted
from core.model.model import Model
from core.work.gathering import one_row_per_period

from ...charts import forecasts
from ...render import show
from ...state.cache import cached
from ...state.session import session
from ...state.slots import set_controls, setting
from ...state.steps import take_step
from ...widgets.controls import widget_key
from . import maths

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
                help=f"Makes a table with one row for each {period}. Undo brings the rows back.",
                on_click=take_step,
                args=[
                    label,
                    lambda old, summary=summary: one_row_per_period(old, address, model.spec, summary),
                ],
            )


def planned(model: Model, line: Timeline, times: Array) -> outlook.Planned:
    """What the user typed, over what the table says."""
    if not terms.others_of(model.spec):
        return {}
    found = {name: dict(values) for name, values in outlook.planned_in_table(model, times, line.step).items()}
    for name, values in found.items():
        for entry in _typed(name):
            match entry:
                case [float() | int() as time, value] if _suits(model, name, value):
                    values[float(time)] = value
    return found


def _typed(name: str) -> list[Any]:
    saved = setting(f"future:{name}")
    return saved if isinstance(saved, list) else []


def _suits(model: Model, name: str, value: object) -> bool:
    return value in model.levels[name] if name in model.levels else isinstance(value, int | float)


def table(model: Model, line: Timeline, future: pd.DataFrame, predicted: pd.DataFrame, level: float) -> None:
    times = future[terms.time_of(model.spec)].tolist()
    labels = [wording.time_label(line, time) for time in times]
    shown = {
        "Date" if line.spacing else "Time": labels,
        "Forecast": predicted.estimate,
        f"{percent(level)} low": predicted.pred_low,
        f"{percent(level)} high": predicted.pred_high,
    }
    left, right = st.columns(2)
    with left:
        show.table("Forecast", pd.DataFrame(shown))
        if model.predicts_median:
            show.caption("With a growing trend the forecast is a median: half of the outcomes lie above it.")
    if others := terms.others_of(model.spec):
        with right:
            _future_values(model, future[others].set_axis(labels), times)


def _future_values(model: Model, values: pd.DataFrame, times: list[float]) -> None:
    show.text("Future values. Type over any cell. The others come from your table, or else from the sliders.")
    # A new key for new values, or the editor would lay its old edits over them.
    key = widget_key(f"future/{pd.util.hash_pandas_object(values).sum()}")

    def store() -> None:
        changes: dict[str, dict[float, Any]] = {}
        for row, cells in st.session_state[key]["edited_rows"].items():
            for at, value in cells.items():
                name = values.columns[int(at)]
                changes.setdefault(name, dict(map(tuple, _typed(name))))[times[int(row)]] = value
        kept = {
            f"future:{name}": [[*each] for each in own.items() if each[1] is not None]
            for name, own in changes.items()
        }
        set_controls("Change a future value", **kept)

    columns = {
        str(at): st.column_config.SelectboxColumn(name, options=model.levels[name])
        if name in model.levels
        else st.column_config.NumberColumn(name)
        for at, name in enumerate(values.columns)
    }
    st.data_editor(
        values.set_axis(list(columns), axis=1),
        column_config=columns,
        disabled=["_index"],
        key=key,
        on_change=store,
    )
    if typed := [name for name in values.columns if _typed(name)]:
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
    said = [
        f"The model was fitted again at {counted(tested.rows.origin.nunique(), 'earlier date')}, and each "
        f"time "
        f"it forecast the next {counted(tested.horizon, wording.period_name(line))}.",
        *wording.explain_backtest(tested, level),
    ]
    if terms.others_of(model.spec):
        said.append(
            "The test knew the other predictors' true values. A real forecast does not, and misses by more."
        )
    with words:
        show.bullets(said)


def the_maths(model: Model, times: Array, predicted: pd.DataFrame) -> None:
    spec = model.spec
    parts = ["a"]
    parts += ["b\\,t"] if terms.trend_of(spec) != "none" else []
    parts += ["s(t)"] if terms.seasons_of(spec) else []
    parts += [r"\textstyle\sum_j c_j x_j"] if terms.others_of(spec) else []
    left = r"\log \hat y" if model.predicts_median else r"\hat y"
    maths.step(
        f"A forecast is a regression on t = {quoted(terms.time_of(spec))}, read off at a later t. "
        f"Here it is for the last one, t = {times[-1]:,.10g}.",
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
