"""The named statistic that goes beside a check's verdict."""

import math

import numpy as np

from ..inference.diagnostics import breusch_pagan, durbin_watson, normality_test
from ..model.model import Model
from .cells import degrees, fixed
from .statistics import in_a_list, p_clause


def named_statistic(model: Model, check_key: str) -> str:
    """Empty where the check has none, or where the rows are not single cases with residuals."""
    usable = model.has_sums_of_squares and model.has_influence and model.spec.frequencies is None
    if not (usable and check_key in ("variance", "normality", "order")):
        return ""
    residuals, weights = model.rows["residual"].to_numpy(), model.matrix.weights()
    residuals = residuals if weights is None else residuals * np.sqrt(weights)
    if check_key == "variance":
        found = breusch_pagan(model, residuals)
    elif check_key == "normality":
        found = normality_test(residuals)
    elif model.spec.time is None:
        found = durbin_watson(residuals)
    else:
        found = durbin_watson(residuals[np.argsort(model.numbers(model.spec.time), kind="stable")])
    if math.isnan(found.value):
        return ""
    symbol = found.symbol if math.isnan(found.df) else f"{found.symbol}({degrees(found.df)})"
    chance = "" if math.isnan(found.p_value) else p_clause(found.p_value)
    return f"{found.name}: {in_a_list([f'{symbol} = {fixed(found.value, 3)}', chance])}."
