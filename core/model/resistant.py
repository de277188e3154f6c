"""What a Huber fit answers differently from least squares."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..solvers.huber import HuberSolution, huber_weights
from .covariance import Covariance
from .solved import Solved
from .summary import Summary


def _solution(solved: Solved) -> HuberSolution:
    assert isinstance(solved.solution, HuberSolution)
    return solved.solution


def covariance(solved: Solved) -> Covariance:
    return Covariance(_solution(solved).error_scale, np.eye(len(solved.solution.kept)), solved.df_residual)


def summary(solved: Solved, plain: Summary) -> Summary:
    """The fit maximises no likelihood, and can explain less than the mean does."""
    return replace(
        plain,
        sigma=_solution(solved).scale,
        r_squared=1 - plain.rss / plain.tss,
        log_likelihood=math.nan,
        aic=math.nan,
        bic=math.nan,
    )


def _residuals(solved: Solved) -> tuple[Array, Array, Array]:
    """As they are, in scales, and the weight that the fit gives each."""
    residual, weights = solved.matrix.observed() - solved.linear, solved.matrix.weights()
    scaled = (residual if weights is None else residual * np.sqrt(weights)) / _solution(solved).scale
    return residual, scaled, huber_weights(scaled, 1.0)


def steadied(solved: Solved) -> Array:
    """The response with each outlier pulled in to the bend. Least squares on it gives the same fit."""
    residual, _, weight = _residuals(solved)
    return np.asarray(solved.linear + weight * residual)


def rows(solved: Solved) -> pd.DataFrame:
    """A row's influence is that of its capped pull, one step from the fit."""
    (residual, scaled, weight), solution = _residuals(solved), _solution(solved)
    leverage = solved.leverage
    free = np.where(leverage < 1, 1 - leverage, np.nan)
    pull = weight * scaled * solution.scale / solution.error_scale
    table = {
        "fitted": solved.linear,
        "residual": residual,
        "leverage": leverage,
        "studentized": scaled / np.sqrt(free),
        "cooks_distance": np.square(pull / free) * leverage / solution.df,
        "observed": solved.matrix.observed(),
        "loo_residual": residual * (1 + weight * leverage / free),
        "weight": weight,
    }
    return pd.DataFrame(table, index=solved.matrix.rows.index)
