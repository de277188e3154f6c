"""Passes over a tall matrix in cache-sized blocks, on every core. The whole matrix never exists."""

import operator
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any, Protocol, TypeVar

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from ..arrays import Array
from ..memory import require_memory
from ..progress import advance_pass, checkpoint, on_threads
from .absorbed import Coordinates, Products

T = TypeVar("T")

_CELLS_PER_BLOCK, _CELLS_IN_CACHE = 600_000, 60_000
_WORKERS = min(os.cpu_count() or 1, 4)
_LEAST_ROWS, _MOST_ROWS = 2048, 65_536
_MOST_THIN, _SMALL_PRODUCT = 24, 512
_PANEL = 256
_MOST_CELLS_TO_STORE = 10_000_000


@dataclass(frozen=True)
class Block:
    """Some rows of a design matrix Z and their response.

    `dense` has one array row per column, with the response last. Wide factors are in `coded`, a sparse
    matrix with one row per data row. `dense_at` and `coded_at` give their places in [Z, y].
    `offset` is a known part of each row's linear predictor, such as the logarithm of its exposure.
    `absorbed` are columns of `coded` of which no two share a row.
    """

    where: slice
    dense: Array
    dense_at: Array
    coded: Any
    coded_at: Array
    weights: Array | None
    offset: Array | None = None
    absorbed: range = range(0)

    @property
    def response(self) -> Array:
        response: Array = self.dense[-1]
        return response

    def weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def part(self, positions: Array) -> "Block":
        coded = None if self.coded is None else self.coded[positions]
        weights = None if self.weights is None else self.weights[positions]
        offset = None if self.offset is None else self.offset[positions]
        dense = self.dense.take(positions, axis=1)
        return replace(self, dense=dense, coded=coded, weights=weights, offset=offset)

    def columns(self) -> Array:
        """All of [Z, y], one array row per column."""
        if self.coded is None:
            return self.dense
        columns = np.empty((len(self.dense_at) + len(self.coded_at), len(self.response)))
        columns[self.dense_at], columns[self.coded_at] = self.dense, self.coded.T.toarray()
        return columns

    def times(self, matrix: Array) -> Array:
        """Z @ matrix, or [Z, y] @ matrix when it has a row for y."""
        stop = None if len(matrix) == len(self.dense_at) + len(self.coded_at) else -1
        if self.coded is None:
            return _combinations(matrix, self.dense[:stop]).T
        # With its entries at their places in Z, so that the rows of `matrix` need not be gathered.
        entries = self.coded.data, self.coded_at.take(self.coded.indices), self.coded.indptr
        product: Array = sparse.csr_array(entries, (len(self.response), len(matrix))) @ matrix
        product += self.dense[:stop].T @ matrix[self.dense_at[:stop]]
        return product

    def coordinates(self, whitening: Coordinates) -> Coordinates:
        """Z @ whitening."""
        absorbed = None if whitening.absorbed is None else self.coded @ whitening.absorbed[self.coded_at]
        return Coordinates(self.times(whitening.dense), absorbed)

    def squares(self) -> "Block":
        """With every number squared."""
        return replace(self, dense=np.square(self.dense), coded=None if self.coded is None else self.coded**2)

    def linear(self, coefficients: Array) -> Array:
        """Each row's linear predictor, or one for each column of coefficients."""
        return self.with_offset(self.times(coefficients).T).T

    def with_offset(self, values: Array) -> Array:
        return values if self.offset is None else values + self.offset

    def transposed_times(self, values: Array) -> Array:
        """Zᵀ @ values."""
        product = np.empty((len(self.dense_at) + len(self.coded_at) - 1, *values.shape[1:]))
        product[self.dense_at[:-1]] = self.dense[:-1] @ values
        if self.coded is not None:
            product[self.coded_at] = self.coded.T @ values
        return product

    def products(self, weights: Array | None, rotation: Array | None = None) -> Products:
        """AᵀWA, where A is [Z, y] or, given a rotation, `self.times(rotation)`."""
        dense = self.dense if rotation is None else self.times(rotation).T
        of_dense = _products(dense) if weights is None else _scaled_products(dense, np.sqrt(weights))
        if self.coded is None or rotation is not None:
            return Products.plain(of_dense)
        coded, start, stop = self.coded, self.absorbed.start, self.absorbed.stop
        weighted = coded.copy()
        if weights is not None:
            weighted.data *= np.repeat(weights, np.diff(coded.indptr))
        is_absorbed = np.zeros(len(self.dense_at) + len(self.coded_at), bool)
        is_absorbed[self.coded_at[start:stop]] = True
        among_rest, others = (~is_absorbed).cumsum() - 1, np.r_[:start, stop : len(self.coded_at)]
        dense_at, others_at = among_rest[self.dense_at], among_rest[self.coded_at[others]]

        by_rest = np.empty((len(self.coded_at), len(dense_at) + len(others)))
        by_rest[:, dense_at] = weighted.T @ dense.T
        if len(others):
            by_rest[:, others_at] = (weighted.T @ coded[:, others]).toarray()
        corner = np.empty((by_rest.shape[1],) * 2)
        corner[others_at] = by_rest[others]
        corner[np.ix_(dense_at, others_at)] = by_rest[np.ix_(others, dense_at)].T
        corner[np.ix_(dense_at, dense_at)] = of_dense
        diagonal = np.bincount(coded.indices, weighted.data * coded.data, len(self.coded_at))
        return Products(is_absorbed, diagonal[start:stop], by_rest[start:stop], corner)


