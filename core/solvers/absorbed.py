"""Cross-products and triangular factors that keep a large factor's block diagonal.

No row is in two levels of a factor, so its columns are orthogonal to one another. Taken first ("absorbed"),
they cost one number each, and only the rest of the columns need a decomposition. Without such a factor the
absorbed part is empty, and these are the plain matrices.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..memory import require_memory
from .triangular import column_norms, invert, row_norms, solve, triangular_factor, triangulate

_NONE = np.empty(0)


@dataclass(frozen=True, eq=False)
class Products:
    """The symmetric matrix [[diag(diagonal), side], [sideᵀ, corner]], with its columns in any order."""

    is_absorbed: Array
    diagonal: Array
    side: Array
    corner: Array

    @staticmethod
    def plain(products: Array) -> "Products":
        return Products(np.zeros(len(products), bool), _NONE, products[:0], products)

    def __add__(self, other: "Products") -> "Products":
        return Products(
            self.is_absorbed,
            self.diagonal + other.diagonal,
            self.side + other.side,
            self.corner + other.corner,
        )

    def of_columns(self, columns: Array) -> "Products":
        levels, rest = _places(self.is_absorbed, columns)
        side = self.side[levels][:, _as_run(rest)]
        corner = self.corner[_as_run(rest)][:, _as_run(rest)]
        return Products(self.is_absorbed[columns], self.diagonal[levels], side, corner)

    def toarray(self) -> Array:
        if not len(self.diagonal):
            return self.corner
        levels, rest = np.flatnonzero(self.is_absorbed), np.flatnonzero(~self.is_absorbed)
        products = np.zeros((len(self.is_absorbed),) * 2)
        products[levels, levels], products[np.ix_(rest, rest)] = self.diagonal, self.corner
        products[np.ix_(levels, rest)], products[np.ix_(rest, levels)] = self.side, self.side.T
        return products

    def root(self, rotated_products: Callable[[Array], Array]) -> "Root":
        """`rotated_products` is as for `triangular_factor`."""
        if not len(self.diagonal):
            return Root.plain(triangular_factor(self.corner, rotated_products))
        diagonal = np.sqrt(self.diagonal)
        divisors = np.where(diagonal > 0, diagonal, np.inf)[:, None]
        side = self.side / divisors

        def within_levels(turn: Array) -> Array:
            rotation = np.empty((len(self.is_absorbed), turn.shape[1]))
            rotation[~self.is_absorbed], rotation[self.is_absorbed] = turn, -(side @ turn) / divisors
            return rotated_products(rotation)

        return Root(self.is_absorbed, diagonal, side, triangular_factor(self.corner, within_levels, side))


@dataclass(frozen=True, eq=False)
class Root:
    """R with RᵀR = AᵀA: [[diag(diagonal), side], [0, corner]], with its columns in A's order.

    Its rows are orthonormal coordinates of A's span: first those of the absorbed columns, then the rest.
    """

    is_absorbed: Array
    diagonal: Array
    side: Array
    corner: Array  # upper triangular

    @staticmethod
    def plain(triangle: Array) -> "Root":
        return Root(np.zeros(triangle.shape[1], bool), _NONE, triangle[:0], triangle)

    def __len__(self) -> int:
        return len(self.is_absorbed)

    @property
    def absorbed(self) -> int:
        return len(self.diagonal)

    @cached_property
    def norms(self) -> Array:
        """Of A's columns."""
        return self._by_column(self.diagonal, np.hypot(column_norms(self.side), column_norms(self.corner)))

    @property
    def pivots(self) -> Array:
        """What is left of each column after those that are taken before it."""
        return self._by_column(self.diagonal, np.abs(self.corner.diagonal()))

    @property
    def log_determinant(self) -> float:
        """Of AᵀA."""
        with np.errstate(divide="ignore"):
            return 2 * float(np.log(self.pivots).sum())

    @cached_property
    def triangle(self) -> Array:
        """The R that is triangular in A's own order. It is dense, and costs a whole decomposition."""
        return triangulate(self.toarray()) if self.absorbed else self.corner

    def toarray(self) -> Array:
        return self.columns(np.arange(len(self))) if self.absorbed else self.corner

    def columns(self, columns: Array) -> Array:
        """Some columns of R."""
        (levels, rest), is_absorbed = _places(self.is_absorbed, columns), self.is_absorbed[columns]
        chosen = np.zeros((self.absorbed + len(self.corner), len(columns)))
        chosen[levels, np.flatnonzero(is_absorbed)] = self.diagonal[levels]
        chosen[: self.absorbed, ~is_absorbed] = self.side[:, rest]
        chosen[self.absorbed :, ~is_absorbed] = self.corner[:, rest]
        return chosen

    def of_columns(self, columns: Array) -> "Root":
        """The root of some of A's columns."""
        if np.array_equal(columns, np.arange(len(self))):
            return self
        return self.regress(columns, columns[:0])[0]

    def regress(self, columns: Array, others: Array) -> tuple["Root", Array, Array]:
        """The root of `columns`, the coordinates of `others` in it, and the root of what is left of those."""
        (levels, rest), beside = _places(self.is_absorbed, columns), self.columns(others)
        freed, count = np.delete(np.arange(self.absorbed), levels), len(rest)
        r = np.hstack([self.corner[:, rest], beside[self.absorbed :]])
        if len(freed := freed[self.diagonal[freed] > 0]):  # a level without rows leaves nothing behind
            r = np.vstack([r, np.hstack([self.side[freed][:, rest], beside[freed]])])
        r = triangulate(r)
        root = Root(
            self.is_absorbed[columns], self.diagonal[levels], self.side[levels][:, rest], r[:count, :count]
        )
        return root, np.vstack([beside[levels], r[:count, count:]]), r[count:, count:]

    def stacked(self, other: "Root", scale: float) -> "Root":
        """The root of A's rows and `scale` times another matrix's, by one Givens rotation for each level."""
        own, added = self.diagonal[:, None], scale * other.diagonal[:, None]
        diagonal, side = np.hypot(own, added), scale * other.side
        left = (own * side - added * self.side) / diagonal
        corner = triangulate(np.vstack([self.corner, scale * other.corner, left]))
        return Root(self.is_absorbed, diagonal[:, 0], (own * self.side + added * side) / diagonal, corner)

    def times(self, values: Array) -> Array:
        """R @ values."""
        rest = values[~self.is_absorbed]
        levels = (values[self.is_absorbed].T * self.diagonal).T + self.side @ rest
        return np.concatenate([levels, self.corner @ rest])

    def solve(self, coordinates: Array) -> Array:
        """R⁻¹ coordinates."""
        rest = solve(self.corner, coordinates[self.absorbed :])
        if not self.absorbed:
            return rest
        return self._by_column(((coordinates[: self.absorbed] - self.side @ rest).T / self.diagonal).T, rest)

    def solve_transposed(self, values: Array) -> Array:
        """R⁻ᵀ values."""
        if not self.absorbed:
            return solve(self.corner, values, transposed=True)
        levels = (values[self.is_absorbed].T / self.diagonal).T
        rest = solve(self.corner, values[~self.is_absorbed] - self.side.T @ levels, transposed=True)
        return np.concatenate([levels, rest])

    def solve_products(self, values: Array) -> Array:
        """(AᵀA)⁻¹ values."""
        return self.solve(self.solve_transposed(values))

    def whitening(self, places: Array, width: int) -> "Coordinates":
        """R⁻¹, for a matrix of `width` columns of which those at `places` are A's."""
        inverse, dense = invert(self.corner), np.zeros((width, len(self.corner)))
        dense[places[~self.is_absorbed]] = inverse
        if not self.absorbed:
            return Coordinates(dense)
        levels = places[self.is_absorbed]
        dense[levels] = -(self.side @ inverse) / self.diagonal[:, None]
        entries = 1 / self.diagonal, (levels, np.arange(self.absorbed))
        return Coordinates(dense, sparse.csr_array(entries, (width, self.absorbed)))

    def _by_column(self, absorbed: Array, rest: Array) -> Array:
        values = np.empty((len(self), *rest.shape[1:]))
        values[self.is_absorbed], values[~self.is_absorbed] = absorbed, rest
        return values


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The matrix [absorbed, dense]: some vectors, one a row, in a Root's orthonormal coordinates."""

    dense: Array
    absorbed: Any = None  # sparse, since a vector has a part along few of a factor's levels
    __array_ufunc__ = None  # makes an array on the left of @ defer to __rmatmul__

    @staticmethod
    def of(rows: "Array | Coordinates") -> "Coordinates":
        return rows if isinstance(rows, Coordinates) else Coordinates(rows)

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def levels(self) -> int:
        return 0 if self.absorbed is None else int(self.absorbed.shape[1])

    @property
    def width(self) -> int:
        return self.levels + int(self.dense.shape[1])

    def __getitem__(self, rows: Array | slice) -> "Coordinates":
        return Coordinates(self.dense[rows], None if self.absorbed is None else self.absorbed[rows])

    def __matmul__(self, matrix: Array) -> Array:
        product: Array = self.dense @ matrix[self.levels :]
        if self.absorbed is not None:
            product += self.absorbed @ matrix[: self.levels]
        return product

    def __rmatmul__(self, matrix: Array) -> Array:
        if self.absorbed is None:
            return np.asarray(matrix @ self.dense)
        return np.concatenate([matrix @ self.absorbed, matrix @ self.dense], axis=-1)

    def combined(self, weights: Any) -> "Coordinates":
        """weights @ self, for sparse weights."""
        absorbed = None if self.absorbed is None else sparse.csr_array(weights @ self.absorbed)
        return Coordinates(weights @ self.dense, absorbed)

    def scaled(self, multipliers: Array) -> "Coordinates":
        """Each row times its multiplier."""
        absorbed = None if self.absorbed is None else sparse.diags_array(multipliers) @ self.absorbed
        return Coordinates(self.dense * multipliers[:, None], absorbed)

    def dots(self, other: "Coordinates") -> Array:
        """Of each row with the same row of `other`."""
        dots: Array = np.einsum("ij,ij->i", self.dense, other.dense)
        if self.absorbed is not None:
            dots += self.absorbed.multiply(other.absorbed).sum(axis=1)
        return dots

    def squares(self) -> Array:
        return self.dots(self)

    def lengths(self) -> Array:
        """Also where the squares leave float64's range."""
        with np.errstate(over="ignore"):
            lengths: Array = np.sqrt(self.squares())
        if len(extreme := np.flatnonzero(~((lengths > 1e-150) & (lengths < np.inf)))):
            lengths[extreme] = row_norms(self[extreme].toarray())
        return lengths

    def products(self) -> Products:
        """selfᵀ @ self, for rows that each have a part along at most one level."""
        corner = self.dense.T @ self.dense
        if self.absorbed is None:
            return Products.plain(corner)
        diagonal = np.bincount(self.absorbed.indices, np.square(self.absorbed.data), self.levels)
        return Products(np.arange(self.width) < self.levels, diagonal, self.absorbed.T @ self.dense, corner)

    def gram(self) -> Array:
        """selfᵀ @ self, for any rows."""
        products = self.products().toarray()
        if self.absorbed is not None:
            products[: self.levels, : self.levels] = (self.absorbed.T @ self.absorbed).toarray()
        return products

    def toarray(self) -> Array:
        if self.absorbed is None:
            return self.dense
        require_memory(16 * len(self) * self.width, "This result")
        return np.hstack([self.absorbed.toarray(), self.dense])


def _places(is_absorbed: Array, columns: Array) -> tuple[Array, Array]:
    """Where some columns are among the absorbed ones, and where the others are among the rest."""
    own, before = is_absorbed[columns], is_absorbed.cumsum()[columns]
    return before[own] - 1, (columns - before)[~own]


def _as_run(positions: Array) -> Array | slice:
    """A slice where they are the first few, since it takes no copy."""
    return slice(len(positions)) if np.array_equal(positions, np.arange(len(positions))) else positions
