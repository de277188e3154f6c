"""The least-squares kernel that every other solver builds on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Array
from ..progress import checkpoint
from .absorbed import Products, Root
from .blocks import Block, Blocks, Matrix, sum_blocks
from .triangular import (
    are_surely_independent,
    independent_columns,
    triangular_factor,
    triangulate,
)

_PART_OF_A_REDUNDANCY = 1e-6  # of its largest column; anything less is rounding


@dataclass(frozen=True)
class Solution:
    """Coefficients of a matrix's own columns, with zero for each redundant one."""

    coefficients: Array
    deviance: float
    df: float  # parameters used: the rank, or less under a penalty
    kept: Array  # positions of the columns that are not redundant
    dependence: Array  # redundant columns = kept columns @ dependence
    root: Root | None  # of ZᵀWZ over the kept columns; None where the method has no tests
    whole: Root | None = None  # of all of [Z, y], which answers for any subset of the columns
    separated: bool = False
    remainders: Array | None = None  # the coefficients' digits beyond float64, where they were refined

    @property
    def redundant(self) -> Array:
        return np.delete(np.arange(len(self.coefficients)), self.kept)

    @property
    def factor(self) -> Array | None:
        """`whole` as a plain triangle."""
        return None if self.whole is None else self.whole.triangle

    @property
    def columns_root(self) -> Root | None:
        """Of the kept columns under the rows' own weights, even where the rows are not independent."""
        return self.root


def _products(matrix: Blocks, rotation: Array | None = None) -> Products:
    total: Products = sum_blocks(
        matrix, lambda block: (block.products(block.weights, rotation),), narrow=rotation is None
    )[0]
    return total


def row_products(matrix: Blocks, rotation: Array | None = None) -> Array:
    """The weighted cross-products of [Z, y], or of [Z, y] @ rotation."""
    return _products(matrix, rotation).toarray()


def weighted_rows(matrix: Blocks) -> Array:
    block = matrix.block(slice(0, matrix.n))
    return (block.columns() if block.weights is None else block.columns() * np.sqrt(block.weights)).T


def whole_root(matrix: Blocks) -> Root:
    """Of [Z, y], weighted."""
    if matrix.n <= matrix.width:
        return Root.plain(reduce_rows(matrix))
    return _products(matrix).root(partial(row_products, matrix))


def columns_root(matrix: Blocks, columns: Array) -> Root:
    """Of some columns of Z, weighted."""
    return root_over(_products(matrix), columns, partial(row_products, matrix))


def root_over(products: Products, columns: Array, rotated_products: Callable[[Array], Array]) -> Root:
    """Of some columns of Z, from the products of [Z, y]. A rotation has a row for each column of Z."""

    def padded(rotation: Array) -> Array:
        rows = np.zeros((len(products.is_absorbed) - 1, rotation.shape[1]))
        rows[columns] = rotation
        return rotated_products(rows)

    return products.of_columns(columns).root(padded)


def reduce_rows(matrix: Blocks) -> Array:
    """The root of [Z, y] as a plain triangle."""
    if matrix.n <= matrix.width:
        return triangulate(weighted_rows(matrix))
    return triangular_factor(row_products(matrix), partial(row_products, matrix))


def solve_factor(factor: Root | Array, rounding: Array) -> Solution:
    """Least squares of the last column of a triangular factor on the others."""
    whole = factor if isinstance(factor, Root) else Root.plain(factor)
    width = len(whole) - 1
    if are_surely_independent(whole.pivots[:-1], whole.norms[:-1]):
        kept, side, corner = np.arange(width), whole.side, whole.corner
        root = Root(whole.is_absorbed[:-1], whole.diagonal, side[:, :-1], corner[:-1, :-1])
        along, left = np.vstack([side[:, -1:], corner[:-1, -1:]]), corner[-1:, -1:]
    else:
        kept = _independent(whole, rounding)
        root, along, left = whole.regress(kept, np.append(width, np.delete(np.arange(width), kept)))
    solved, coefficients = root.solve(along), np.zeros(width)
    coefficients[kept] = solved[:, 0]
    return Solution(coefficients, float(left[0, 0] ** 2), len(kept), kept, solved[:, 1:], root, whole)


