"""The per-row table: fit, residual and influence, as R's rstudent and cooks.distance define them."""

import numpy as np
import pandas as pd

from .high_leverage import NEAR_ONE, high_leverage
from .solved import Fitted


def row_table(fitted: Fitted) -> pd.DataFrame:
    observed, weights = fitted.matrix.observed(), fitted.matrix.weights()
    residual, variance, deviance = fitted.family.pointwise(observed, fitted.linear)
    leverage = fitted.leverage
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        free = np.where(leverage < 1, 1 - leverage, np.nan)
        weighting = np.broadcast_to(1.0 if weights is None else weights, len(free))
        if len(near := np.flatnonzero((leverage > NEAR_ONE) & (leverage < 1))):
            high = high_leverage(fitted, near)
            free[near] = np.where(high.accurate, high.free, np.nan)
            residual[near] = high.weighted_residual / weighting[near]
        pearson = weighting * residual**2 / variance / free
        # What the deviance would fall by without the row: exact for least squares.
        drop = weighting * deviance + leverage * pearson
        if fitted.family.estimates_dispersion:
            df_without = fitted.df_residual - 1 if fitted.df_residual > 1 else np.nan
            drop /= np.maximum(fitted.solution.deviance - drop, 0) / df_without
        table = {
            "fitted": fitted.family.mean(fitted.linear),
            "residual": residual,
            "leverage": leverage,
            "studentized": np.copysign(np.sqrt(drop), residual),
            "cooks_distance": pearson * leverage / (free * fitted.dispersion * fitted.solution.df),
            "observed": observed,
            "loo_residual": observed
            - fitted.family.mean(fitted.linear - residual / variance * leverage / free),
        }
    return pd.DataFrame(table, index=fitted.matrix.rows.index)