def _combinations(matrix: Array, columns: Array) -> Array:
    """matrixᵀ @ columns. A large matrix is mostly a triangle, so it goes in panels that skip its zeros."""
    if matrix.ndim < 2 or matrix.shape[1] < 2 * _PANEL:
        return np.asarray(matrix.T @ columns)
    product = np.empty((matrix.shape[1], columns.shape[1]))
    for panel in _runs(matrix.shape[1], _PANEL):
        checkpoint()
        used = len(matrix) - int(np.argmax(np.any(matrix[::-1, panel], axis=1)))
        np.matmul(matrix[:used, panel].T, columns[:used], out=product[panel])
    return product


def _products(columns: Array) -> Array:
    """columns @ columns.T. For few columns, a stack of small general products is several times as fast."""
    count, rows = columns.shape
    if not 1 < count <= _MOST_THIN or rows < _LEAST_ROWS:
        return np.asarray(columns @ columns.T)
    whole = rows - rows % _SMALL_PRODUCT
    stack, rest = columns[:, :whole].reshape(count, -1, _SMALL_PRODUCT), columns[:, whole:]
    products = np.empty((count, count))
    # Without the first column on one side, numpy does not pick its symmetric routine.
    products[1:] = (stack[1:].transpose(1, 0, 2) @ stack.transpose(1, 2, 0)).sum(axis=0) + rest[1:] @ rest.T
    products[0, 0], products[0, 1:] = columns[0] @ columns[0], products[1:, 0]
    return products


