"""A solved model before any table is made of it: what inference, prediction and checks start from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..design.layout import Design
from ..design.matrix import DesignMatrix
from ..solvers.blocks import Block, map_blocks
from ..solvers.least_squares import Solution, reduce_rows
from ..solvers.newton import intercept_alone
from ..solvers.triangular import column_norms, invert, triangulate
from ..specs.families import Family
from ..specs.methods import Method
from ..specs.spec import Spec

# Under separation, how much a coefficient's standard error has grown before we call it unbounded.
_UNBOUNDED = 1e3


def row_norms(matrix: Array) -> Array:
    """Safe where squares would not be: a 15th power's coefficient can be 1e-240."""
    largest = np.abs(matrix).max(axis=1, initial=np.finfo(np.float64).tiny)
    norms: Array = largest * np.sqrt(np.square(matrix / largest[:, None]).sum(axis=1))
    return norms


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
    def triangle(self) -> Array:
        """R, where RᵀR = ZᵀWZ over the kept columns. Only a method with tests has it."""
        assert self.solution.r is not None
        return self.solution.r

    @property
    def df_residual(self) -> float:
        return self.matrix.cases - self.solution.df

    @property
    def dispersion(self) -> float:
        if not self.family.has_dispersion:
            return 1.0
        return self.solution.deviance / self.df_residual if self.df_residual > 0 else np.nan

    @property
    def internal(self) -> Array:
        """The coefficients of the solver's columns."""
        return self.solution.coefficients

    @cached_property
    def whitening(self) -> Array:
        """Z @ whitening has orthonormal columns under the fit's weights. Without tests it has none."""
        if not self.has_tests:
            return np.zeros((self.design.width, 0))
        whitening = np.zeros((self.design.width, len(self.solution.kept)))
        whitening[self.solution.kept] = invert(self.triangle)
        return whitening

    @cached_property
    def whitened_coefficients(self) -> Array:
        """The fit in those orthonormal coordinates."""
        return np.asarray(self.triangle @ self.internal[self.solution.kept])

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
            shares = np.abs(self.solution.dependence) * column_norms(self.triangle)[:, None]
            directions[self.solution.kept] *= shares > 1e-6 * shares.max(axis=0, initial=0)
        return directions

    @cached_property
    def to_user(self) -> Array:
        """The design's T, moved along the null space until every redundant coefficient is zero."""
        matrix = self.design.to_user
        if len(self.solution.kept) == len(matrix):
            return matrix
        redundant, directions = self.solution.redundant, matrix @ self.null_space
        return np.asarray(matrix - directions @ np.linalg.solve(directions[redundant], matrix[redundant]))

    @cached_property
    def estimates(self) -> Array:
        """The user's coefficients; NaN where redundant or unbounded."""
        estimates = self.design.user_coefficients(self.internal, self.solution.remainders)
        if len(self.solution.kept) < len(estimates):
            estimates += (self.to_user - self.design.to_user) @ self.internal
            estimates[self.solution.redundant] = np.nan
        estimates[self.unbounded] = np.nan
        return estimates

    @cached_property
    def unbounded(self) -> Array:
        """Which coefficients separation sends to infinity."""
        grown = self.diverges(self.to_user)
        grown[self.solution.redundant] = False
        return grown

    def diverges(self, combinations: Array) -> Array:
        """Which combinations of the solver's coefficients only perfectly fitted rows inform."""
        if not self.solution.separated:
            return np.zeros(len(combinations), bool)
        unweighted = combinations[:, self.solution.kept] @ self._unweighted_whitening
        return np.asarray(row_norms(combinations @ self.whitening) > _UNBOUNDED * row_norms(unweighted))

    @cached_property
    def _unweighted_whitening(self) -> Array:
        return invert(triangulate(reduce_rows(self.matrix)[:, self.solution.kept]))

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

    def working(self, block: Block) -> tuple[Array, Array, Array]:
        """A block's rows in orthonormal coordinates, their weighted residuals, and their leverages."""
        residual, variance, _ = self.pointwise(block)
        coordinates = block.times(self.whitening)
        leverage = block.weighted(variance) * np.einsum("ij,ij->i", coordinates, coordinates)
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
            map_blocks(self.matrix, lambda block: np.square(block.times(self.whitening)).sum(1))
        )
        return float(min(squares.max(), 2 * np.quantile(squares, 0.99, method="higher")))
