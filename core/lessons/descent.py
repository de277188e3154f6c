"""Gradient descent on the mean squared error of a model with plain numeric predictors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..messages import FitlineError
from ..model import Model
from ..solvers.blocks import Array
from ..solvers.descent import descend
from ..solvers.triangular import column_norms, solve
from .routes import MOST_COLUMNS, plain_factor
from .surfaces import Table, ellipses

STEPS = 300


@dataclass(frozen=True, eq=False)
class Landscape:
    """The loss over weights w of the columns [1, (x - origin) / unit]: |root · w - target|² + least."""

    model: Model
    origins: Array
    units: Array
    root: Array
    target: Array
    least: float

    @cached_property
    def best(self) -> Array:
        return solve(self.root, self.target)

    @cached_property
    def curvatures(self) -> Array:
        """The Hessian's eigenvalues, largest first."""
        return 2 * np.linalg.svd(self.root, compute_uv=False) ** 2

    @property
    def stable_rate(self) -> float:
        """Above this, each full-batch step overshoots by more than it corrects."""
        return float(2 / self.curvatures[0])

    @property
    def narrowness(self) -> float:
        with np.errstate(divide="ignore", over="ignore"):
            return float(self.curvatures[0] / self.curvatures[-1])

    def loss(self, weights: Array) -> Array:
        return np.asarray(self.least + np.square(weights @ self.root.T - self.target).sum(axis=-1))

    def gradient(self, weights: Array) -> Array:
        return np.asarray(2 * self.root.T @ (self.root @ weights - self.target))

    def in_user_units(self, weights: Array) -> Array:
        slopes = weights[..., 1:] / self.units
        return np.concatenate([(weights[..., 0] - slopes @ self.origins)[..., None], slopes], axis=-1)

    def contours(self) -> Table:
        """Over (slope, intercept), for one predictor."""
        start = max(float(self.target @ self.target), self.least)
        return ellipses(
            self.best[::-1], self.root[:, ::-1], start * np.array([0.002, 0.015, 0.07, 0.22, 0.5, 1, 1.8])
        )

    def path(self, rate: float, batch: int | None, seed: int = 0) -> Array:
        """From zero, on every row at each step or on `batch` rows drawn at random."""
        start, bound = np.zeros(len(self.root)), 1e6 * float(np.abs(self.best).max() + np.sqrt(self.least))
        if batch is None:
            return descend(lambda _, weights: self.gradient(weights), start, rate, STEPS, bound)
        all_rows = self.model.matrix.rows
        rows = all_rows.subset(np.random.default_rng(seed).integers(all_rows.n, size=STEPS * batch))
        x = (
            np.column_stack([rows.numbers(name) for name in self.model.spec.predictors]) - self.origins
        ) / self.units
        xs = np.column_stack([np.ones(rows.n), x]).reshape(STEPS, batch, -1)
        ys = rows.numbers(self.model.spec.response).reshape(STEPS, batch)
        return descend(lambda at, w: 2 / batch * (xs[at] @ w - ys[at]) @ xs[at], start, rate, STEPS, bound)


def landscape(model: Model, standardize: bool) -> Landscape:
    if not 1 < model.design.width <= MOST_COLUMNS:
        raise FitlineError(f"Choose from 1 to {MOST_COLUMNS - 1} predictors.")
    if len(model.solution.redundant):
        raise FitlineError(
            "A predictor is constant or follows from the others, so the loss has no single lowest point."
        )
    factor = plain_factor(model) / np.sqrt(model.matrix.n)
    factor *= np.sign(factor[0, 0])
    root = factor[:-1, :-1].copy()
    origins, units = np.zeros(len(root) - 1), np.ones(len(root) - 1)
    if standardize:
        origins, units = root[0, 1:].copy(), column_norms(root[1:, 1:])
        root[0, 1:] = 0
        root[:, 1:] /= units
    return Landscape(model, origins, units, root, factor[:-1, -1], float(factor[-1, -1] ** 2))
