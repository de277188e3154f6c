"""Two penalised coefficients: the loss contours, and the circle or diamond that they touch."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from ..model.model import Model
from ..progress import checkpoint
from .surfaces import CIRCLE, Table, contours, paths

MOST_LOGISTIC_ROWS = 1000
_NUDGE = 1e-4


@dataclass(frozen=True, eq=False)
class LossGrid:
    """The unpenalised loss, with the intercept at its best, over the coefficients that the penalty sees."""

    unpenalised: Model
    scales: Array
    axis: Array
    x: Array
    y: Array

    @property
    def free(self) -> Array:
        """The coefficients without a penalty."""
        return np.asarray(self.unpenalised.estimates[1:] * self.scales)

    def loss(self, weights: Array) -> Array:
        """One loss per column of `weights`."""
        if self.unpenalised.family.is_quadratic:
            gap = weights - self.free[:, None]
            return np.asarray(np.einsum("ik,ij,jk->k", gap, self.x.T @ self.x / len(self.x), gap) / 2)
        linear, intercepts = self.x @ weights, np.zeros(weights.shape[1])
        for _ in range(12):
            checkpoint()
            residual, variance, deviance = self.unpenalised.family.pointwise(
                self.y[:, None], linear + intercepts
            )
            intercepts += np.clip(residual.sum(axis=0) / (variance.sum(axis=0) + 1e-12), -2, 2)
        return np.asarray(deviance.mean(axis=0) / 2)

    def heights(self) -> Array:
        return self.loss(np.reshape(np.meshgrid(self.axis, self.axis), (2, -1))).reshape(len(self.axis), -1)

    def rings(self, heights: Array, touching: Array) -> tuple[Table, Table]:
        """Evenly spaced contours, and the one through the penalised fit."""
        least, at_zero = heights.min(), float(self.loss(np.zeros((2, 1)))[0])
        levels = least + (at_zero - least) * np.array([0.04, 0.16, 0.36, 0.64, 1, 1.44])
        through = self.loss(touching[:, None])
        return contours(self.axis, self.axis, heights, levels), contours(
            self.axis, self.axis, heights, through
        )


def loss_grid(unpenalised: Model, standardize: bool) -> LossGrid:
    if np.isnan(unpenalised.estimates).any():
        raise FitlineError(
            "Without a penalty these two predictors have no single best fit. Choose another pair."
        )
    matrix, quadratic = unpenalised.matrix, unpenalised.family.is_quadratic
    x = np.column_stack([matrix.rows.numbers(name) for name in unpenalised.spec.predictors])
    scales = x.std(axis=0) if standardize else np.ones(2)
    used = slice(None) if quadratic else np.random.default_rng(0).permutation(matrix.n)[:MOST_LOGISTIC_ROWS]
    reach = 1.6 * np.abs(unpenalised.estimates[1:] * scales).max() or 1.0
    axis = np.linspace(-reach, reach, 161 if quadratic else 45)
    return LossGrid(unpenalised, scales, axis, ((x - x.mean(axis=0)) / scales)[used], matrix.observed()[used])


def budget_outline(weights: Array, l1_ratio: float) -> Table:
    """Every pair of coefficients that costs the same penalty as `weights`."""
    return paths([_costing(_cost(weights, l1_ratio), l1_ratio, CIRCLE)])


def outline_size(grid: LossGrid, weights: Array, l1_ratio: float) -> float:
    """From 0 to 1: its width, as a share of the width of the outline through the unpenalised fit."""
    return _radius(weights, l1_ratio) / (_radius(grid.free, l1_ratio) or 1)


def alpha_for_size(grid: LossGrid, size: float, l1_ratio: float) -> float:
    """Where the contours touch the outline, the loss falls outward as fast as the penalty rises."""
    cost = _cost(np.array([size * _radius(grid.free, l1_ratio), 0]), l1_ratio)
    outline = _costing(cost, l1_ratio, CIRCLE)
    touching = outline[:, np.argmin(grid.loss(outline))]
    inner, outer = touching * (1 - _NUDGE), touching * (1 + _NUDGE)
    fall = -np.diff(grid.loss(np.column_stack([inner, outer])))[0]
    return float(fall / (_cost(outer, l1_ratio) - _cost(inner, l1_ratio)))


def _cost(weights: Array, l1_ratio: float) -> float:
    return float(l1_ratio * np.abs(weights).sum() + (1 - l1_ratio) / 2 * weights @ weights)


def _costing(cost: float, l1_ratio: float, directions: Array) -> Array:
    """The point in each direction whose penalty is `cost`."""
    linear = l1_ratio * np.abs(directions).sum(axis=0)
    return np.asarray(
        directions * 2 * cost / (linear + np.sqrt(linear**2 + 2 * (1 - l1_ratio) * cost) + 1e-300)
    )


def _radius(weights: Array, l1_ratio: float) -> float:
    """Where the outline through `weights` crosses the axes."""
    return float(_costing(_cost(weights, l1_ratio), l1_ratio, np.eye(2))[0, 0])
