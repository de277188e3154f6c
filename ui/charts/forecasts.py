"""A series with its forecast, and with the forecasts that its own past would have given."""

import numpy as np
import pandas as pd

from core.arrays import Array
from core.forecast.backtest import Backtest
from core.forecast.plan import Forecast
from core.forecast.terms import time_of
from core.formatting import percent
from core.model.model import Model

from . import palette
from .plot import Axis, Chart, Layer, axis_over, upright_line

_USUAL_PERIODS, _MOST_PERIODS, _MOST_POINTS = 200, 1000, 150


def outlook(forecast: Forecast, past: pd.DataFrame) -> Chart:
    model, times, predicted, level = forecast.model, forecast.times, forecast.predicted, forecast.level
    shown = past.tail(min(max(_USUAL_PERIODS, 2 * len(times)), _MOST_PERIODS))
    band = {"x": times, "y": predicted.pred_low, "y2": predicted.pred_high}
    ahead = {"x": times, "y": predicted.estimate}
    layers = [
        upright_line(shown.time.iloc[-1]),
        Layer("line", {"x": shown.time, "y": shown.fitted}, palette.FIT, size=1, opacity=0.55),
        *_history(shown),
        # One date has no width for a band to fill.
        Layer("band" if len(times) > 1 else "segments", band, palette.FIT),
        Layer(
            "line" if len(times) > 1 else "points",
            ahead,
            palette.FIT,
            f"Forecast, with {percent(level)} band",
        ),
    ]
    y = axis_over(
        model.codebook.title(model.response),
        shown.observed,
        shown.fitted,
        predicted.estimate,
        predicted.pred_low,
        predicted.pred_high,
    )
    cut = f"The last {len(shown):,} periods of {len(past):,} are drawn. The fit uses all."
    x = _time_axis(model, shown.time, times)
    return Chart("Forecast", x, y, layers, caption=cut if len(shown) < len(past) else "")


def backtest(model: Model, past: pd.DataFrame, tested: Backtest) -> Chart:
    rows = tested.rows.groupby("time", as_index=False).mean().tail(_MOST_PERIODS)
    shown = past[past.time >= 2 * rows.time.iloc[0] - rows.time.iloc[-1]].tail(_MOST_PERIODS)
    each = {"x": rows.time, "series": rows.origin} if tested.horizon > 1 else {"x": rows.time}
    rival = "Last season again" if tested.seasonal else "Last value again"
    layers = [
        Layer("upright", {"x": rows.origin.unique()}, palette.GUIDE, size=1, dashed=True),
        Layer("band", each | {"y": rows.pred_low, "y2": rows.pred_high}, palette.FIT),
        *_history(shown),
        Layer("line", each | {"y": rows.earlier}, palette.GUESS, rival, size=1.5, dashed=True),
        Layer("line", each | {"y": rows.estimate}, palette.FIT, "Forecast"),
    ]
    y = axis_over(
        model.codebook.title(model.response), shown.observed, rows.pred_low, rows.pred_high, rows.earlier
    )
    caption = "Each upright line starts a forecast that was made from the rows before it."
    return Chart(
        "Back-test", _time_axis(model, shown.time, rows.time), y, layers, height=300, caption=caption
    )


def _history(shown: pd.DataFrame) -> list[Layer]:
    table = {"x": shown.time, "y": shown.observed}
    points = [Layer("points", table, size=18)] if len(shown) <= _MOST_POINTS else []
    return [Layer("line", table, palette.DATA, "History", size=1.2), *points]


def _time_axis(model: Model, *times: "Array | pd.Series[float]") -> Axis:
    name = time_of(model.spec)
    return axis_over(
        model.codebook.title(name), np.concatenate(times), date=model.is_date(name), margin=0.015
    )
