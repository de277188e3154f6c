"""How often each check raises an alarm on correct and on broken models.

python -m benchmarks.checks_calibration [runs]
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import signal, special, stats

from core import Interaction, Model, Poly, fit
from core.arrays import Array
from core.checks import run_checks
from core.specs.terms import Term

KEYS: tuple[str, ...] = (
    "curvature",
    "variance",
    "normality",
    "order",
    "influence",
    "collinearity",
    "size",
    "leakage",
)
KEYS += ("counts", "exposure", "dispersion", "zeros", "groups")
Maker = Callable[[pd.DataFrame], Model]


def table(n: int, seed: int) -> pd.DataFrame:
    """x and z correlate 0.5. `noise` is standard normal and `chance` standard logistic."""
    rng = np.random.default_rng([n, seed])
    x, other, noise, spare = rng.normal(size=(4, n))
    columns = {"x": x, "z": 0.5 * x + 0.75**0.5 * other, "noise": noise, "spare": spare}
    return pd.DataFrame(columns).assign(
        skewed=rng.lognormal(0, 0.5, n),
        g=pd.Categorical.from_codes(rng.integers(3, size=n), pd.Index(["a", "b", "c"])),
        w=rng.uniform(0.2, 5, n),
        chance=rng.logistic(size=n),
        heavy=rng.standard_t(3, n),
        site=(site := rng.integers(min(n // 5, 1000), size=n)).astype(str),
        shift=rng.normal(size=n)[site],
    )


def linear(d: pd.DataFrame, rest: "pd.Series[float] | Array", *more: Term, **options: Any) -> Model:
    return fit(d.assign(y=d.x - 0.5 * d.z + rest), "y", ["x", "z", *more], **options)


def logistic(d: pd.DataFrame, rest: "pd.Series[float] | Array", *more: Term, **options: Any) -> Model:
    return fit(d.assign(y=d.x - 0.5 * d.z + rest > 0), "y", ["x", "z", *more], family="binomial", **options)


def counts(
    d: pd.DataFrame, theta: float = np.inf, times: "pd.Series[float] | float" = 1, **options: Any
) -> Model:
    """By default a Poisson model, whatever the counts are."""
    mean = times * np.exp(0.5 + 0.4 * d.x - 0.2 * d.z)
    truth = stats.poisson(mean) if np.isinf(theta) else stats.nbinom(theta, theta / (theta + mean))
    y = np.nan_to_num(truth.ppf(special.ndtr(d.noise)))
    options.setdefault("family", "poisson")
    return fit(d.assign(y=y), "y", ["x", "z"], **options)


def drifting(values: "pd.Series[float]", correlation: float) -> Array:
    return np.asarray(signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], values.to_numpy()))


def mistyped(d: pd.DataFrame, family: str) -> Model:
    """One row's x is far out, and its response does not follow."""
    y = 2 * d.x + d.chance > 0 if family == "binomial" else d.x + d.noise
    return fit(d.assign(y=y, x=d.x.mask(d.index == y.argmin(), 10)), "y", ["x", "z"], family=family)


