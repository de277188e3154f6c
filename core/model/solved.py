"""A solved model before any table is made of it: what inference, prediction and checks start from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..design.cases import median
from ..design.layout import Design
from ..design.matrix import DesignMatrix
from ..solvers.absorbed import Coordinates, Root
from ..solvers.blocks import Block, map_blocks
from ..solvers.least_squares import Solution, columns_root
from ..solvers.newton import intercept_alone
from ..specs.families import Family
from ..specs.methods import Method
from ..specs.spec import Spec

# Under separation, how much a coefficient's standard error has grown before we call it unbounded.
_UNBOUNDED = 1e3


def _has_grown(weighted: Coordinates, unweighted: Coordinates) -> Array:
    return weighted.lengths() > _UNBOUNDED * unweighted.lengths()


@dataclass(frozen=True, eq=False)
class Solved:
    matrix: DesignMatrix
    solution: Solution

    @property
    def design(self) -> Design:
        return self.matrix.design

    @property
    def spec(self) -> Spec:
        return self.design.spec

    @cached_property
    def family(self) -> Family:
        return self.design.family.at(self.solution)

    @property
    def method(self) -> Method:
        return self.design.method

    @property
    def has_tests(self) -> bool:
        """Standard errors, intervals and leverage too."""
        return self.method.has_tests

    @property
    def is_separated(self) -> bool:
        """Some rows are predicted without error, so that some estimates are infinite."""
        return self.solution.separated

    @property
    def root(self) -> Root:
        """Of ZᵀWZ over the kept columns. Only a method with tests has it."""
        assert self.solution.root is not None
        return self.solution.root

    @property
    def df_residual(self) -> float:
        return self.matrix.cases - self.solution.df

    @property
    def dispersion(self) -> float:
        if not self.family.has_dispersion:
            return 1.0
        return self.solution.deviance / self.df_residual if self.df_residual > 0 else np.nan

    @cached_property
    def typical_weight(self) -> float:
        """The median precision weight, which stands in for a new row that has none."""
        precisions = self.matrix.precisions()
        return 1.0 if precisions is None else median(precisions, self.matrix.frequencies())

    @property
    def internal(self) -> Array:
        """The coefficients of the solver's columns."""
        return self.solution.coefficients

    @cached_property
    def whitening(self) -> Coordinates:
        """Z @ whitening has orthonormal columns under the fit's weights. Without tests it has none."""
        if not self.has_tests:
            return Coordinates(np.zeros((self.design.width, 0)))
        return self.root.whitening(self.solution.kept, self.design.width)

    @cached_property
    def whitened_coefficients(self) -> Array:
        """The fit in those orthonormal coordinates."""
        return self.root.times(self.internal[self.solution.kept])

    @cached_property
    def null_space(self) -> Array:
        """One direction per redundant column along which the coefficients change no fitted value."""
        redundant = self.solution.redundant
        directions = np.zeros((self.design.width, len(redundant)))
        directions[self.solution.kept] = -self.solution.dependence
        directions[redundant, np.arange(len(redundant))] = 1
        return directions

    @cached_property
    def dependencies(self) -> Array:
        """The null space without its rounding error: each column is nonzero where a redundancy reaches."""
        directions = self.null_space.copy()
        if self.has_tests:
            shares = np.abs(self.solution.dependence) * self.root.norms[:, None]
            directions[self.solution.kept] *= shares > 1e-6 * shares.max(axis=0, initial=0)
        return directions

    def for_user(self, values: Array) -> Array:
        """T @ values, each column moved along the null space until its redundant coefficients are zero."""
        mapped = self.design.sparse_to_user @ values
        return np.asarray(mapped - self._off_redundant(mapped))

    def _off_redundant(self, mapped: Array) -> Array | float:
        if not len(redundant := self.solution.redundant):
            return 0.0
        directions = self.design.sparse_to_user @ self.null_space
        return np.asarray(directions @ np.linalg.solve(directions[redundant], mapped[redundant]))

    @cached_property
    def user_coordinates(self) -> Coordinates:
        """Of each of the user's coefficients, in the fit's orthonormal coordinates."""
        return self._of_user_coefficients(self.whitening)

    def _of_user_coefficients(self, whitening: Coordinates) -> Coordinates:
        mapped = whitening.combined(self.design.sparse_to_user)
        if not mapped[self.solution.redundant].lengths().any():
            return mapped
        return Coordinates(self.for_user(whitening.toarray()))

    @cached_property
    def estimates(self) -> Array:
        """The user's coefficients; NaN where redundant or unbounded."""
        estimates = self.design.user_coefficients(self.internal, self.solution.remainders)
        if len(self.solution.kept) < len(estimates):
            estimates -= self._off_redundant(self.design.sparse_to_user @ self.internal)
            estimates[self.solution.redundant] = np.nan
        estimates[self.unbounded] = np.nan
        return estimates

    @cached_property
    def unbounded(self) -> Array:
        """Which coefficients separation sends to infinity."""
        if not self.is_separated:
            return np.zeros(self.design.width, bool)
        grown = _has_grown(self.user_coordinates, self._of_user_coefficients(self._unweighted_whitening))
        grown[self.solution.redundant] = False
        return grown

    def diverges(self, combinations: Array) -> Array:
        """Which combinations of the solver's coefficients only perfectly fitted rows inform."""
        if not self.is_separated:
            return np.zeros(len(combinations), bool)
        return _has_grown(
            Coordinates(combinations @ self.whitening), Coordinates(combinations @ self._unweighted_whitening)
        )

    @cached_property
    def _unweighted_whitening(self) -> Coordinates:
        return columns_root(self.matrix, self.solution.kept).whitening(self.solution.kept, self.design.width)

    @cached_property
    def linear(self) -> Array:
        """Each used row's linear predictor."""
        pieces = map_blocks(self.matrix, lambda block: block.linear(self.internal), narrow=True)
        return np.asarray(np.concatenate(pieces) + self.design.response_centre)

    def linear_without_predictors(self, *, with_intercept: bool = True) -> Array:
        """Each used row's, less the response's centre."""
        matrix, family, offset = self.matrix, self.family, self.matrix.offset()
        if offset is not None:
            return offset + (
                intercept_alone(matrix, family.pointwise, family.link) if with_intercept else 0.0
            )
        mean = np.average(matrix.observed() - self.design.response_centre, weights=matrix.weights())
        return np.broadcast_to(family.link(np.asarray(mean)) if with_intercept else 0.0, matrix.n)

    def pointwise(self, block: Block) -> tuple[Array, Array, Array]:
        """The residual, variance and deviance of a block's rows at the fit."""
        return self.family.pointwise(block.response, block.linear(self.internal))

    def working(self, block: Block) -> tuple[Coordinates, Array, Array]:
        """A block's rows in orthonormal coordinates, their weighted residuals, and their leverages."""
        residual, variance, _ = self.pointwise(block)
        coordinates = block.coordinates(self.whitening)
        leverage = block.weighted(variance) * coordinates.squares()
        leverage /= self.matrix.copies(block.where)
        return coordinates, block.weighted(residual), np.where(leverage > 1 - 1e-10, 1.0, leverage)

    def as_one_score(self, block: Block, weighted_residual: Array) -> Array:
        """A row's cases are independent, so their squares add up, and not their scores."""
        frequencies = self.matrix.frequencies(block.where)
        return weighted_residual if frequencies is None else weighted_residual / np.sqrt(frequencies)

    @cached_property
    def leverage(self) -> Array:
        if not self.has_tests:
            return np.full(self.matrix.n, np.nan)
        return np.concatenate(map_blocks(self.matrix, lambda block: self.working(block)[2]))

    @cached_property
    def reach(self) -> float:
        """How far the fitted rows extend, as a squared length in orthonormal coordinates.

        That is the farthest row, as in JMP, unless a few outliers would make nearly anything look ordinary.
        """
        squares = np.concatenate(
            map_blocks(self.matrix, lambda block: block.coordinates(self.whitening).squares())
        )
        return float(min(squares.max(), 2 * np.quantile(squares, 0.99, method="higher")))