def _scaled_products(columns: Array, scales: Array) -> Array:
    """In pieces, so that the scaled copy is still in the cache when it is multiplied."""
    runs = _runs(len(scales), max(_CELLS_IN_CACHE // len(columns), _LEAST_ROWS))
    return np.asarray(reduce(operator.iadd, (_products(columns[:, run] * scales[run]) for run in runs)))


class Blocks(Protocol):
    """What a pass needs of a matrix."""

    @property
    def n(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def stored_width(self) -> int:
        """Numbers held per row: a wide factor counts as a few, not as its levels."""

    def block(self, where: slice) -> Block: ...


class Matrix(Blocks, Protocol):
    """A design matrix that makes its blocks on demand."""

    def rounding(self, norms: Array) -> Array:
        """The norm of the rounding error that each column had before it reached us."""

    def subset(self, positions: Array) -> "Matrix": ...


class View:
    """A matrix's shape, with its blocks from elsewhere."""

    def __init__(self, matrix: Blocks, make: Callable[[slice], Block]) -> None:
        self.n, self.width, self.stored_width = matrix.n, matrix.width, matrix.stored_width
        self._make = make

    def block(self, where: slice) -> Block:
        return self._make(where)


def stored(matrix: Blocks, most_cells: int = _MOST_CELLS_TO_STORE) -> Blocks:
    """For hundreds of passes: a matrix of moderate size that makes each block only once."""
    if matrix.n * matrix.stored_width > most_cells:
        return matrix
    require_memory(8 * matrix.n * matrix.stored_width, "This fit")
    between = cache(lambda start, stop: matrix.block(slice(start, stop)))
    return View(matrix, lambda where: between(where.start, where.stop))


def map_blocks(matrix: Blocks, work: Callable[[Block], T], *, narrow: bool = False) -> list[T]:
    """`work` on each block, in row order. `narrow` promises that it makes no rows × width array."""
    slices = block_slices(matrix, narrow)
    return list(_as_a_pass(in_parallel(lambda where: work(matrix.block(where)), slices), len(slices)))


def map_slices(n: int, work: Callable[[slice], T]) -> list[T]:
    """`work` on each run of rows, in order."""
    return list(in_parallel(work, _runs(n, _MOST_ROWS)))


def sum_blocks(
    matrix: Blocks, work: Callable[[Block], tuple[Any, ...]], *, narrow: bool = False
) -> tuple[Any, ...]:
    """The sums of what `work` returns for each block."""
    return sum_slices(block_slices(matrix, narrow), lambda where: work(matrix.block(where)))


def sum_slices(slices: list[slice], work: Callable[[slice], tuple[Any, ...]]) -> tuple[Any, ...]:
    """A pass that holds one running total per core."""

    def total(results: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
        return reduce(lambda sums, more: tuple(a + b for a, b in zip(sums, more, strict=True)), results)

    def sum_of(share: list[slice]) -> tuple[Any, ...]:
        return total(_as_a_pass(map(work, share), len(share)))

    own, *others = (slices[first::_WORKERS] for first in range(min(_WORKERS, len(slices))))
    if not others:
        return sum_of(own)
    # The caller takes a share too, which lets it say how far the pass is.
    with one_blas_thread(), on_threads(sum_of, others, _WORKERS - 1) as sums:
        return total([sum_of(own), *sums])


def _as_a_pass(results: Iterable[T], count: int) -> Iterator[T]:
    advance_pass(0)
    for done, result in enumerate(results, 1):
        yield result
        advance_pass(done / count)


def block_slices(matrix: Blocks, narrow: bool = False) -> list[slice]:
    step = _CELLS_PER_BLOCK // (matrix.stored_width if narrow else matrix.width + 1)
    return _runs(matrix.n, min(max(step, _LEAST_ROWS), _MOST_ROWS))


def _runs(n: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, n)) for start in range(0, max(n, 1), step)]


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """The limit is global to the process, so the first user sets it and the last one restores it."""

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._restore.enter_context(_blas().limit(limits=1))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._restore.close()


# On small matrices, waking BLAS's threads costs more than they save.
one_blas_thread = _BlasLimit()


def in_parallel(
    work: Callable[[Any], T], items: Sequence[Any], worthwhile: bool = True
) -> Generator[T, None, None]:
    """Yields each result in order, on the caller's thread."""
    if len(items) == 1 or not worthwhile:
        for item in items:
            checkpoint()
            yield work(item)
        return
    # BLAS does not spread a tall, thin product over cores; one block per core does.
    with one_blas_thread(), on_threads(work, items, _WORKERS) as results:
        yield from results
