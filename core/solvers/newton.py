"""Maximum likelihood by blocked Newton steps, with a test for whether a maximum exists."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from .absorbed import Products, Root
from .blocks import Block, Blocks, Matrix, map_blocks, stored, sum_blocks
from .least_squares import Solution, columns_root, least_squares, root_over
from .quasi_newton import PastSteps
from .separation import is_separated

# (response, linear predictor) -> each row's residual, variance and deviance
Pointwise = Callable[[Array, Array], tuple[Array, Array, Array]]

_MOST_STEPS = 500
_FAR = 25.0  # a linear predictor that stands for infinity
# Convergence is quadratic: after a step that moves no row further than this, the next moves 1e-7.
SETTLED, _ARRIVED = 4e-4, 1e-7
SHORT_STEP = 0.5
# Steps without gain: before testing for separation, and before stopping when they are short or long.
_STALLS_TO_TEST, _MOST_SHORT_STALLS, _MOST_STALLS = 3, 8, 125
_NO_GAIN = 1e-12  # of the deviance
_STILL_MISSED = 1e4  # a row's deviance in a stalled fit, in units of no gain
_ENDLESS = 200.0  # a linear predictor at which a row that can be fitted perfectly has no deviance left
_LEAST_DAMPING, _DAMPING_STEP = 1e-18, 30
_STRIDE, _STRIDE_UNTIL = 4, 20  # steps at once, until the gain is down to so many units of no gain
LEAST_VARIANCE = 1e-30
_SUBSAMPLE, _RUN = 16, 32
_MANY_COLUMNS, _MOST_CHEAP_STEPS, _MOST_WIDE_CELLS = 300, 50, 30_000_000
_NEARLY_FLAT = 1e-6  # a mean variance


@dataclass(frozen=True)
class Evaluation:
    deviance: float
    gradient: Array  # of -deviance / 2
    products: Products  # of [Z, y] under the rows' curvatures, or of the rotated columns
    largest_move: float


def evaluate(
    matrix: Blocks, pointwise: Pointwise, coefficients: Array, step: Array, rotation: Array | None = None
) -> Evaluation:
    """One pass: the deviance and its derivatives, and how far `step` moved any linear predictor."""
    both = np.column_stack([coefficients, step])

    def work(block: Block) -> tuple[float, Array, Products, list[float]]:
        linear, moved = block.times(both).T
        residual, variance, deviance = pointwise(block.response, block.with_offset(linear))
        return (
            block.weighted(deviance).sum(),
            block.transposed_times(block.weighted(residual)),
            block.products(block.weighted(np.maximum(variance, LEAST_VARIANCE)), rotation),
            [np.abs(moved).max()],
        )

    deviance, gradient, products, moves = sum_blocks(matrix, work, narrow=rotation is None)
    return Evaluation(float(deviance), gradient, products, max(moves))


def intercept_alone(matrix: Blocks, pointwise: Pointwise, link: Callable[[Array], Array]) -> float:
    """The maximum without predictors. It is finite even where the responses are all alike."""

    def totals(block: Block) -> tuple[float, float, bool]:
        exposures = np.exp(block.with_offset(np.zeros(len(block.response))))
        return block.weighted(block.response).sum(), block.weighted(exposures).sum(), block.offset is not None

    def derivatives(block: Block) -> tuple[float, float]:
        linear = block.with_offset(np.full(len(block.response), intercept))
        residual, variance, _ = pointwise(block.response, linear)
        return block.weighted(residual).sum(), block.weighted(variance).sum()

    response, exposure, has_offset = sum_blocks(matrix, totals, narrow=True)
    intercept = float(link(np.asarray(response / exposure)))
    if np.isinf(intercept):
        return float(np.sign(intercept)) * _FAR
    for _ in range(_MOST_STEPS if has_offset else 0):
        slope, curvature = sum_blocks(matrix, derivatives, narrow=True)
        intercept += (step := float(np.clip(slope / curvature, -1, 1)))
        if abs(step) < 1e-9:
            break
    return intercept


def curvature(matrix: Blocks, pointwise: Pointwise, at: Array, kept: Array, known: Evaluation) -> Root:
    """The root of an evaluation's Hessian, over the kept columns."""
    return root_over(
        known.products, kept, lambda turn: evaluate(matrix, pointwise, at, at, turn).products.corner
    )


