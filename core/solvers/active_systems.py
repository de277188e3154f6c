"""The linear system of a search's active columns, kept up to date as columns enter and leave.

`columns` always holds the active ones, one array row each and of unit length, and `l2` their ridge at an
alpha of 1. Columns enter at the end. When one leaves, the last takes its place.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from ..arrays import Array
from .triangular import invert, solve_products, stoppably, triangulate

_LEAST_PIVOT = 1e-5  # below it, Cholesky has lost too many digits
_LEAST_CURVATURE = 1e-26  # turns a flat direction into a long step, which ends where a coefficient is zero
_LEAST_DUAL_RIDGE = 1e-9
_LEAST_TO_UPDATE = 24  # columns; a smaller factor is as quickly made anew
_SMALL_CHOLESKY = 80  # columns
_SMALL_PRODUCT = 1000  # cells


class LassoSystem:
    """The same at every alpha. A root S of its inverse takes a border or one reflection for each change."""

    def __init__(self, products: Callable[[int], Array]) -> None:
        """`products` gives the cross-products of this many active columns."""
        self._products = products
        self.forget()

    def forget(self) -> None:
        self._r: Array | None = None
        self._s: Array | None = None  # in the top left corner, with zeros below it

    def solve(self, columns: Array, l2: Array, alpha: float, values: Array) -> Array:
        if self._s is not None:
            s = self._s[: len(values), : len(values)]
            solved: Array = s @ (values @ s)
            return solved
        if self._r is None:
            self._r = factor(self._products(len(columns)), columns, l2)
        return solve_products(self._r, values)

    def admit(self, columns: Array, l2: Array, before: int) -> bool:
        """False, with nothing changed, if they would make the system singular."""
        if (whole := self._updatable(len(columns))) is None:
            return True
        count, s = len(columns), whole[:before, :before]
        products = thin_product(columns[before:], columns)
        side = products[:, :before] @ s
        corner = _cholesky(products[:, before:] - side.dot(side.T))
        if corner is None:
            return False
        whole[before:count, before:count] = inverse = invert(corner)
        np.matmul((-inverse).T.dot(side), s.T, out=whole[:before, before:count].T)
        return True

    def drop(self, columns: Array, l2: Array, position: int) -> None:
        """A reflection gathers the leaving row of S into the last column, and both then go."""
        if (whole := self._updatable(len(columns))) is None:
            return
        last, s = len(columns) - 1, whole[:, : len(columns)]
        normal = s[position].copy()
        length = math.copysign(math.sqrt(normal.dot(normal)), normal[last])
        normal[last] += length
        blas.dger(-1 / (length * normal[last]), s.dot(normal), normal, a=s, overwrite_a=True)
        s[position] = s[last]
        whole[last] = 0

    def _updatable(self, room: int) -> Array | None:
        """S with this much room, unless the system is small or nearly singular."""
        r, s, self._r = self._r, self._s, None
        if r is not None and len(r) >= _LEAST_TO_UPDATE and np.abs(r.diagonal()).min() >= _LEAST_PIVOT:
            s = invert(r)
        self._s = None if s is None else _with_room(s, room)
        return self._s


class RidgeSystem:
    """Factored anew at each alpha: from the columns' products, or the rows' where those are fewer."""

    def __init__(self, products: Callable[[int], Array]) -> None:
        self._products = products
        self.forget()

    def forget(self) -> None:
        self._gram: Array | None = None  # in the top left corner
        self._kernel: Array | None = None

    def solve(self, columns: Array, l2: Array, alpha: float, values: Array) -> Array:
        ridge = alpha * l2
        if prefers_dual(columns, ridge) and (r := self._dual_factor(columns, l2, alpha)) is not None:
            # Woodbury's identity. It cancels digits, which a second step restores.
            solved: Array = (values - columns @ solve_products(r, values / ridge @ columns)) / ridge
            return solved
        if self._gram is None:
            self._gram = self._products(len(columns))
        return solve_products(factor(self._gram[: len(l2), : len(l2)].copy("K"), columns, ridge), values)

    def admit(self, columns: Array, l2: Array, before: int) -> bool:
        count, new = len(columns), columns[before:]
        if self._kernel is not None:
            self._gram = None
            self._kernel = blas.dgemm(1.0, new.T / l2[before:], new, 1.0, self._kernel, overwrite_c=True)
        elif self._gram is not None:
            self._gram = gram = _with_room(self._gram, count)
            gram[before:count, :count] = products = thin_product(new, columns)
            gram[:count, before:count] = products.T
        return True

    def drop(self, columns: Array, l2: Array, position: int) -> None:
        leaving, last = columns[position], len(columns) - 1
        if self._kernel is not None:
            self._gram = None
            self._kernel = blas.dger(-1 / l2[position], leaving, leaving, a=self._kernel, overwrite_a=True)
        elif (gram := self._gram) is not None:
            gram[position] = gram[last]
            gram[:, position] = gram[:, last]

    def _dual_factor(self, columns: Array, l2: Array, alpha: float) -> Array | None:
        if self._kernel is None:
            self._kernel = kernel_of(columns, l2)
        return _cholesky(_plus_diagonal(self._kernel / alpha, 1))


def thin_product(few: Array, many: Array) -> Array:
    """few @ many.T. BLAS copies the operands of a large product, but not those of a stack of small ones."""
    step = _SMALL_PRODUCT // len(few)
    if len(many) <= step or step < 50:
        return np.asarray(few @ many.T)
    whole, product = len(many) - len(many) % step, np.empty((len(few), len(many)), many.dtype)
    stack = many[:whole].reshape(-1, step, many.shape[1]).transpose(0, 2, 1)
    np.matmul(few, stack, out=product[:, :whole].reshape(len(few), -1, step).transpose(1, 0, 2))
    np.matmul(few, many[whole:].T, out=product[:, whole:])
    return product


def prefers_dual(columns: Array, ridge: Array) -> bool:
    return len(columns) > columns.shape[1] and bool(ridge.min() > _LEAST_DUAL_RIDGE)


def kernel_of(columns: Array, l2: Array) -> Array:
    """The rows' products, with each column divided by its ridge."""
    scaled = columns / np.sqrt(l2)[:, None]
    return np.asfortranarray((scaled.T @ scaled).T)


def factor(products: Array, columns: Array, ridge: Array) -> Array:
    """The triangular factor of the columns' cross-products plus the ridge. It overwrites `products`."""
    if (r := _cholesky(_plus_diagonal(products, ridge))) is not None:
        return r
    rows = np.vstack([columns.T, np.diag(np.sqrt(ridge + _LEAST_CURVATURE))])
    return np.asfortranarray(triangulate(rows))


def _plus_diagonal(square: Array, values: Array | float) -> Array:
    square.ravel("K")[:: len(square) + 1] += values
    return square


def _cholesky(products: Array) -> Array | None:
    """None where the factor would be inaccurate."""
    if len(products) <= _SMALL_CHOLESKY:
        r, failed = lapack.dpotrf(products)
        return None if failed or min(r.diagonal().tolist()) < _LEAST_PIVOT else r
    try:
        r = stoppably(np.linalg.cholesky, products).T
    except np.linalg.LinAlgError:
        return None
    return None if r.diagonal().min() < _LEAST_PIVOT else r


def _with_room(square: Array, size: int) -> Array:
    """It grows in small steps, since a compact matrix stays in the cache."""
    if size <= len(square):
        return square
    grown = np.zeros((size + size // 8 + 16,) * 2, order="F")
    grown[: len(square), : len(square)] = square
    return grown
