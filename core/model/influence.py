"""The per-row table: fit, residual and influence, as R's rstudent and cooks.distance define them."""

import numpy as np
import pandas as pd

from ..progress import stoppable
from .high_leverage import NEAR_ONE, high_leverage
from .solved import Solved

_MOST_QUICK_ROWS = 500_000


def row_table(solved: Solved) -> pd.DataFrame:
    _ = solved.linear, solved.leverage  # their passes over the rows report from this thread
    return stoppable(lambda: _row_table(solved)) if solved.matrix.n > _MOST_QUICK_ROWS else _row_table(solved)


def _row_table(solved: Solved) -> pd.DataFrame:
    observed, weights = solved.matrix.observed(), solved.matrix.weights()
    residual, variance, deviance = solved.family.pointwise(observed, solved.linear)
    leverage = solved.leverage
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        free = np.where(leverage < 1, 1 - leverage, np.nan)
        weighting = np.broadcast_to(1.0 if weights is None else weights / solved.matrix.copies(), len(free))
        if len(near := np.flatnonzero((leverage > NEAR_ONE) & (leverage < 1))):
            high = high_leverage(solved, near)
            free[near] = np.where(high.accurate, high.free, np.nan)
            residual[near] = high.weighted_residual / weighting[near]
        pearson = weighting * residual**2 / variance / free
        # What the deviance would fall by without the row: exact for least squares.
        drop = weighting * deviance + leverage * pearson
        if solved.family.has_dispersion:
            df_without = solved.df_residual - 1 if solved.df_residual > 1 else np.nan
            drop /= np.maximum(solved.solution.deviance - drop, 0) / df_without
        table = {
            "fitted": solved.family.mean(solved.linear),
            "residual": residual * solved.family.residual_per_score(solved.linear),
            "leverage": leverage,
            "studentized": np.copysign(np.sqrt(drop), residual),
            "cooks_distance": pearson * leverage / (free * solved.dispersion * solved.solution.df),
            "observed": observed,
            "loo_residual": observed
            - solved.family.mean(solved.linear - residual / variance * leverage / free),
        }
    return pd.DataFrame(table, index=solved.matrix.rows.index)