def from_zero(matrix: Matrix) -> Solution:
    return replace(least_squares(matrix), coefficients=np.zeros(matrix.width), whole=None)


def newton(matrix: Matrix, pointwise: Pointwise, start: Callable[[Matrix], Solution] = from_zero) -> Solution:
    """`start` makes a first guess, and finds the redundant columns."""
    if (fewer := subsample(matrix)) is not None:
        # Gathering scattered rows costs as much as a step on them, so it is done once.
        rough = _from_afar(stored(fewer), pointwise, start(fewer))
        if speaks_for_all(rough):
            return newton_from(matrix, pointwise, rough)
    return _from_afar(matrix, pointwise, start(matrix))


def _from_afar(matrix: Blocks, pointwise: Pointwise, start: Solution) -> Solution:
    if matrix.stored_width >= _MANY_COLUMNS and start.root is not None:
        matrix = stored(matrix, _MOST_WIDE_CELLS)
        start = _approach(matrix, pointwise, start, start.root)
    return newton_from(matrix, pointwise, start)


def _approach(matrix: Blocks, pointwise: Pointwise, start: Solution, root: Root) -> Solution:
    """Among many columns a gradient costs a small part of a curvature, so it does most of the way."""
    kept, coefficients, step, past = start.kept, start.coefficients, np.zeros(matrix.width), PastSteps()

    def slope() -> tuple[float, Array, float, float]:
        """After the step: the deviance, its gradient, the rows' mean variance, and the largest move."""
        both = np.column_stack([coefficients + step, step])

        def work(block: Block) -> tuple[Array, Array, list[float]]:
            linear, moved = block.times(both).T
            residual, variance, deviance = pointwise(block.response, block.with_offset(linear))
            totals = block.weighted(np.array([deviance, variance, np.ones(len(linear))])).sum(axis=1)
            return totals, block.transposed_times(block.weighted(residual)), [np.abs(moved).max()]

        (deviance, variance, weight), gradient, moves = sum_blocks(matrix, work, narrow=True)
        return deviance, gradient[kept], variance / weight, max(moves)

    def rough_step(pull: Array) -> Array:
        return root.solve_products(pull) / variance

    deviance, gradient, variance, _ = slope()
    for _ in range(_MOST_CHEAP_STEPS):
        step[kept] = past.direction(gradient, rough_step)
        reached, after, variance, moved = slope()
        if not (reached < deviance or moved < SETTLED) or variance < _NEARLY_FLAT:
            break  # Newton's own steps cope with that
        past.remember(step[kept], gradient - after)
        coefficients, deviance, gradient = coefficients + step, reached, after
        if moved < _ARRIVED / 10:
            break
    return replace(start, coefficients=coefficients)


def subsample(matrix: Matrix) -> Matrix | None:
    """Some of the rows, for a cheap first fit, where there are rows to spare."""
    if matrix.n <= _SUBSAMPLE * max(50 * matrix.width, 2000):
        return None
    # Short runs of rows read far fewer cache lines than single ones.
    runs = np.arange(0, matrix.n - _RUN, _SUBSAMPLE * _RUN)
    return matrix.subset((runs[:, None] + np.arange(_RUN)).ravel())


def speaks_for_all(rough: Solution) -> bool:
    """Whether a subsample's fit can start the whole one. If it has full rank, so has the whole."""
    return rough.df == len(rough.coefficients) and not rough.separated


