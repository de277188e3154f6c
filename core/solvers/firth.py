"""Firth's logistic regression: the likelihood times Jeffreys' prior, which always has a finite maximum.

Firth (1993); Kosmidis and Firth (2021). The objective is the deviance less log det ZᵀWZ.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from .absorbed import Root
from .blocks import Block, Matrix, sum_blocks
from .least_squares import Solution
from .newton import LEAST_VARIANCE, Pointwise, curvature, evaluate, has_arrived, newton
from .quasi_newton import PastSteps

_MOST_STEPS, _MOST_HALVINGS = 500, 40
_SETTLED = 1e-7  # a step's length, in standard errors
# Under separation there can be several peaks. Plain steps, until they are this short, reach brglm2's.
_NEAR = 0.01
_ROUNDING = 1e-13  # of the objective


@dataclass(frozen=True)
class _Point:
    coefficients: Array
    deviance: float
    root: Root

    @property
    def objective(self) -> float:
        return self.deviance - self.root.log_determinant


def firth(matrix: Matrix, pointwise: Pointwise) -> Solution:
    """Quasi-Newton steps: the information is most of the curvature, and past steps supply the rest."""
    start = _with_even_leverage(matrix, pointwise)
    kept = start.kept
    here = _point(matrix, pointwise, start.coefficients, kept)
    score = _score(matrix, pointwise, here, kept)
    past, step, length = PastSteps(), np.zeros(matrix.width), 0.0
    for _ in range(_MOST_STEPS):
        step[kept] = past.direction(score, here.root.solve_products)
        last, length = length, float(np.linalg.norm(here.root.times(step[kept])))
        # Each step is about the same share of the one before, which tells how long the next would be.
        if length < _SETTLED or (length**2 < _SETTLED * last and has_arrived(matrix, step)):
            return replace(
                start, coefficients=here.coefficients + step, deviance=here.deviance, root=here.root
            )
        for _ in range(_MOST_HALVINGS):
            there = _point(matrix, pointwise, here.coefficients + step, kept)
            if there.objective <= here.objective + _ROUNDING * (abs(here.objective) + here.deviance):
                break
            step /= 2
        before, score, here = score, _score(matrix, pointwise, there, kept), there
        if past or length < _NEAR:
            past.remember(step[kept], before - score)
    raise FitlineError("Firth's fit did not settle. Remove a predictor with extreme values.")


def _with_even_leverage(matrix: Matrix, pointwise: Pointwise) -> Solution:
    """Firth's fit if all rows had the same leverage. It is finite, and is where brglm2 starts too."""
    weights = matrix.block(slice(0, min(matrix.n, 4096))).weights
    leverage = matrix.width / matrix.n / (1.0 if weights is None else float(weights.mean()))
    return newton(matrix, partial(_with_added_outcomes, pointwise, leverage))


def _with_added_outcomes(
    pointwise: Pointwise, added: float, y: Array, linear: Array
) -> tuple[Array, Array, Array]:
    """Each row also counts `added` / 2 times as an event, and as often as none."""
    residual, variance, deviance = pointwise(y, linear)
    both_ways = np.maximum(-np.log(np.maximum(variance, LEAST_VARIANCE)), np.abs(linear))
    return residual + added * (0.5 - y + residual), variance * (1 + added), deviance + added * both_ways


def _point(matrix: Matrix, pointwise: Pointwise, coefficients: Array, kept: Array) -> _Point:
    here = evaluate(matrix, pointwise, coefficients, coefficients)
    return _Point(coefficients, here.deviance, curvature(matrix, pointwise, coefficients, kept, here))


def _score(matrix: Matrix, pointwise: Pointwise, point: _Point, kept: Array) -> Array:
    whitening = point.root.whitening(kept, matrix.width)

    def work(block: Block) -> tuple[Array]:
        residual, variance, _ = pointwise(block.response, block.linear(point.coefficients))
        leverage = variance * block.coordinates(whitening).squares()
        adjusted = residual + leverage * (0.5 - block.response + residual)
        return (block.transposed_times(block.weighted(adjusted)),)

    return np.asarray(sum_blocks(matrix, work)[0][kept])
