"""Splines, Newey-West errors, frequency weights and the forecast's back-test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.signal import lfilter

from core import Season, Spline, fit
from core.checks.order import row_order
from core.checks.residuals import Residuals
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
def serial_coverage() -> Iterator[Line]:
    """A trend of zero in shuffled, dated rows with AR(1) errors."""
    random, dates = np.random.default_rng(0), pd.date_range("2000", periods=200)
    for correlation in (0, 0.3, 0.5, 0.7):
        runs = []
        for _ in range(300):
            noise = lfilter([1], [1, -correlation], random.normal(size=len(dates)))
            frame = pd.DataFrame({"date": dates, "y": noise}).sample(frac=1, random_state=random)
            plain, robust = fit(frame, "y", ["date"]), fit(frame, "y", ["date"], errors="HAC", time="date")
            holds = [model.coefficients["p_value"][1] > 0.05 for model in (plain, robust)]
            runs.append([row_order(Residuals(plain)).verdict != "ok", *holds])
        alarms, classical, newey = np.mean(runs, axis=0)
        yield Line(
            f"{correlation}: alarms {alarms:.0%}; 95% intervals hold {classical:.0%}, Newey-West {newey:.0%}"
        )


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