def newton_from(matrix: Blocks, pointwise: Pointwise, start: Solution) -> Solution:
    """Newton's method from `start`, moving only its kept columns."""
    kept, coefficients = start.kept, start.coefficients
    step = np.zeros_like(coefficients)
    here = evaluate(matrix, pointwise, coefficients, step)
    stalls, moved, gain = 0, np.inf, np.inf
    least, weight = here.deviance, _weight_scale(matrix)
    plain_root, damping = cache(lambda: columns_root(matrix, kept)), _LEAST_DAMPING
    for _ in range(_MOST_STEPS):
        root = curvature(matrix, pointwise, coefficients, kept, here)
        half = root.solve_transposed(here.gradient[kept])
        step[kept], gain, last_gain = root.solve(half), float(half @ half), gain
        if moved < SETTLED or (matrix.stored_width >= _MANY_COLUMNS and has_arrived(matrix, step)):
            return replace(start, coefficients=coefficients + step, deviance=here.deviance - gain, root=root)
        no_gain = _NO_GAIN * (here.deviance + weight)
        # On the way to infinity each step moves by 1 and gains 1/e of the last, so take several at once.
        is_endless = abs(moved - 1) < 0.02 and gain < last_gain / 2
        stride = _STRIDE if is_endless and gain > _STRIDE_UNTIL * no_gain else 1
        step *= stride
        there = evaluate(matrix, pointwise, coefficients + step, step)
        moved = there.largest_move / stride
        # Rows that are fitted almost perfectly have no curvature, so a step can fling them to the wrong
        # side. Shortening it would crawl; lending every row some curvature turns it instead (Levenberg).
        damping = max(damping / _DAMPING_STEP**2, _LEAST_DAMPING)
        while not _is_sound(here, there):
            damping *= _DAMPING_STEP
            step[kept] = root.stacked(plain_root(), np.sqrt(damping)).solve_products(here.gradient[kept])
            there = evaluate(matrix, pointwise, coefficients + step, step)
        stalls = stalls + 1 if least - there.deviance < no_gain else 0
        least = min(least, there.deviance)  # rounding can make the deviance wander
        separated = stalls == _STALLS_TO_TEST and _is_separated(
            matrix, pointwise, kept, coefficients, step, no_gain
        )
        # A maximum can be too far out for the deviance to show progress, while long steps still lead there.
        if separated or stalls > (_MOST_SHORT_STALLS if moved < SHORT_STEP else _MOST_STALLS):
            return replace(
                start, coefficients=coefficients, deviance=here.deviance, root=root, separated=separated
            )
        coefficients, here = coefficients + step, there
    raise FitlineError("The fit did not settle. Remove a predictor with extreme values, or add a penalty.")


def _is_separated(
    matrix: Blocks, pointwise: Pointwise, kept: Array, coefficients: Array, step: Array, no_gain: float
) -> bool:
    def work(block: Block) -> tuple[Array, Array, bool]:
        linear = block.linear(coefficients)
        residual, _, deviance = pointwise(block.response, linear)
        signs = np.sign(residual)
        # A row whose best fit is finite, such as a count above zero, gains from no endless move.
        finite = pointwise(block.response, np.copysign(_ENDLESS, residual))[2] > no_gain
        missed = finite | (block.weighted(deviance) > _STILL_MISSED * no_gain)
        return signs, missed, not finite.any() and (signs * linear).min() > 1

    signs, missed, all_right = zip(*map_blocks(matrix, work, narrow=True), strict=True)
    return all(all_right) or is_separated(
        matrix, kept, np.concatenate(signs), np.concatenate(missed), (step, coefficients)
    )


def has_arrived(matrix: Blocks, step: Array) -> bool:
    """Whether a last step is too short to change the curvature, by a pass that is far cheaper than that."""
    moves = map_blocks(matrix, lambda block: float(np.abs(block.times(step)).max()), narrow=True)
    return max(moves) < _ARRIVED


def _is_sound(here: Evaluation, there: Evaluation) -> bool:
    """A short step always gains. A sudden leap is rounding error divided by almost no curvature."""
    if there.largest_move < SHORT_STEP:
        return True
    sudden = there.largest_move > 1e6 * max(here.largest_move, 1)
    return not sudden and there.deviance <= here.deviance * (1 + 1e-14)


def _weight_scale(matrix: Blocks) -> float:
    weights = matrix.block(slice(0, min(matrix.n, 256))).weights
    return 1.0 if weights is None else float(weights.mean())
