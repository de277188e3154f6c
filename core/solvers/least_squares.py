"""The least-squares kernel that every other solver builds on."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Array
from .blocks import Block, Blocks, Matrix, sum_blocks
from .triangular import column_norms, independent_columns, solve, triangular_factor, triangulate


@dataclass(frozen=True)
class Solution:
    """Coefficients of a matrix's own columns, with zero for each redundant one."""

    coefficients: Array
    deviance: float
    df: float  # parameters used: the rank, or less under a penalty
    kept: Array  # positions of the columns that are not redundant
    dependence: Array  # redundant columns = kept columns @ dependence
    r: Array | None  # RᵀR = ZᵀWZ over the kept columns; None where the method has no tests
    factor: Array | None = None  # R of all of [Z, y], which answers for any subset of the columns
    separated: bool = False
    remainders: Array | None = None  # the coefficients' digits beyond float64, where they were refined

    @property
    def redundant(self) -> Array:
        return np.delete(np.arange(len(self.coefficients)), self.kept)

    @property
    def columns_root(self) -> Array | None:
        """R of the kept columns under the rows' own weights, even where the rows are not independent."""
        return self.r


def row_products(matrix: Blocks, rotation: Array | None = None) -> Array:
    """The weighted cross-products of [Z, y], or of [Z, y] @ rotation."""
    (total,) = sum_blocks(
        matrix, lambda block: (block.cross_products(block.weights, rotation),), narrow=rotation is None
    )
    return np.asarray(total)


def weighted_rows(matrix: Blocks) -> Array:
    block = matrix.block(slice(0, matrix.n))
    return (block.columns() if block.weights is None else block.columns() * np.sqrt(block.weights)).T


def reduce_rows(matrix: Blocks) -> Array:
    """The triangular factor of [Z, y], weighted."""
    if matrix.n <= matrix.width:
        return triangulate(weighted_rows(matrix))
    return triangular_factor(row_products(matrix), partial(row_products, matrix))


def solve_factor(factor: Array, rounding: Array) -> Solution:
    """Least squares of the last column of a triangular factor on the others."""
    width = len(factor) - 1
    kept = independent_columns(factor[:, :-1], rounding)
    rank = len(kept)
    r = factor
    if rank < width:
        r = triangulate(factor[:, [*kept, width, *np.delete(np.arange(width), kept)]])
    solved = solve(r[:rank, :rank], r[:rank, rank:])
    coefficients = np.zeros(width)
    coefficients[kept] = solved[:, 0]
    return Solution(
        coefficients, float(r[rank, rank] ** 2), rank, kept, solved[:, 1:], r[:rank, :rank], factor
    )


def solve_columns(root: Array, columns: Array, rounding: Array) -> Solution:
    """Least squares on some columns of a root of [Z, y]. The others' coefficients are zero."""
    solution = solve_factor(triangulate(root[:, [*columns, -1]]), rounding[columns])
    coefficients = np.zeros(root.shape[1] - 1)
    coefficients[columns] = solution.coefficients
    return replace(solution, coefficients=coefficients, kept=columns[solution.kept], factor=None)


def share_outside(matrix: Matrix, solution: Solution, values: Array) -> float:
    """The share of the sum of squares of `values` that no combination of a fit's columns can reach."""
    factor = reduce_rows(matrix) if solution.factor is None else solution.factor
    r, combination = triangulate(factor[:, solution.kept]), np.zeros(matrix.width)

    def misfit(block: Block) -> tuple[Array, float]:
        residual = values[block.where] - block.times(combination)
        return block.transposed_times(block.weighted(residual)), float(residual @ residual)

    for _ in range(3):  # the normal equations, refined
        gradient, squares = sum_blocks(matrix, misfit, narrow=True)
        combination[solution.kept] += solve(r, solve(r, gradient[solution.kept], transposed=True))
    return float(squares / (values @ values or 1))


def least_squares(matrix: Matrix) -> Solution:
    factor = reduce_rows(matrix)
    return solve_factor(factor, matrix.rounding(column_norms(factor[:, :-1])))
