"""Counts, Firth, Huber and a random intercept. Fitline starts from the DataFrame and gives its errors too."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import HuberRegressor, PoissonRegressor

from .fits import fitline, formula, glum
from .harness import Line, at_most, case, in_r, race, versus
from .tables import MILLION, numbers, predictors

_JOB = "1M × 20"


def _counts(theta: float | None = None) -> pd.DataFrame:
    frame, random = numbers(MILLION, 20), np.random.default_rng(1)
    mean = np.exp(0.5 + frame.drop(columns="y").to_numpy() @ random.normal(0, 0.1, 20))
    return frame.assign(y=random.poisson(mean if theta is None else random.gamma(theta, mean / theta)))


def _scikit_learn(estimator: Any, frame: pd.DataFrame) -> list[float]:
    estimator.fit(frame.drop(columns="y"), frame["y"])
    return [estimator.intercept_, *estimator.coef_]


@case
def poisson() -> Iterator[Line]:
    frame = _counts()
    ours, *peers = race(
        lambda: fitline(frame, family="poisson"),
        lambda: _scikit_learn(PoissonRegressor(alpha=0, solver="newton-cholesky"), frame),
        lambda: glum(frame, "poisson"),
    )
    for name, peer in zip(("scikit-learn", "glum"), peers, strict=True):
        yield versus(_JOB, ours, name, peer, 2, tolerance=2e-3)  # the peers stop early by default


@case
def negative_binomial() -> Iterator[Line]:
    frame = _counts(theta=2)
    ours, peer = race(
        lambda: fitline(frame, family="negative_binomial"),
        lambda: (
            sm.NegativeBinomial(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit(disp=0).params[:-1]
        ),
    )
    yield versus(_JOB, ours, "statsmodels", peer, 10, tolerance=2e-3)


@case
def firth() -> Iterator[Line]:
    frame = numbers(MILLION, 20, binary=True)
    ours, plain = race(
        lambda: fitline(frame, family="binomial", method="firth"), lambda: fitline(frame, family="binomial")
    )
    yield at_most(f"{_JOB}, in plain fits", ours.seconds / plain.seconds, 3, f"{ours} against {plain}")


@case
def huber() -> Iterator[Line]:
    frame = numbers(MILLION, 20)
    ours, peer = race(
        lambda: fitline(frame, method="huber"), lambda: _scikit_learn(HuberRegressor(alpha=0), frame)
    )
    yield versus(_JOB, ours, "scikit-learn", peer, 3, tolerance=5e-3)  # it has another scale


@case
def random_intercept() -> Iterator[Line]:
    frame, random = numbers(MILLION, 20), np.random.default_rng(2)
    codes, terms = random.integers(10_000, size=MILLION), predictors(frame)
    grouped = frame.assign(y=frame["y"] + random.normal(size=10_000)[codes], g=codes)
    (ours,) = race(lambda: fitline(grouped, terms, group="g"))
    timed = f"coef(summary(lme4::lmer({formula(frame)} + (1 | g), frame)))[, 1]"
    yield versus(
        f"{_JOB}, 10,000 groups", ours, "lmer", in_r(grouped, 'loadNamespace("lme4") -> .', timed), 100, 1e-6
    )
