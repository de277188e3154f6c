"""Roots: small matrices B with BᵀB = [Z, y]ᵀW[Z, y], which stand in for some rows in any least squares.

Many rows have a triangular root. A few rows are their own, and stacking roots joins their rows.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..arrays import Array
from ..progress import tracked
from .blocks import Block, Blocks, Matrix, sum_blocks
from .least_squares import reduce_rows, row_products, weighted_rows
from .triangular import column_norms, less_outer, triangular_factor

_MOST_CELLS_AS_ROWS = 100_000
_CONSTANT = 1e-10  # a column's spread, relative to its size, below which it is only rounding


def root_of(matrix: Blocks) -> Array:
    return weighted_rows(matrix) if matrix.n <= matrix.width else reduce_rows(matrix)


def roots_by_label(matrix: Matrix, labels: Array, count: int) -> list[Array]:
    """A root for the rows with each label from 0 to count - 1, in one pass where that is accurate."""
    if matrix.n <= max(count * matrix.width, _MOST_CELLS_AS_ROWS // matrix.width):
        return rows_by_label(weighted_rows(matrix), labels, count)
    if matrix.stored_width < matrix.width:  # splitting every block of a wide factor costs more than gathering
        return [root_of(matrix.subset(np.flatnonzero(labels == label))) for label in tracked(range(count))]

    def work(block: Block) -> tuple[Array, ...]:
        own = labels[block.where]
        ends = np.bincount(own, minlength=count).cumsum()
        parts = map(block.part, np.split(np.argsort(own, kind="stable"), ends[:-1]))
        return tuple(part.cross_products(part.weights) for part in parts)

    def second_pass(label: int, rotation: Array) -> Array:
        return row_products(matrix.subset(np.flatnonzero(labels == label)), rotation)

    products = sum_blocks(matrix, work, narrow=True)
    return [triangular_factor(each, partial(second_pass, label)) for label, each in enumerate(products)]


def rows_by_label(rows: Array, labels: Array, count: int) -> list[Array]:
    return [rows.T.compress(labels == label, axis=1).T for label in range(count)]


def combined_root(roots: Sequence[Array]) -> Array:
    """One root for all their rows: triangular, unless there are fewer rows than columns."""
    rows = np.vstack(roots)
    if len(rows) < rows.shape[1]:
        return rows

    def products(columns: Array) -> Array:
        return np.asarray(columns.T @ columns)

    return triangular_factor(products(rows), lambda rotation: products(rows @ rotation))


def spreads_in_root(root: Array) -> tuple[Array, float]:
    """Each column's population standard deviation, and the total weight. Z must start with ones."""
    ones, columns = root[:, 0], root[:, :-1]
    weight = float(ones @ ones)
    means = ones @ columns / weight
    spreads = column_norms(less_outer(columns.T.copy(), means, ones).T) / np.sqrt(weight)
    return np.where(spreads > _CONSTANT * np.abs(means), spreads, 0), weight


def spreads_in_rows(matrix: Blocks) -> tuple[Array, float]:
    """The same for any Z, at the cost of two passes."""

    def sums(block: Block) -> tuple[Array, float]:
        weights = block.weighted(np.ones(len(block.response)))
        return block.transposed_times(weights), weights.sum()

    def squares(block: Block) -> tuple[Array]:
        return (block.weighted(np.square(block.columns()[:-1] - means[:, None])).sum(axis=1),)

    totals, weight = sum_blocks(matrix, sums, narrow=True)
    means = totals / weight
    spreads = np.sqrt(sum_blocks(matrix, squares)[0] / weight)
    return np.where(spreads > 1e-13 * np.abs(means), spreads, 0), float(weight)