def _independent(whole: Root, rounding: Array) -> Array:
    """Positions of the columns of Z that are not combinations of earlier ones."""
    rest, levels = np.flatnonzero(~whole.is_absorbed[:-1]), np.flatnonzero(whole.is_absorbed)
    found = independent_columns(whole.corner[:, :-1], rounding[rest], whole.norms[rest])
    kept, lost = np.union1d(levels[whole.diagonal > 0], rest[found]), np.delete(rest, found)
    lost = lost[whole.norms[lost] > 0]
    if not (len(levels) and len(lost)):
        return kept
    # The levels were taken first, so a column may have been lost to levels that come after it.
    root, along, _ = whole.regress(kept, lost)
    redundancies = np.zeros((len(lost), len(whole) - 1))
    redundancies[:, kept], redundancies[np.arange(len(lost)), lost] = root.solve(along).T, -1
    earliest = np.setdiff1d(np.union1d(kept, lost), _last_columns(redundancies * whole.norms[:-1]))
    if np.array_equal(earliest, kept):
        return kept
    # Among nearly equal columns, rounding can pass for a part of a redundancy, and the reverse.
    root = whole.of_columns(earliest)
    return earliest if are_surely_independent(root.pivots, root.norms) else kept


def _last_columns(redundancies: Array) -> Array:
    """The last column that each redundancy reaches, once they are combined so that no two share it."""

    def ends_of(rows: Array) -> Array:
        matter = np.abs(rows) > _PART_OF_A_REDUNDANCY * np.abs(rows).max(axis=1, keepdims=True)
        return np.asarray(rows.shape[1] - 1 - matter[:, ::-1].argmax(axis=1))

    ends = ends_of(redundancies)
    while len(shared := np.flatnonzero(np.bincount(ends) > 1)):
        checkpoint()
        end = shared[-1]
        rivals = np.flatnonzero(ends == end)
        pivot = rivals[
            (np.abs(redundancies[rivals, end]) / np.abs(redundancies[rivals]).max(axis=1)).argmax()
        ]
        rivals = rivals[rivals != pivot]
        redundancies[rivals] -= np.outer(
            redundancies[rivals, end] / redundancies[pivot, end], redundancies[pivot]
        )
        redundancies[rivals, end:] = 0
        ends[rivals] = ends_of(redundancies[rivals])
    return ends


def solve_columns(root: Root | Array, columns: Array, rounding: Array) -> Solution:
    """Least squares on some columns of a root of [Z, y]. The others' coefficients are zero."""
    if isinstance(root, Root):
        width, own = len(root) - 1, root.of_columns(np.append(columns, len(root) - 1))
    else:
        width, own = root.shape[1] - 1, Root.plain(triangulate(root[:, [*columns, -1]]))
    solution, coefficients = solve_factor(own, rounding[columns]), np.zeros(width)
    coefficients[columns] = solution.coefficients
    return replace(solution, coefficients=coefficients, kept=columns[solution.kept], whole=None)


def share_outside(matrix: Matrix, solution: Solution, values: Array) -> float:
    """The share of the sum of squares of `values` that no combination of a fit's columns can reach."""
    whole = whole_root(matrix) if solution.whole is None else solution.whole
    root, combination = whole.of_columns(solution.kept), np.zeros(matrix.width)

    def misfit(block: Block) -> tuple[Array, float]:
        residual = values[block.where] - block.times(combination)
        return block.transposed_times(block.weighted(residual)), float(residual @ residual)

    for _ in range(3):  # the normal equations, refined
        gradient, squares = sum_blocks(matrix, misfit, narrow=True)
        combination[solution.kept] += root.solve_products(gradient[solution.kept])
    return float(squares / (values @ values or 1))


def least_squares(matrix: Matrix) -> Solution:
    whole = whole_root(matrix)
    return solve_factor(whole, matrix.rounding(whole.norms[:-1]))
