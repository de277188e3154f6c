"""The small triangular factor R, with RᵀR = AᵀA, that stands in for all the rows of A."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.linalg import blas, lapack

from ..arrays import Array
from ..progress import checkpoint, stoppable

T = TypeVar("T")

_SMALL = 10_000  # cells, up to which no shortcut is worth looking for
_LONG = 1e9  # multiplications that take long enough to hold up a Stop
# Cross-products lose about log10 of the summed variance inflation in digits.
_MOST_INFLATION = 1e6
# What is left of a column after the earlier ones, relative to its norm: above the first it always
# counts, below the second never, and in between if rounding in the data cannot explain it.
_SURELY_NEW, _SURELY_REDUNDANT = 1e-6, 1e-11


def column_norms(matrix: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    return norms


def row_norms(matrix: Array) -> Array:
    """Safe where squares would not be: a 15th power's coefficient can be 1e-240."""
    largest = np.abs(matrix).max(axis=1, initial=np.finfo(np.float64).tiny)
    norms: Array = largest * np.sqrt(np.square(matrix / largest[:, None]).sum(axis=1))
    return norms


def stoppably(call: Callable[[Array], T], matrix: Array) -> T:
    """A decomposition or product of `matrix` by numpy, which lets other threads run while it is awaited."""
    if matrix.size * min(matrix.shape) < _LONG:
        return call(matrix)
    return stoppable(lambda: call(matrix))


def less_outer(matrix: Array, left: Array, right: Array) -> Array:
    """matrix - left ⊗ right, which overwrites a C-ordered matrix and needs no second one."""
    return np.asarray(blas.dger(-1.0, right, left, a=matrix.T, overwrite_a=True).T) if matrix.size else matrix


def solve(r: Array, values: Array, *, transposed: bool = False) -> Array:
    """R⁻¹ values, or R⁻ᵀ values."""
    solved: Array = lapack.dtrtrs(r, values, trans=int(transposed))[0] if values.size else values
    return solved


def invert(r: Array) -> Array:
    checkpoint()
    inverse: Array = lapack.dtrtri(r)[0] if r.size else r
    return inverse


def triangulate(matrix: Array) -> Array:
    """The square R of a QR decomposition."""
    r = np.zeros((matrix.shape[1],) * 2)
    matrix = _without_empty_rows(matrix)
    if matrix.size > _SMALL and not np.tril(matrix, -1).any():
        r[: len(matrix)] = matrix[: len(r)]
        return r
    r[: len(matrix)] = stoppably(lambda rows: np.linalg.qr(rows, mode="r"), matrix)
    return r


def solve_products(r: Array, values: Array) -> Array:
    """(RᵀR)⁻¹ values, for one vector."""
    solved: Array = blas.dtrsv(r, blas.dtrsv(r, values, trans=1))
    return solved


def symmetric_root(products: Array) -> Array:
    """Some B with BᵀB = products, even where they are singular, accurate relative to each column."""
    scale = _scale(products)
    values, vectors = stoppably(np.linalg.eigh, products / scale / scale[:, None])
    root: Array = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * np.sqrt(products.diagonal())
    return root


def triangular_factor(
    products: Array, rotated_products: Callable[[Array], Array], explained: Array | None = None
) -> Array:
    """R from AᵀA where that is accurate, and otherwise from one more pass over the rows.

    `rotated_products(V)` gives the cross-products of A·V. With the eigenvectors of the first pass for V,
    the columns of A·V are nearly orthogonal, so squaring them loses nothing: the result is as good as QR.
    Given A's coordinates along other columns (`explained`), R and the second pass are of what those leave.
    """
    scale, norms = _scale(products), np.sqrt(products.diagonal())
    scaled = products / scale
    scaled /= scale[:, None]
    np.fill_diagonal(scaled, 1)  # an all-zero column, such as an empty cell, needs no second pass
    if explained is not None:
        explained = explained / scale
        scaled -= explained.T @ explained
    r, failed = lapack.dpotrf(scaled.T)
    if not failed and is_well_conditioned(r):
        r *= norms
        return np.asarray(r)
    vectors = stoppably(np.linalg.eigh, scaled)[1]
    return triangulate(symmetric_root(rotated_products(vectors / scale[:, None])) @ vectors.T * norms)


def is_well_conditioned(r: Array) -> bool:
    """Whether cross-products keep enough digits, from the triangle of columns scaled to unit length."""
    inverse = invert(r).ravel("K")
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(r.diagonal().all() and inverse @ inverse < _MOST_INFLATION)


def are_surely_independent(left: Array, norms: Array) -> bool:
    """From what is left of each column after the earlier ones."""
    return bool((np.abs(left) > _SURELY_NEW * norms).all())


def independent_columns(r: Array, rounding: Array, norms: Array | None = None) -> Array:
    """Positions of the columns of triangular `r` that are not combinations of earlier ones.

    `norms` are the columns' lengths, where `r` holds only a part of them.
    """
    norms = column_norms(r) if norms is None else norms
    if are_surely_independent(r.diagonal(), norms):
        return np.arange(r.shape[1])
    r = np.array(_without_empty_rows(r), order="C")
    kept: list[int] = []
    is_magnified = False  # a column that was only just new magnifies the rounding in all later ones
    for position in range(r.shape[1]):
        checkpoint()
        # The kept columns fill the first rows, and each column that was left out has freed one more.
        free = r[len(kept) : position + 1, position:]
        size = float(np.linalg.norm(free[:, 0]))
        if size <= _SURELY_REDUNDANT * norms[position]:
            continue
        is_faint = size <= _SURELY_NEW * norms[position]
        if is_faint or is_magnified:
            combination = solve(r[: len(kept), kept], r[: len(kept), position])
            if size <= 32 * (rounding[position] + np.abs(combination) @ rounding[kept]):
                continue
        is_magnified |= is_faint
        _reflect_onto_first_row(free, size)
        kept.append(position)
    return np.array(kept, dtype=np.intp)


def _reflect_onto_first_row(rows: Array, size: float) -> None:
    """Householder's reflection, in place, of a first column that has this length."""
    if len(rows) > 1:
        normal = rows[:, 0] / size
        normal[0] += np.copysign(1, normal[0])
        rows -= np.outer(normal / abs(normal[0]), normal @ rows)


def _without_empty_rows(matrix: Array) -> Array:
    """The square factor of a table with more columns than rows ends in rows of zeros."""
    return matrix if matrix[-1:].any() else matrix[matrix.any(axis=1)]


def _scale(products: Array) -> Array:
    scale: Array = np.sqrt(products.diagonal())
    scale[scale == 0] = 1
    return scale
