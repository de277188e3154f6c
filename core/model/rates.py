"""Observed rates to draw beside a model of counts. Single rows of 0, 1 and 2 would show no pattern."""

import numpy as np
import pandas as pd

from ..arrays import Array
from .model import Model

_MOST_BINS, _LEAST_EXPECTED = 20, 12


def observed_over_expected(model: Model, name: str) -> pd.DataFrame:
    """For each level of a predictor, or each run of its values: `x`, and the `ratio` of the two totals."""
    weights = np.ones(model.n) if (given := model.matrix.weights()) is None else given
    observed, expected = weights * model.observed(), weights * model.predicted()
    xs: Array
    if name in model.inputs.levels:
        xs = np.array(model.inputs.levels[name], object)
        bins = model.level_positions(name, list(xs))
    else:
        values = model.numbers(name)
        count = int(np.clip(observed.sum() / _LEAST_EXPECTED, 3, _MOST_BINS))
        edges = np.unique(np.nanquantile(values[:: model.n // 50_000 + 1], np.arange(1, count) / count))
        bins = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
        xs = pd.Series(values).groupby(bins).mean().reindex(range(bins.max() + 1)).to_numpy()
    totals = pd.DataFrame({"observed": observed, "expected": expected}).groupby(bins).sum()
    totals = totals[totals.index >= 0]
    return pd.DataFrame({"x": xs[totals.index], "ratio": (totals.observed / totals.expected).to_numpy()})
