"""The named statistics that reviewers ask for beside a check's verdict."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Array
from ..design.layout import build_design
from ..design.matrix import DesignMatrix
from ..model.model import Model
from ..solvers.blocks import Block, View, sum_blocks
from ..solvers.least_squares import solve_factor, whole_root

MOST_FOR_SHAPIRO_WILK = 5_000  # Royston's p-value holds up to here


class Statistic(NamedTuple):
    name: str
    symbol: str
    value: float
    df: float = math.nan
    p_value: float = math.nan


def breusch_pagan(model: Model, residuals: Array) -> Statistic:
    """Koenker's form, as lmtest::bptest: n R² of the squared residuals on the model's columns."""
    squares = np.square(residuals)
    squares -= squares.mean()
    total, (explained, df) = squares @ squares, _unweighted_fit(model, squares)
    value = float(len(squares) * explained / total) if total and df else math.nan
    return Statistic("Breusch-Pagan", "χ²", value, df, float(special.chdtrc(df, value)))


def _unweighted_fit(model: Model, centred: Array) -> tuple[float, int]:
    """The sum of squares that the model's columns and a constant explain, and its df."""
    matrix, has_own_root = model.matrix, model.has_refits and model.family.is_quadratic
    if has_own_root and model.spec.intercept and matrix.weights() is None:
        (shared,) = sum_blocks(
            matrix, lambda block: (block.transposed_times(centred[block.where]),), narrow=True
        )
        return float(np.square(shared @ model.whitening).sum()), model.rank - 1
    if not model.spec.intercept:
        matrix = DesignMatrix(build_design(replace(model.spec, intercept=True), matrix.rows), matrix.rows)

    def with_response(where: slice) -> Block:
        block = matrix.block(where)
        block.dense[-1] = centred[where]
        return replace(block, weights=None)

    whole = whole_root(View(matrix, with_response))
    fit = solve_factor(whole, matrix.rounding(whole.norms[:-1]))
    return max(float(centred @ centred) - fit.deviance, 0), len(fit.kept) - 1


def durbin_watson(residuals: Array) -> Statistic:
    return Statistic(
        "Durbin-Watson", "d", float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    )


def normality_test(residuals: Array) -> Statistic:
    """Shapiro-Wilk, or for more rows than it takes Jarque-Bera."""
    if len(residuals) <= MOST_FOR_SHAPIRO_WILK:
        from scipy.stats import shapiro

        value, p_value = shapiro(residuals / np.abs(residuals).max())  # it takes tiny units for no spread
        return Statistic("Shapiro-Wilk", "W", float(value), p_value=float(p_value))
    scaled = (residuals - residuals.mean()) / residuals.std()
    squares = np.square(scaled)
    value = len(scaled) / 6 * ((squares * scaled).mean() ** 2 + (np.square(squares).mean() - 3) ** 2 / 4)
    return Statistic("Jarque-Bera", "χ²", float(value), 2, float(special.chdtrc(2, value)))
