"""Passes over a tall matrix in cache-sized blocks, on every core. The whole matrix never exists."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
T = TypeVar("T")

_CELLS_PER_BLOCK = 600_000
_WORKERS = min(os.cpu_count() or 1, 4)
# The BLAS thread limit is global to the process, so two passes must not set and restore it at once.
_ONE_PASS = threading.Lock()


@dataclass(frozen=True)
class Block:
    """Some rows of a design matrix Z and their response.

    `dense` has one array row per column, with the response last. Wide factors are in `coded`, a sparse
    matrix with one row per data row. `dense_at` and `coded_at` give their places in [Z, y].
    """

    where: slice
    dense: Array
    dense_at: Array
    coded: Any
    coded_at: Array
    weights: Array | None

    @property
    def response(self) -> Array:
        response: Array = self.dense[-1]
        return response

    def weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def times(self, matrix: Array) -> Array:
        """Z @ matrix, or [Z, y] @ matrix when it has a row for y."""
        stop = None if len(matrix) == len(self.dense_at) + len(self.coded_at) else -1
        product: Array = self.dense[:stop].T @ matrix[self.dense_at[:stop]]
        if self.coded is not None:
            product += self.coded @ matrix[self.coded_at]
        return product

    def transposed_times(self, values: Array) -> Array:
        """Zᵀ @ values."""
        product = np.empty((len(self.dense_at) + len(self.coded_at) - 1, *values.shape[1:]), self.dense.dtype)
        product[self.dense_at[:-1]] = self.dense[:-1] @ values
        if self.coded is not None:
            product[self.coded_at] = self.coded.T @ values
        return product

    def cross_products(self, weights: Array | None, rotation: Array | None = None) -> Array:
        """AᵀWA, where A is [Z, y] or, given a rotation, `self.times(rotation)`."""
        dense = self.dense if rotation is None else self.times(rotation).T
        root = None if weights is None else np.sqrt(weights)
        if root is not None:
            dense = dense * root
        corner: Array = dense @ dense.T
        if self.coded is None or rotation is not None:
            return corner
        coded = self.coded if root is None else sparse.diags_array(root) @ self.coded
        size = len(self.dense_at) + len(self.coded_at)
        products = np.empty((size, size))
        side = coded.T @ dense.T
        products[np.ix_(self.dense_at, self.dense_at)] = corner
        products[np.ix_(self.coded_at, self.dense_at)] = side
        products[np.ix_(self.dense_at, self.coded_at)] = side.T
        products[np.ix_(self.coded_at, self.coded_at)] = (coded.T @ coded).toarray()
        return products


class Matrix(Protocol):
    """A design matrix that makes its blocks on demand."""

    @property
    def n(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def stored_width(self) -> int:
        """Numbers held per row: a wide factor counts as a few, not as its levels."""

    def rounding(self, norms: Array) -> Array:
        """The norm of the rounding error that each column had before it reached us."""

    def block(self, where: slice, dtype: type = np.float64) -> Block: ...
    def subset(self, positions: Array) -> Self: ...


def map_blocks(matrix: Matrix, work: Callable[[Block], T], *, narrow: bool = False) -> list[T]:
    """`work` on each block, in row order. `narrow` promises that it makes no rows × width array."""
    return _in_parallel(lambda where: work(matrix.block(where)), _slices(matrix, narrow))


def sum_blocks(
    matrix: Matrix, work: Callable[[Block], tuple[Any, ...]], *, narrow: bool = False
) -> tuple[Any, ...]:
    """The sums of what `work` returns, holding one running total per core."""

    def total(results: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
        return reduce(lambda sums, more: tuple(a + b for a, b in zip(sums, more, strict=True)), results)

    slices = _slices(matrix, narrow)
    shares = [slices[first::_WORKERS] for first in range(min(_WORKERS, len(slices)))]
    return total(_in_parallel(lambda share: total(work(matrix.block(where)) for where in share), shares))


def _slices(matrix: Matrix, narrow: bool) -> list[slice]:
    step = min(max(_CELLS_PER_BLOCK // (matrix.stored_width if narrow else matrix.width + 1), 2048), 65_536)
    return [slice(start, min(start + step, matrix.n)) for start in range(0, max(matrix.n, 1), step)]


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _in_parallel(work: Callable[[Any], T], items: list[Any]) -> list[T]:
    if len(items) == 1:
        return [work(items[0])]
    # BLAS does not spread a tall, thin product over cores; one block per core does.
    with _ONE_PASS, _blas().limit(limits=1), ThreadPoolExecutor(_WORKERS) as pool:
        return list(pool.map(work, items))
