"""Ridge, lasso and elastic net: least squares from a root alone, and likelihoods by Newton steps on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..arrays import Array
from ..messages import FitlineError
from ..progress import advance
from .active_set import Quadratic
from .blocks import Block, Blocks, Matrix, View, one_blas_thread, stored, sum_blocks
from .least_squares import Solution
from .newton import LEAST_VARIANCE, Pointwise, intercept_alone
from .roots import root_of, spreads_in_root, spreads_in_rows

_MOST_STEPS = 500
# Stop after a step whose squared length under the curvature is this share of the objective.
# A path is for drawing and choosing, so on a large table it settles for four or five digits.
_EXACT, _SMALL_PATH, _LARGE_PATH = 1e-20, 1e-10, 1e-7
_LARGE = 1_000_000  # cells
# A curvature is kept while it shortens each squared step by this much, as it costs several gradients.
GOOD_PROGRESS = 1e-2


@dataclass(frozen=True)
class Shape:
    """All of a penalised problem that is not its rows or its alpha."""

    l1_ratio: float
    standardize: bool
    intercept: bool


@dataclass(frozen=True)
class _Visit:
    point: Array
    objective: float
    gradient: Array  # of the mean loss alone, downhill


class Scaling:
    """What the objective takes from its rows, apart from their loss."""

    def __init__(self, shape: Shape, spreads: Array, weight: float) -> None:
        self.shape, self.spreads, self.weight = shape, spreads, weight
        # The intercept does a constant column's work. Without one, StandardScaler leaves it unscaled.
        self.factors = np.where(
            spreads > 0, spreads if shape.standardize else 1.0, float(not shape.intercept)
        )

    @classmethod
    def of_root(cls, root: Array, shape: Shape, rows: Callable[[], Blocks]) -> "Scaling":
        """`rows` is asked for only without an intercept, when the root cannot tell the columns' spreads."""
        return cls(shape, *(spreads_in_root(root) if shape.intercept else spreads_in_rows(rows())))

    def quadratic(self, root: Array) -> Quadratic:
        """The mean loss whose curvature has this root, with the penalty."""
        return Quadratic(root[:, :-1], self.weight, self.factors, self.shape.l1_ratio, self.shape.intercept)

    def penalty(self, point: Array) -> float:
        """At an alpha of 1."""
        sizes, share = np.abs(self.factors * point), self.shape.l1_ratio
        return float(share * sizes.sum() + (1 - share) / 2 * (sizes @ sizes))


class Problem(ABC):
    """Some rows, ready to be fitted at any alpha above zero."""

    scaling: Scaling

    def alphas(self, count: int) -> Array:
        quadratic, linear = self._at_null()
        with one_blas_thread():
            return np.geomspace(*quadratic.alpha_range(linear), count)

    @abstractmethod
    def path(self, alphas: Array) -> Array:
        """A row of coefficients for each of some descending alphas."""

    @abstractmethod
    def solution(self, alpha: float, start: Array | None = None) -> Solution: ...

    @abstractmethod
    def _at_null(self) -> tuple[Quadratic, Array]:
        """The mean loss near the fit without predictors, as a quadratic and its linear term."""


class SquaresProblem(Problem):
    def __init__(self, root: Array, shape: Shape, rows: Callable[[], Matrix]) -> None:
        with one_blas_thread():
            self.root, self.scaling = root, Scaling.of_root(root, shape, rows)
            self.quadratic = self.scaling.quadratic(root)
            self.linear = root[:, -1] @ root[:, :-1] / self.scaling.weight

    def path(self, alphas: Array) -> Array:
        with one_blas_thread():
            return self.quadratic.minimise(self.linear, alphas, np.zeros(len(self.linear)))

    def solution(self, alpha: float, start: Array | None = None) -> Solution:
        start = np.zeros(len(self.linear)) if start is None else start
        with one_blas_thread():
            found = self.quadratic.minimise(self.linear, np.array([alpha]), start)
            df = self.quadratic.effective_df(found[0], alpha)
        return _solution(found[0], squared_errors(self.root, found)[0], df)

    def _at_null(self) -> tuple[Quadratic, Array]:
        return self.quadratic, self.linear


class Likelihood(Protocol):
    """A family under its natural link, so that a row's residual is its response less its mean."""

    def link(self, mean: Array) -> Array: ...
    def mean(self, linear: Array) -> Array: ...
    def pointwise(self, y: Array, linear: Array) -> tuple[Array, Array, Array]: ...


