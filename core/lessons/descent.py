"""Gradient descent on the mean squared error of a model with plain numeric predictors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from ..model.model import Model
from ..solvers.descent import descend
from ..solvers.triangular import column_norms, solve
from .routes import MOST_COLUMNS, plain_factor
from .surfaces import Table, ellipses

STEPS = 300
DIGITS = 4  # a path has arrived once every coefficient agrees with the formula's to this many
_EXPLODED = 100  # times the first loss, which a batch's jitter does not reach


class Outcome(NamedTuple):
    """How a whole path ends, and why."""

    kind: Literal["arrives", "diverges", "steep_rows", "jitters", "small_rate", "large_rate", "narrow_valley"]
    step: int = STEPS  # from which it has arrived
    better_rate: float | None = None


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

    def agrees(self, weights: Array) -> Array:
        """Whether every coefficient prints as the formula's does. One that is 0 need only be negligible."""
        answer = self.in_user_units(self.best)
        gaps = np.abs(self.in_user_units(weights) - answer)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            last_digit = 10.0 ** (np.floor(np.log10(np.abs(answer))) - DIGITS + 1)
            last_digit = np.where(np.abs(answer) < 1e12, np.minimum(last_digit, 1), last_digit)
            alike = np.round(self.in_user_units(weights) / last_digit) == np.round(answer / last_digit)
        spreads = np.concatenate([[1], column_norms(self.root[1:, 1:]) * self.units])
        negligible = gaps * spreads <= 1e-12 * np.sqrt(self.loss(np.zeros(len(answer))))
        return np.asarray((alike | negligible).all(axis=-1))

    def last_step(self, rates: Array) -> Array:
        """Where full-batch descent ends at each of these stable rates."""
        directions = np.linalg.svd(self.root)[2]
        left = (1 - np.multiply.outer(rates, self.curvatures)) ** STEPS
        return np.asarray(self.best - (left * (directions @ self.best)) @ directions)

    @cached_property
    def arriving_rate(self) -> float | None:
        """A rate at which full-batch descent arrives in time, if there is one."""
        rates = self.stable_rate * np.linspace(0.5, 0.99, 50)
        arriving = rates[self.agrees(self.last_step(rates))]
        return float(arriving[len(arriving) // 2]) if len(arriving) else None

    def outcome(self, path: Array, rate: float, batch: int | None) -> Outcome:
        losses, agreeing = self.loss(path), self.agrees(path)
        if agreeing[-1]:
            return Outcome("arrives", int(np.flatnonzero(~agreeing).max(initial=-1)) + 1)
        safe = min(rate, self.stable_rate) / (4 if batch else 2)
        if rate > self.stable_rate:
            return Outcome("diverges", better_rate=safe)
        if batch:
            if len(path) <= STEPS or losses[-1] > _EXPLODED * losses[0]:
                return Outcome("steep_rows", better_rate=safe)
            without_jitter = self.loss(self.last_step(np.array([rate]))[0]) - self.least
            if 2 * without_jitter < losses[-STEPS // 10 :].mean() - self.least:
                return Outcome("jitters")
        if self.arriving_rate is None:
            return Outcome("narrow_valley")
        kind: Literal["small_rate", "large_rate"] = (
            "small_rate" if rate < self.arriving_rate else "large_rate"
        )
        return Outcome(kind, better_rate=None if batch else self.arriving_rate)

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