CORRECT: dict[str, Maker] = {
    "one predictor": lambda d: fit(d.assign(y=d.x + d.noise), "y", ["x"]),
    "skewed predictor and factor": lambda d: linear(d, d.skewed + (d.g == "b") + d.noise, "skewed", "g"),
    "square and interaction": lambda d: linear(
        d, d.spare**2 + d.x * d.z + d.noise, Poly("spare", 2), Interaction("x", "z")
    ),
    "weighted": lambda d: linear(d, d.noise / np.sqrt(d.w), weights="w"),
    "logistic": lambda d: logistic(d, d.chance),
    "whole scores": lambda d: fit(d.assign(y=(5 + d.x + d.noise).round().clip(0, 10)), "y", ["x", "z"]),
    "Poisson": counts,
    "Poisson with exposure": lambda d: counts(d, times=d.w, exposure="w"),
    "negative binomial": lambda d: counts(d, 2, family="negative_binomial"),
    "Firth": lambda d: logistic(d, d.chance, method="firth"),
    "Huber, t errors": lambda d: linear(d, d.heavy, method="huber"),
    "random intercept": lambda d: linear(d, d["shift"] + d.noise, group="site"),
}
BROKEN: list[tuple[str, str, Maker]] = [
    ("counts", "least squares on Poisson counts", lambda d: counts(d, family="gaussian")),
    ("exposure", "exposure left out", lambda d: counts(d, times=d.w)),
    ("dispersion", "Poisson, theta is 4", lambda d: counts(d, 4)),
    ("zeros", "Poisson, one row in six cannot count", lambda d: counts(d, times=2.0 * (d.spare > -1))),
    ("groups", "groups of about 5 hold 20%", lambda d: linear(d, d["shift"] / 2 + d.noise)),
    ("curvature", "Huber, 0.3 x² left out", lambda d: linear(d, 0.3 * d.x**2 + d.heavy, method="huber")),
    (
        "curvature",
        "random intercept, 0.3 x² left out",
        lambda d: linear(d, 0.3 * d.x**2 + d["shift"] + d.noise, group="site"),
    ),
    ("curvature", "0.3 x² left out", lambda d: linear(d, 0.3 * d.x**2 + d.noise)),
    ("curvature", "sin 2x left out", lambda d: linear(d, np.sin(2 * d.x) + d.noise)),
    ("curvature", "logistic, 0.7 x² left out", lambda d: logistic(d, 0.7 * d.x**2 + d.chance)),
    ("variance", "spread grows as exp(0.3 x)", lambda d: linear(d, np.exp(0.3 * d.x) * d.noise)),
    ("variance", "one level has twice the spread", lambda d: linear(d, (1 + (d.g == "b")) * d.noise, "g")),
    ("normality", "t errors, 3 df", lambda d: linear(d, d.heavy)),
    ("normality", "log-normal errors", lambda d: linear(d, d.skewed)),
    ("order", "errors correlate 0.3", lambda d: linear(d, drifting(d.noise, 0.3))),
    ("order", "logistic, drifting log odds", lambda d: logistic(d, 2 * drifting(d.noise, 0.9) + d.chance)),
    ("influence", "one x mistyped as 10", lambda d: mistyped(d, "gaussian")),
    ("influence", "logistic, one x mistyped as 10", lambda d: mistyped(d, "binomial")),
    (
        "collinearity",
        "predictors correlate 0.95",
        lambda d: linear(d.assign(u=d.x + d.spare / 3), d.noise, "u"),
    ),
    (
        "size",
        "a factor of 150 levels",
        lambda d: linear(d.assign(u=(d.index % 150).astype(str)), d.noise, "u"),
    ),
    ("size", "logistic, about 9 events for 5 coefficients", lambda d: logistic(d, d.chance - 4.4, "g", "w")),
    (
        "leakage",
        "exp(y) as a predictor",
        lambda d: linear(d.assign(u=np.exp(d.x - d.z / 2 + d.noise)), d.noise, "u"),
    ),
    (
        "leakage",
        "y, rounded, as a predictor",
        lambda d: linear(d.assign(u=(d.x - d.z / 2 + d.noise).round()), d.noise, "u"),
    ),
]


def alarm_rates(make: Maker, n: int, runs: int) -> "pd.Series[float]":
    alarms = [{c.key: c.verdict != "ok" for c in run_checks(make(table(n, seed)))} for seed in range(runs)]
    # A check that did not run raised no alarm; one that never runs does not apply.
    return pd.DataFrame(alarms).astype(float).fillna(0).mean().reindex(KEYS)


def main(runs: int) -> None:
    print("| Correct model | Rows | Runs |", " | ".join(KEYS), "|\n" + "|---" * (len(KEYS) + 3) + "|")
    for n, count in ((50, runs), (500, runs), (50_000, runs // 10)):
        for name, make in CORRECT.items():
            rates = ("–" if np.isnan(rate) else f"{100 * rate:.1f}" for rate in alarm_rates(make, n, count))
            print(f"| {name} | {n:,} | {count:,} |", " | ".join(rates), "|", flush=True)
    print(f"\n| Check | Fault at 500 rows | Caught in {runs // 5} runs |\n|---|---|---|")
    for key, name, make in BROKEN:
        print(f"| {key} | {name} | {alarm_rates(make, 500, runs // 5)[key]:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
