"""Splines, Newey-West errors, frequency weights, forecasts, separate fits and calibration.

Each runs at a usual size and at ten times that.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.signal import lfilter

from core import Poly, Season, Spline, fit, solve_for
from core.checks.order import row_order
from core.checks.residuals import Residuals
from core.design.seasons import WAVES
from core.design.splines import spline_basis
from core.forecast.backtest import backtest
from core.forecast.outlook import timeline
from core.forecast.timeline import timeline_in
from core.inference.separate import fit_separately
from core.solvers.serial import usual_lag
from core.specs.spec import Spec

from .fits import fitline, glum
from .harness import Line, at_most, case, in_r, race, versus
from .tables import MILLION, numbers, predictors, with_factor


def _ols(y: Any, x: Any) -> Any:
    return sm.OLS(y, sm.add_constant(x))


@case
def spline() -> Iterator[Line]:
    for rows, columns in (7_000, 6), (70_000, 6), (MILLION, 20):
        yield _spline(numbers(rows, columns), f"{rows:,} × {columns}, one spline of 5 df")


def _spline(frame: pd.DataFrame, job: str) -> Line:
    term, x = Spline("x0", 5), frame["x0"].to_numpy()
    basis = pd.DataFrame(np.column_stack(spline_basis(term, x, None).values(x))).add_prefix("spline")
    ready = pd.concat([basis, frame.drop(columns="x0")], axis=1)
    ours, peer = race(lambda: fitline(frame, [term, *predictors(frame)[1:]]), lambda: glum(ready))
    return versus(job, ours, "glum on the ready basis", peer, target=2)


@case
def newey_west() -> Iterator[Line]:
    for rows, columns in (3_000, 7), (30_000, 7), (300_000, 20):
        yield _newey_west(numbers(rows, columns), f"{rows:,} × {columns}")


def _newey_west(frame: pd.DataFrame, job: str) -> Line:
    options = {"maxlags": usual_lag(len(frame)), "use_correction": True}
    ours, peer = race(
        lambda: fit(frame, "y", predictors(frame), errors="HAC").coefficients["std_error"],
        lambda: _ols(frame["y"], frame.drop(columns="y")).fit(cov_type="HAC", cov_kwds=options).bse,
    )
    return versus(job, ours, "statsmodels", peer, target=2)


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
    for rows in 15_000, 150_000:
        yield _against_weighted_glum(numbers(rows, 12), f"{rows:,} × 12")
    frame = numbers(MILLION, 20)
    counted = frame.assign(count=np.random.default_rng(0).integers(1, 1000, MILLION))
    ours, plain = race(
        lambda: fitline(counted, predictors(frame), frequencies="count"), lambda: fitline(frame)
    )
    yield at_most("1M rows for 500M cases, in plain fits", ours.seconds / plain.seconds, 2, ours)


def _against_weighted_glum(frame: pd.DataFrame, job: str) -> Line:
    counted = frame.assign(count=np.random.default_rng(0).integers(1, 50, len(frame)))

    def weighted_glum() -> Any:
        model = GeneralizedLinearRegressor(alpha=0).fit(frame.drop(columns="y"), frame["y"], counted["count"])
        return [model.intercept_, *model.coef_]

    ours, peer = race(lambda: fitline(counted, predictors(frame), frequencies="count"), weighted_glum)
    return versus(job, ours, "glum", peer, target=2)


@case
def forecast() -> Iterator[Line]:
    yield _forecast("Three years by the day", pd.date_range("2015", periods=1_100), 28)
    yield _forecast("Thirty years by the day", pd.date_range("1995", periods=11_000), 28)
    yield _forecast("Ten years by the hour", pd.date_range("2015", periods=87_600, freq="h"), 24)


def _forecast(job: str, dates: pd.DatetimeIndex, horizon: int) -> Line:
    """A fit with every season, and its back-test's forecasts with their bands."""
    noise = np.random.default_rng(0).normal(size=len(dates))
    frame = pd.DataFrame({"date": dates, "y": dates.hour + dates.day_of_week + noise})
    seasons = timeline_in(frame, "date", "y").seasons

    def tested() -> Any:
        model = fit(frame, "y", ["date", *(Season("date", by) for by in seasons)])
        found = backtest(model, timeline(model), horizon, 0.95, origins=3)
        return None if found is None else found.rows[["estimate", "pred_low", "pred_high"]]

    def statsmodels() -> Any:
        years = (dates - pd.Timestamp(0)).total_seconds().to_numpy() / 86_400 / 365.25
        angles = 2 * np.pi * np.outer(years, np.arange(1, WAVES + 1))
        places = (pd.get_dummies(each, drop_first=True) for each in (dates.hour, dates.day_of_week))
        x = np.column_stack([np.ones(len(dates)), years, np.sin(angles), np.cos(angles), *places])
        sm.OLS(frame["y"], x).fit()
        bands = []
        for start in range(len(dates) - 3 * horizon, len(dates), horizon):
            ahead = sm.OLS(frame["y"][:start], x[:start]).fit().get_prediction(x[start : start + horizon])
            bands.append(np.column_stack([ahead.predicted_mean, ahead.conf_int(obs=True)]))
        return np.vstack(bands)

    ours, peer = race(tested, statsmodels)
    return versus(f"{job}, with the back-test", ours, "statsmodels", peer, target=2)


@case
def separate_fits() -> Iterator[Line]:
    for rows in 6_000, 60_000:
        yield _separate_fits(
            with_factor(numbers(rows, 4), "g", 9), f"{rows:,} × 4 in 9 groups, with the test"
        )


def _separate_fits(frame: pd.DataFrame, job: str) -> Line:
    names = [name for name in predictors(frame) if name != "g"]

    def separately() -> Any:
        fits = fit_separately(frame, Spec("y", tuple(names)), "g")
        assert fits.slope_test is not None
        return [*fits.coefficients["std_error"], fits.slope_test.statistic]

    def statsmodels() -> Any:
        fits = [_ols(rows["y"], rows[names]).fit() for _, rows in frame.groupby("g")]
        shared = sm.OLS(frame["y"], pd.get_dummies(frame[[*names, "g"]], dtype=float)).fit()
        rss, df = sum(each.ssr for each in fits), sum(each.df_resid for each in fits)
        statistic = (shared.ssr - rss) / (shared.df_resid - df) / (rss / df)
        return [*np.concatenate([each.bse for each in fits]), statistic]

    ours, peer = race(separately, statsmodels)
    return versus(job, ours, "statsmodels", peer, target=2)


@case
def calibration() -> Iterator[Line]:
    for unknowns in 30, 300:
        yield _calibration(unknowns)


def _calibration(unknowns: int) -> Line:
    random, x = np.random.default_rng(0), np.linspace(1, 10, 24)
    frame = pd.DataFrame({"x": x, "y": 3 * x - 0.08 * x**2 + random.normal(0, 0.1, len(x))})
    observed = random.uniform(5, 20, unknowns)
    (ours,) = race(
        lambda: solve_for(fit(frame, "y", [Poly("x", 2)]), "x", observed)[
            ["estimate", "conf_high", "conf_low"]
        ]
    )
    setup = """miss <- function(x, fit, y, column) predict(fit, list(x = x), interval = 'p')[, column] - y
    read <- function(y, fit) sapply(1:3, function(at) uniroot(miss, c(1, 10), fit, y, at, tol=1e-9)$root)"""
    call = "sapply(observed, read, lm(y ~ x + I(x^2), frame))"
    peer = in_r(frame, setup, call, 3, observed=observed)
    return versus(f"{unknowns} unknowns on a quadratic", ours, "R's uniroot on predict", peer, target=2)
