"""Roots: small matrices B with BᵀB = [Z, y]ᵀW[Z, y], which stand in for some rows in any least squares.

Many rows have a triangular root. A few rows are their own, and stacking roots joins their rows.
"""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from ..arrays import Array
from ..memory import require_memory
from .absorbed import Products, Root
from .blocks import Block, Blocks, Matrix, sum_blocks
from .least_squares import row_products, weighted_rows, whole_root
from .tracking import each_in_parallel
from .triangular import column_norms, less_outer, stoppably, triangular_factor, triangulate

_MOST_CELLS_AS_ROWS = 100_000
_MOST_COLUMNS_TO_SPLIT = 100
_CONSTANT = 1e-10  # a column's spread, relative to its size, below which it is only rounding


def root_of(matrix: Blocks) -> Array:
    return weighted_rows(matrix) if matrix.n <= matrix.width else whole_root(matrix).toarray()


class PartRoots:
    """The root of any set of parts, from one pass. `labels` gives each row's part, from 0 to count - 1."""

    def __init__(self, matrix: Matrix, labels: Array, count: int, rows: Array | None = None) -> None:
        """`rows` are the matrix's weighted rows, if they are at hand."""
        self._matrix, self._labels, self._count = matrix, labels, count
        if rows is None and matrix.n <= max(matrix.width, _MOST_CELLS_AS_ROWS // matrix.width):
            rows = weighted_rows(matrix)
        self._rows, self._own = rows, dict[int, Array]()
        self._products = _products_by_label(matrix, labels, count) if rows is None else []

    def array(self, parts: Sequence[int]) -> Array:
        """Triangular in some order of its columns, unless there are fewer rows than columns."""
        if self._rows is not None:
            return combined_root([self._rows.T.compress(self._holds(parts), axis=1).T])
        return self._own_root(parts[0]) if len(parts) == 1 else self.root(parts).toarray()

    def root(self, parts: Sequence[int]) -> Root:
        if self._rows is not None:
            rows = self.array(parts)
            return Root.plain(triangulate(rows) if len(rows) < rows.shape[1] else rows)

        def rotated_products(rotation: Array) -> Array:
            return np.asarray(sum(_squared(self._own_root(part) @ rotation) for part in parts))

        def from_rows(rotation: Array) -> Array:
            return row_products(self._subset(parts), rotation)

        total = reduce(add, (self._products[part] for part in parts))
        # A second pass for accuracy is shared between the sets, unless a large factor makes that dearer.
        return total.root(from_rows if total.is_absorbed.any() else rotated_products)

    def _own_root(self, part: int) -> Array:
        if part not in self._own:
            rows = self._subset([part])
            if rows.n <= rows.width:
                self._own[part] = weighted_rows(rows)
            else:
                self._own[part] = self._products[part].root(partial(row_products, rows)).toarray()
        return self._own[part]

    def _holds(self, parts: Sequence[int]) -> Array:
        return np.asarray(np.bincount(parts, minlength=self._count).astype(bool)[self._labels])

    def _subset(self, parts: Sequence[int]) -> Matrix:
        holds = self._labels == parts[0] if len(parts) == 1 else self._holds(parts)
        return self._matrix.subset(np.flatnonzero(holds))


def _products_by_label(matrix: Matrix, labels: Array, count: int) -> list[Products]:
    def of_each(block: Block) -> tuple[Products, ...]:
        own = labels[block.where]
        ends = np.bincount(own, minlength=count).cumsum()
        parts = map(block.part, np.split(np.argsort(own, kind="stable"), ends[:-1]))
        return tuple(part.products(part.weights) for part in parts)

    def of_one(label: int) -> Products:
        rows = matrix.subset(np.flatnonzero(labels == label))
        total: Products = sum_blocks(rows, lambda block: (block.products(block.weights),), narrow=True)[0]
        return total

    if matrix.stored_width >= matrix.width and matrix.width <= _MOST_COLUMNS_TO_SPLIT:
        return list(sum_blocks(matrix, of_each, narrow=True))
    # Splitting every block of a wide factor or a wide table costs more than gathering each part's rows.
    require_memory(8 * count * matrix.width * min(matrix.stored_width, matrix.width), "Cross-validation")
    return each_in_parallel(of_one, range(count))


def combined_root(roots: Sequence[Array]) -> Array:
    """One root for all their rows: triangular, unless there are fewer rows than columns."""
    rows = roots[0] if len(roots) == 1 else np.vstack(roots)
    if len(rows) < rows.shape[1]:
        return rows
    return triangular_factor(_squared(rows), lambda rotation: _squared(rows @ rotation))


def _squared(rows: Array) -> Array:
    return np.asarray(stoppably(lambda each: each.T @ each, rows))


def spreads_in_root(root: Array) -> tuple[Array, float]:
    """Each column's population standard deviation, and the total weight. Z must start with ones."""
    ones, columns = root[:, 0], root[:, :-1]
    weight = float(ones @ ones)
    means = ones @ columns / weight
    variances = column_norms(columns) ** 2 / weight - means**2
    if len(far := np.flatnonzero(variances < means**2)):  # from zero, so that the subtraction loses digits
        variances[far] = column_norms(less_outer(columns.T[far], means[far], ones).T) ** 2 / weight
    spreads = np.sqrt(variances)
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
