"""Simulated counts that scatter more and more around one curve, under both models of counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..model.fitting import fit
from ..model.model import Model
from .surfaces import Table

ROWS, WIDTH, HIGHEST_DRAWN = 200, 10.0, 32
_STATIONS = (1.0, 3.5, 6.0, 8.5)
_LONGEST_BAR = 1.3  # along x
_COUNTS = np.arange(400)


def true_mean(x: Array) -> Array:
    return np.asarray(np.exp(0.6 + 0.22 * x))


def chances(means: Array, theta: float) -> Array:
    """Of each count from 0 up, one row for each mean."""
    mean, ways = np.asarray(means)[:, None], -special.gammaln(_COUNTS + 1)
    if np.isinf(theta):
        return np.asarray(np.exp(ways + _COUNTS * np.log(mean) - mean))
    ways = ways + special.gammaln(_COUNTS + theta) - special.gammaln(theta)
    return np.asarray(np.exp(ways + _COUNTS * np.log(mean / (mean + theta)) - theta * np.log1p(mean / theta)))


@dataclass(frozen=True, eq=False)
class Scatter:
    frame: pd.DataFrame
    poisson: Model
    negative_binomial: Model

    def outside(self, model: Model) -> Array:
        """Whether each row lies beyond the middle 95% of what the model expects there."""
        each = chances(model.predicted(), _theta(model))
        at = np.arange(ROWS), np.minimum(self.frame["count"].to_numpy(), _COUNTS[-1])
        at_most = each.cumsum(axis=1)[at]
        return np.asarray(np.minimum(at_most, 1 - at_most + each[at]) < 0.025)

    def standing(self, model: Model) -> Table:
        """The model's distribution at a few places on its curve, as bars that point along x."""
        means = model.predict(pd.DataFrame({"x": _STATIONS})).estimate.to_numpy()
        # Both models' bars have Poisson's scale, so a wider distribution has shorter ones.
        scales = _LONGEST_BAR / chances(means, np.inf).max(axis=1, keepdims=True)
        lengths = (chances(means, _theta(model)) * scales)[:, : HIGHEST_DRAWN + 1]
        stations, counts = np.nonzero(lengths > 0.01)
        starts = np.array(_STATIONS)[stations]
        return {"x": starts, "x2": starts + lengths[stations, counts], "y": counts}


def _theta(model: Model) -> float:
    return float(np.nan_to_num(model.summary.theta, nan=np.inf, posinf=np.inf))


def scatter(extra: float) -> Scatter:
    """Variance = mean + extra × mean². Each row keeps its quantile, so it moves smoothly with `extra`."""
    random = np.random.default_rng(3)
    x, quantiles = random.uniform(0, WIDTH, ROWS), random.uniform(size=ROWS)
    at_most = chances(true_mean(x), 1 / extra if extra else np.inf).cumsum(axis=1)
    frame = pd.DataFrame({"x": x, "count": (at_most < quantiles[:, None]).sum(axis=1)})
    return Scatter(
        frame,
        fit(frame, "count", "x", family="poisson"),
        fit(frame, "count", "x", family="negative_binomial"),
    )
