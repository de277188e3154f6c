"""A logistic model's probabilities over one or two predictors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..model.model import Model
from ..progress import stoppable
from .line import Line, Ranges, anchor_for, guess_ranges
from .surfaces import Table, contours

_CELLS, _FINER = 26, 3
_FAR = 30.0  # log-odds beyond this are certainty, for a picture


def log_odds(probabilities: Array) -> Array:
    return np.asarray(np.clip(special.logit(probabilities), -_FAR, _FAR))


@dataclass(frozen=True, eq=False)
class Field:
    xs: Array
    ys: Array
    probabilities: Array  # one array row per y

    def cells(self) -> Table:
        """A coarser grid of boxes, to shade."""
        xs, ys = self.xs[::_FINER], self.ys[::_FINER]
        (x, y), (x2, y2) = np.meshgrid(xs[:-1], ys[:-1]), np.meshgrid(xs[1:], ys[1:])
        shade = self.probabilities[1::_FINER, 1::_FINER]
        return {
            name: each.ravel() for name, each in {"x": x, "x2": x2, "y": y, "y2": y2, "shade": shade}.items()
        }

    def boundary(self, threshold: float) -> Table:
        # The log-odds are smooth where the probabilities are nearly a step.
        return contours(self.xs, self.ys, log_odds(self.probabilities), [float(special.logit(threshold))])


def probability_field(model: Model, across: tuple[float, float], up: tuple[float, float]) -> Field:
    xs, ys = (np.linspace(low, high, _CELLS * _FINER + 1) for low, high in (across, up))
    grid = dict(zip(model.spec.predictors, map(np.ravel, np.meshgrid(xs, ys)), strict=True))
    return Field(xs, ys, model.predict(pd.DataFrame(grid)).estimate.to_numpy().reshape(len(ys), -1))


@dataclass(frozen=True, eq=False)
class Sigmoid:
    """One plain predictor: the best line in the log-odds, and what any other line would cost."""

    model: Model
    x: Array
    outcome: Array
    best: Line
    ranges: Ranges

    def log_loss(self, line: Line) -> float:
        deviance = self.model.family.pointwise(self.outcome, line.at(self.x))[2]
        return float(np.average(deviance, weights=self.model.matrix.weights()) / 2)

    def binned(self, bins: int = 10) -> Table:
        """Observed log-odds in bins of equal count, kept finite by half a row on each side."""
        parts = np.array_split(stoppable(self.x.argsort), min(bins, len(self.x)))
        shares = [(self.outcome[part].sum() + 0.5) / (len(part) + 1) for part in parts]
        return {"x": np.array([self.x[part].mean() for part in parts]), "y": log_odds(np.array(shares))}


def sigmoid_of(model: Model) -> Sigmoid:
    x = model.matrix.rows.numbers(model.spec.predictors[0])
    (intercept, slope), mean, spread = model.estimates.tolist(), float(x.mean()), float(x.std())
    anchor = anchor_for(mean, spread)
    slopes = max(1.2 * abs(slope), 2 / spread)
    best = Line(slope, intercept + slope * anchor, anchor, model.is_date(model.spec.predictors[0]))
    ranges = guess_ranges(best, (slopes, 4 + slopes * abs(mean - anchor)), mean)
    return Sigmoid(model, x, model.matrix.observed(), best, ranges)
