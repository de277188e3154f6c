"""Huber's M-estimate, with the scale and the standard errors of MASS::rlm and its summary."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from .absorbed import Root
from .blocks import Block, Matrix, View, map_blocks, sum_blocks
from .least_squares import Solution, columns_root, least_squares

BEND = 1.345  # in scales: on normal errors the fit is then 95% as efficient as least squares
_NORMAL_MEDIAN = 0.6745  # of |z|, rounded as rlm has it
_MOST_STEPS = 2_000
_SETTLED = 1e-7  # a step's length, in standard errors
_NO_SCALE = 1e-11  # of the response's typical size
_GOOD_PROGRESS = 0.05
_LEAST_WEIGHT = 1e-8


@dataclass(frozen=True, kw_only=True)
class HuberSolution(Solution):
    """`root` is that of least squares, and `deviance` is the residual sum of squares."""

    scale: float  # the residuals' median size, as a normal standard deviation
    error_scale: float  # the covariance is error_scale² (RᵀR)⁻¹


def huber_weights(residuals: Array, scale: float) -> Array:
    """1 within the bend, and less the further a residual lies beyond it."""
    return np.asarray(BEND * scale / np.maximum(np.abs(residuals), BEND * scale))


def huber(matrix: Matrix) -> HuberSolution:
    """From least squares, the scale and the coefficients in turn."""
    start = least_squares(matrix)
    if matrix.n <= start.df:
        raise FitlineError("Huber's method needs more rows than coefficients. Remove a predictor.")
    problem = _Problem(matrix, start)
    coefficients, residuals = start.coefficients, problem.residuals(start.coefficients)
    curvature, lengths = None, [np.inf, np.inf]
    for _ in range(_MOST_STEPS):
        scale = problem.scale(residuals)
        within = np.abs(residuals) <= BEND * scale
        gradient = problem.gradient(residuals.clip(-BEND * scale, BEND * scale))
        if lengths[-1] > _GOOD_PROGRESS * lengths[-2]:
            curvature = problem.curvature(within)
        if curvature is None:  # among many rows it is that of least squares times the share within the bend
            step = problem.root.solve_products(gradient) / np.mean(within)
        else:
            step = curvature.solve_products(gradient)
        lengths.append(problem.length(step))
        if lengths[-1] < _SETTLED * scale + problem.rounding:
            return _finished(start, problem.moved(coefficients, step), residuals, scale)
        coefficients, residuals = problem.descend(coefficients, residuals, scale, step, gradient)
    raise FitlineError("Huber's fit did not settle, as when about half of the rows lie on one line.")


class _Problem:
    """Steps and gradients are over the kept columns. Residuals carry their weights."""

    def __init__(self, matrix: Matrix, start: Solution) -> None:
        assert start.root is not None
        self.matrix, self.kept, self.root = matrix, start.kept, start.root
        first = matrix.block(slice(0, min(matrix.n, 4096)))
        sizes = np.abs(_scaled(first, first.response))
        self._size = float(np.median(sizes[sizes > 0])) if sizes.any() else np.sqrt(start.deviance / matrix.n)
        self.rounding = 1e-14 * self._size * np.sqrt(matrix.n)

    def length(self, step: Array) -> float:
        """Of its change to the fitted values."""
        return float(np.linalg.norm(self.root.times(step)))

    def moved(self, coefficients: Array, step: Array) -> Array:
        return coefficients + np.bincount(self.kept, step, len(coefficients))

    def residuals(self, coefficients: Array) -> Array:
        def work(block: Block) -> Array:
            return _scaled(block, block.response - block.times(coefficients))

        return np.concatenate(map_blocks(self.matrix, work, narrow=True))

    def scale(self, residuals: Array) -> float:
        sizes, middle = np.abs(residuals), len(residuals) // 2
        sizes.partition(middle)
        median = sizes[middle] if len(sizes) % 2 else (sizes[middle] + sizes[:middle].max()) / 2
        if median <= _NO_SCALE * self._size:
            raise FitlineError(
                "More than half of the rows lie exactly on the fit, so Huber's method has no typical "
                "residual to measure outliers by. Use least squares."
            )
        return float(median / _NORMAL_MEDIAN)

    def gradient(self, pulls: Array) -> Array:
        def work(block: Block) -> tuple[Array]:
            return (block.transposed_times(_scaled(block, pulls[block.where])),)

        return np.asarray(sum_blocks(self.matrix, work, narrow=True)[0][self.kept])

    def curvature(self, weights: Array) -> Root:
        """Every row counts a little, since no row within the bend may inform some column."""

        def weighted(where: slice) -> Block:
            block = self.matrix.block(where)
            return replace(block, weights=block.weighted(weights[where] + _LEAST_WEIGHT))

        return columns_root(View(self.matrix, weighted), self.kept)

    def descend(
        self, coefficients: Array, residuals: Array, scale: float, step: Array, gradient: Array
    ) -> tuple[Array, Array]:
        """Newton's step if it gains, and otherwise rlm's reweighted one, which always does."""
        after = self.residuals(moved := self.moved(coefficients, step))
        if self.length(step) < 1e-3 * scale or _gain(residuals, after, BEND * scale) > 0:
            return moved, after
        moved = self.moved(
            coefficients, self.curvature(huber_weights(residuals, scale)).solve_products(gradient)
        )
        return moved, self.residuals(moved)


def _scaled(block: Block, values: Array) -> Array:
    return values if block.weights is None else values * np.sqrt(block.weights)


def _gain(before: Array, after: Array, limit: float) -> float:
    def loss(residuals: Array) -> float:
        pulls = residuals.clip(-limit, limit)
        return float(pulls @ residuals - pulls @ pulls / 2)

    return loss(before) - loss(after)


def _finished(start: Solution, coefficients: Array, residuals: Array, scale: float) -> HuberSolution:
    """Huber (1981), section 7.6, with his correction for small samples."""
    n, limit = len(residuals), BEND * scale
    pulls, within = residuals.clip(-limit, limit), float(np.mean(np.abs(residuals) <= limit))
    correction = 1 + start.df * (1 - within) / ((n - 1) * within)
    error_scale = float(np.sqrt(pulls @ pulls / (n - start.df)) * correction / within)
    fit = replace(start, coefficients=coefficients, deviance=float(residuals @ residuals), whole=None)
    return HuberSolution(**vars(fit), scale=scale, error_scale=error_scale)
