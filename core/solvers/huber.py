"""Huber's M-estimate, with the scale and the standard errors of MASS::rlm and its summary."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..messages import FitlineError
from .blocks import Block, Matrix, map_blocks, sum_blocks
from .least_squares import Solution, least_squares
from .triangular import invert, solve_products

BEND = 1.345  # in scales: on normal errors the fit is then 95% as efficient as least squares
_NORMAL_MEDIAN = 0.6745  # of |z|, rounded as rlm has it
_MOST_STEPS = 2_000
_SETTLED = 1e-7  # a step's length, in standard errors
_NO_SCALE = 1e-11  # of the response's typical size
_GOOD_PROGRESS = 0.05


@dataclass(frozen=True, kw_only=True)
class HuberSolution(Solution):
    """`r` is that of least squares, and `deviance` is the residual sum of squares."""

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
    # Where rows are many, the curvature is that of least squares times the share within the bend.
    root, lengths = None, [np.inf, np.inf]
    for _ in range(_MOST_STEPS):
        scale = problem.scale(residuals)
        limit = BEND * scale
        gradient = problem.gradient(residuals.clip(-limit, limit))
        if root is None:
            root = np.sqrt(np.mean(np.abs(residuals) <= limit)) * np.eye(len(gradient))
        elif lengths[-1] > _GOOD_PROGRESS * lengths[-2]:
            root = problem.curvature(np.abs(residuals) <= limit)
        step = solve_products(root, gradient)
        lengths.append(float(np.linalg.norm(step)))
        if lengths[-1] < _SETTLED * scale + problem.rounding:
            return _finished(start, coefficients + problem.whitening @ step, residuals, scale)
        coefficients, residuals = problem.descend(coefficients, residuals, scale, step, gradient)
    raise FitlineError("Huber's fit did not settle, as when about half of the rows lie on one line.")


class _Problem:
    """Steps are taken in coordinates where the columns are orthonormal. Residuals carry their weights."""

    def __init__(self, matrix: Matrix, start: Solution) -> None:
        assert start.r is not None
        self.matrix = matrix
        self.whitening = np.zeros((matrix.width, len(start.kept)))
        self.whitening[start.kept] = invert(start.r)
        self._well_conditioned = np.linalg.cond(start.r / np.linalg.norm(start.r, axis=0)) < 1e3
        first = matrix.block(slice(0, min(matrix.n, 4096)))
        sizes = np.abs(_scaled(first, first.response))
        self._size = float(np.median(sizes[sizes > 0])) if sizes.any() else np.sqrt(start.deviance / matrix.n)
        self.rounding = 1e-14 * self._size * np.sqrt(matrix.n)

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

        return np.asarray(sum_blocks(self.matrix, work, narrow=True)[0] @ self.whitening)

    def curvature(self, weights: Array) -> Array:
        """A triangular root. The ridge keeps it regular where no row within the bend informs a column."""
        rotation = None if self._well_conditioned else self.whitening

        def work(block: Block) -> tuple[Array]:
            return (block.cross_products(block.weighted(weights[block.where] * 1.0), rotation),)

        (products,) = sum_blocks(self.matrix, work, narrow=rotation is None)
        if rotation is None:
            products = self.whitening.T @ products[:-1, :-1] @ self.whitening
        return np.asarray(lapack.dpotrf(products + 1e-8 * np.eye(len(products)))[0])

    def descend(
        self, coefficients: Array, residuals: Array, scale: float, step: Array, gradient: Array
    ) -> tuple[Array, Array]:
        """Newton's step if it gains, and otherwise rlm's reweighted one, which always does."""
        moved = coefficients + self.whitening @ step
        after = self.residuals(moved)
        if np.linalg.norm(step) < 1e-3 * scale or _gain(residuals, after, BEND * scale) > 0:
            return moved, after
        step = solve_products(self.curvature(huber_weights(residuals, scale)), gradient)
        moved = coefficients + self.whitening @ step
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
    fit = replace(start, coefficients=coefficients, deviance=float(residuals @ residuals), factor=None)
    return HuberSolution(**vars(fit), scale=scale, error_scale=error_scale)
