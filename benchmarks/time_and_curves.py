"""Splines, Newey-West errors, frequency weights and the forecast's back-test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

from core import Season, Spline, fit
from core.design.splines import spline_basis
from core.forecast.backtest import backtest
from core.forecast.outlook import timeline
from core.solvers.serial import usual_lag

from .fits import fitline, glum
from .harness import Line, at_most, case, race, versus
from .tables import MILLION, numbers, predictors


@case
def spline() -> Iterator[Line]:
    frame, term = numbers(MILLION, 20), Spline("x0", 5)
    x = frame["x0"].to_numpy()
    basis = pd.DataFrame(np.column_stack(spline_basis(term, x, None).values(x))).add_prefix("spline")
    ready = pd.concat([basis, frame.drop(columns="x0")], axis=1)
    ours, peer = race(lambda: fitline(frame, [term, *predictors(frame)[1:]]), lambda: glum(ready))
    yield versus("1M × 20, one spline of 5 df", ours, "glum on the ready basis", peer, target=2)


@case
def newey_west() -> Iterator[Line]:
    frame = numbers(MILLION, 20)

    def statsmodels() -> Any:
        options = {"maxlags": usual_lag(MILLION), "use_correction": True}
        return (
            sm.OLS(frame["y"], sm.add_constant(frame.drop(columns="y")))
            .fit(cov_type="HAC", cov_kwds=options)
            .bse
        )

    ours, peer = race(
        lambda: fit(frame, "y", predictors(frame), errors="HAC").coefficients["std_error"], statsmodels
    )
    yield versus("1M × 20", ours, "statsmodels", peer, target=2)


@case
def frequency_weights() -> Iterator[Line]:
    frame = numbers(MILLION, 20)
    counted = frame.assign(count=np.random.default_rng(0).integers(1, 1000, MILLION))
    ours, plain = race(
        lambda: fitline(counted, predictors(frame), frequencies="count"), lambda: fitline(frame)
    )
    yield at_most("1M rows for 500M cases, in plain fits", ours.seconds / plain.seconds, 2, ours)


@case
def forecast() -> Iterator[Line]:
    dates = pd.date_range("2015-01-01", periods=87_600, freq="h")
    frame = pd.DataFrame({"date": dates, "y": dates.hour + np.random.default_rng(0).normal(size=len(dates))})

    def tested() -> Any:
        model = fit(frame, "y", ["date", *(Season("date", by) for by in ("hour", "weekday", "day_of_year"))])
        return backtest(model, timeline(model), 24, 0.95)

    (ours,) = race(tested)
    yield at_most(
        "Ten years by the hour, three seasons, with the back-test, in seconds", ours.seconds, 1, ours
    )
