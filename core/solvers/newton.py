"""Maximum likelihood by blocked Newton steps, with a test for whether a maximum exists."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..messages import FitlineError
from .blocks import Array, Block, Blocks, Matrix, sum_blocks
from .least_squares import Solution, least_squares
from .triangular import solve, triangular_factor

# (response, linear predictor) -> each row's residual, variance and deviance
Pointwise = Callable[[Array, Array], tuple[Array, Array, Array]]

_MOST_STEPS = 200
# Convergence is quadratic: after a step that moves no row further than this, the next moves 1e-7.
_SETTLED = 4e-4
# A full Newton step that moves every linear predictor by less than 1 turns the residuals into positive
# weights under which the signed rows sum to zero, which proves that a maximum exists (Stiemke's lemma).
_PROVES_A_MAXIMUM = 0.5
_NO_GAIN = 1e-8
LEAST_VARIANCE = 1e-30
_SUBSAMPLE, _RUN = 16, 32


@dataclass(frozen=True)
class Evaluation:
    deviance: float
    gradient: Array  # of -deviance / 2
    hessian: Array
    largest_move: float


def evaluate(
    matrix: Blocks, pointwise: Pointwise, coefficients: Array, step: Array, rotation: Array | None = None
) -> Evaluation:
    """One pass: the deviance and its derivatives, and how far `step` moved any linear predictor."""
    both = np.column_stack([coefficients, step])

    def work(block: Block) -> tuple[float, Array, Array, list[float]]:
        linear, moved = block.times(both).T
        residual, variance, deviance = pointwise(block.response, linear)
        return (
            block.weighted(deviance).sum(),
            block.transposed_times(block.weighted(residual)),
            block.cross_products(block.weighted(np.maximum(variance, LEAST_VARIANCE)), rotation),
            [np.abs(moved).max()],
        )

    deviance, gradient, hessian, moves = sum_blocks(matrix, work, narrow=rotation is None)
    return Evaluation(
        float(deviance), gradient, hessian[:-1, :-1] if rotation is None else hessian, max(moves)
    )


def newton(matrix: Matrix, pointwise: Pointwise) -> Solution:
    return climb(matrix, pointwise, _starting_point(matrix, pointwise))


def climb(matrix: Blocks, pointwise: Pointwise, start: Solution) -> Solution:
    """Newton's method from `start`, moving only its kept columns."""
    kept, coefficients = start.kept, start.coefficients
    step = np.zeros_like(coefficients)
    here = evaluate(matrix, pointwise, coefficients, step)
    exists, stalls, moved = False, 0, np.inf
    for _ in range(_MOST_STEPS):
        rotated = partial(_rotated_hessian, matrix, pointwise, coefficients, kept)
        r = triangular_factor(here.hessian[np.ix_(kept, kept)], rotated)
        half = solve(r, here.gradient[kept], transposed=True)
        step[kept], gain = solve(r, half), float(half @ half)
        if moved < _SETTLED:
            return replace(start, coefficients=coefficients + step, deviance=here.deviance - gain, r=r)
        there = evaluate(matrix, pointwise, coefficients + step, step)
        moved = there.largest_move
        exists = exists or moved < _PROVES_A_MAXIMUM
        stalls = stalls + 1 if gain < _NO_GAIN * _weight_scale(matrix) else 0
        while there.deviance > here.deviance * (1 + 1e-11) and there.largest_move > _SETTLED**2:
            step /= max(2, there.largest_move / 16)
            there = evaluate(matrix, pointwise, coefficients + step, step)
        if stalls > (8 if exists else 2) or there.largest_move <= _SETTLED**2 < _PROVES_A_MAXIMUM < moved:
            return replace(
                start, coefficients=coefficients, deviance=here.deviance, r=r, separated=not exists
            )
        coefficients, here = coefficients + step, there
    raise FitlineError("The fit did not settle. Remove a predictor with extreme values, or add a penalty.")


def _weight_scale(matrix: Blocks) -> float:
    weights = matrix.block(slice(0, min(matrix.n, 256))).weights
    return 1.0 if weights is None else float(weights.mean())


def _rotated_hessian(matrix: Blocks, pointwise: Pointwise, at: Array, kept: Array, rotation: Array) -> Array:
    padded = np.zeros((matrix.width, len(kept)))
    padded[kept] = rotation
    return evaluate(matrix, pointwise, at, at, padded).hessian


def _starting_point(matrix: Matrix, pointwise: Pointwise) -> Solution:
    """A subsample's fit where there are rows to spare. If that has full rank, so has the whole."""
    if matrix.n > _SUBSAMPLE * max(50 * matrix.width, 2000):
        # Short runs of rows read far fewer cache lines than single ones.
        runs = np.arange(0, matrix.n - _RUN, _SUBSAMPLE * _RUN)
        rough = newton(matrix.subset((runs[:, None] + np.arange(_RUN)).ravel()), pointwise)
        if rough.df == matrix.width and not rough.separated:
            return rough
    return replace(least_squares(matrix), coefficients=np.zeros(matrix.width), factor=None)