class LikelihoodProblem(Problem):
    def __init__(self, matrix: Blocks, shape: Shape, family: Likelihood) -> None:
        self.matrix, self.family = stored(matrix), family
        self.scaling = Scaling(shape, *spreads_in_rows(self.matrix))
        self.path_tolerance = _LARGE_PATH if matrix.n * matrix.width > _LARGE else _SMALL_PATH
        self.null = np.zeros(matrix.width)
        if shape.intercept:
            self.null[0] = intercept_alone(self.matrix, family.pointwise, family.link)

    def path(self, alphas: Array) -> Array:
        found = np.empty((len(alphas), len(self.null)))
        quadratic, guess, last_objective = None, self.null, np.inf
        with one_blas_thread():
            for row, alpha in enumerate(alphas):
                start = self._visit(alpha, guess)
                if start.objective > 1.01 * last_objective:  # the path has turned, so the guess is wild
                    start = self._visit(alpha, found[row - 1])
                found[row], quadratic = self._descend(alpha, start, quadratic, self.path_tolerance)
                guess, last_objective = _extrapolated(found[: row + 1]), start.objective
                advance((row + 1) / len(alphas))
        return found

    def solution(self, alpha: float, start: Array | None = None) -> Solution:
        with one_blas_thread():
            found, _ = self._descend(
                alpha, self._visit(alpha, self.null if start is None else start), None, _EXACT
            )
            df = self._curvature(found).effective_df(found, alpha)
            return _solution(found, 2 * self.scaling.weight * self._slope(found)[0], df)

    def objective(self, alpha: float, point: Array) -> float:
        return self._visit(alpha, point).objective

    def _at_null(self) -> tuple[Quadratic, Array]:
        quadratic = self._curvature(self.null)
        return quadratic, self._slope(self.null)[1] + quadratic.times(self.null)

    def _descend(
        self, alpha: float, here: _Visit, quadratic: Quadratic | None, tolerance: float
    ) -> tuple[Array, Quadratic]:
        """Proximal Newton steps. The gradient is always exact, so an old curvature only slows them."""
        last_length = np.inf
        for _ in range(_MOST_STEPS):
            fresh = quadratic is None
            quadratic = quadratic or self._curvature(here.point)
            goal, distance = quadratic.newton_step(here.point, here.gradient, alpha)
            step, length = goal - here.point, distance / here.objective
            slow = length > GOOD_PROGRESS * last_length
            if length < tolerance or (fresh and slow and length < 1e-15):  # the second is rounding
                return goal, quadratic
            for shortenings in range(60):
                there = self._visit(alpha, goal)
                if there.objective <= here.objective * (1 + 1e-13):
                    break
                goal, slow = here.point + step / 3 ** (shortenings + 1), True
            if fresh and shortenings and there.objective >= here.objective:  # only rounding is left to gain
                return here.point, quadratic
            here, last_length = there, length
            if slow or length > GOOD_PROGRESS:
                quadratic = None
        raise FitlineError("The penalised fit did not settle. Use a larger alpha, or standardise.")

    def _visit(self, alpha: float, point: Array) -> _Visit:
        loss, gradient = self._slope(point)
        return _Visit(point, loss + alpha * self.scaling.penalty(point), gradient)

    def _slope(self, coefficients: Array) -> tuple[float, Array]:
        """The mean loss and its downhill gradient."""

        def work(block: Block) -> tuple[float, Array]:
            residual, _, deviance = self.family.pointwise(block.response, block.linear(coefficients))
            return block.weighted(deviance).sum(), block.transposed_times(block.weighted(residual))

        deviance, gradient = sum_blocks(self.matrix, work, narrow=True)
        return deviance / 2 / self.scaling.weight, gradient / self.scaling.weight

    def _curvature(self, coefficients: Array) -> Quadratic:
        return self.scaling.quadratic(curvature_root(self.matrix, self.family.pointwise, coefficients))


def curvature_root(matrix: Blocks, pointwise: Pointwise, coefficients: Array) -> Array:
    """A root of the rows, each weighted by its variance at these coefficients."""

    def reweighted(where: slice) -> Block:
        block = matrix.block(where)
        variance = pointwise(block.response, block.linear(coefficients))[1]
        return replace(block, weights=block.weighted(np.maximum(variance, LEAST_VARIANCE)))

    return root_of(View(matrix, reweighted))


def squared_errors(root: Array, coefficients: Array) -> Array:
    """The weighted sum of squared errors over a root's rows, for each row of coefficients."""
    return np.asarray(np.square(coefficients @ root[:, :-1].T - root[:, -1]).sum(axis=1))


def _extrapolated(found: Array) -> Array:
    """The next row of a path over evenly spaced log alphas, with the last row's signs."""
    if len(found) < 3:
        return np.asarray(found[-1])
    guess = np.where(found[-3] != 0, 3 * (found[-1] - found[-2]) + found[-3], 2 * found[-1] - found[-2])
    return np.where(guess * found[-1] > 0, guess, 0)


def _solution(coefficients: Array, deviance: float, df: float) -> Solution:
    width = len(coefficients)
    return Solution(coefficients, float(deviance), df, np.arange(width), np.zeros((width, 0)), None)
