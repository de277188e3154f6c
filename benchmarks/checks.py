"""The checks and the bootstrap."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from core import fit
from core.checks import run_checks
from core.inference import bootstrap, variance_inflation

from .harness import Line, case, race, versus
from .tables import MILLION, numbers, predictors


def fitline(frame: pd.DataFrame) -> Any:
    """The fit and all eight checks, with the figures that statsmodels gives, to compare."""
    model = fit(frame, "y", predictors(frame), errors="HC3")
    run_checks(model)
    largest = model.rows["cooks_distance"].max()
    return np.log([*variance_inflation(model)["vif"], *model.coefficients["std_error"], largest])


def statsmodels(frame: pd.DataFrame) -> Any:
    x = sm.add_constant(frame.drop(columns="y").to_numpy())
    result = sm.OLS(frame["y"].to_numpy(), x).fit()
    inflation = [variance_inflation_factor(x, at) for at in range(1, x.shape[1])]
    return np.log([*inflation, *result.HC3_se, result.get_influence().cooks_distance[0].max()])


@case
def all_checks() -> Iterator[Line]:
    clean = numbers(MILLION, 20)
    faulty = clean.assign(y=np.exp(clean["y"] / 6), x1=clean["x0"] + clean["x1"] / 5)
    for job, frame, target in (
        ("1M × 20", clean, 5),
        ("1M × 20, with faults and remedies to try", faulty, 5),
        ("1,000 × 20", numbers(1000, 20), None),
    ):
        ours, peer = race(partial(fitline, frame), partial(statsmodels, frame))
        yield versus(job, ours, "statsmodels' fit, VIF, HC3 and influence", peer, target)


@case
def resampling() -> Iterator[Line]:
    for rows, columns, family in (
        (200, 3, "gaussian"),
        (200, 3, "binomial"),
        (10_000, 20, "gaussian"),
        (MILLION, 20, "gaussian"),
        (MILLION, 20, "binomial"),
    ):
        frame = numbers(rows, columns, binary=family == "binomial")
        (run,) = race(partial(bootstrap, fit(frame, "y", predictors(frame), family=family)))
        yield Line(f"1,000 draws, {family}, {rows:,} × {columns}: {run}")
