"""The small triangular factor R, with RᵀR = AᵀA, that stands in for all the rows of A."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack, qr_delete

from ..arrays import Array

# Cross-products lose about log10 of the summed variance inflation in digits.
_MOST_INFLATION = 1e6
# What is left of a column after the earlier ones, relative to its norm: above the first it always
# counts, below the second never, and in between if rounding in the data cannot explain it.
_SURELY_NEW, _SURELY_REDUNDANT = 1e-6, 1e-11


def column_norms(matrix: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    return norms


def less_outer(matrix: Array, left: Array, right: Array) -> Array:
    """matrix - left ⊗ right, which overwrites a C-ordered matrix and needs no second one."""
    return np.asarray(blas.dger(-1.0, right, left, a=matrix.T, overwrite_a=True).T) if matrix.size else matrix


def solve(r: Array, values: Array, *, transposed: bool = False) -> Array:
    """R⁻¹ values, or R⁻ᵀ values."""
    solved: Array = lapack.dtrtrs(r, values, trans=int(transposed))[0] if values.size else values
    return solved


def invert(r: Array) -> Array:
    inverse: Array = lapack.dtrtri(r)[0] if r.size else r
    return inverse


def triangulate(matrix: Array) -> Array:
    """The square R of a QR decomposition."""
    r = np.zeros((matrix.shape[1],) * 2)
    matrix = _without_empty_rows(matrix)
    r[: len(matrix)] = np.linalg.qr(matrix, mode="r")
    return r


def solve_products(r: Array, values: Array) -> Array:
    """(RᵀR)⁻¹ values, for one vector."""
    solved: Array = blas.dtrsv(r, blas.dtrsv(r, values, trans=1))
    return solved


def without_columns(r: Array, positions: Array) -> Array:
    """The factor of the other columns, by Givens rotations. It overwrites `r`."""
    q: Array = np.zeros(r.shape, order="F")  # rotated along, and never read
    for position in positions[::-1].tolist():
        q, r = qr_delete(q, r, position, which="col", overwrite_qr=True, check_finite=False)
    return np.asfortranarray(r[: r.shape[1]])


def symmetric_root(products: Array) -> Array:
    """Some B with BᵀB = products, even where they are singular, accurate relative to each column."""
    scale = _scale(products)
    values, vectors = np.linalg.eigh(products / scale / scale[:, None])
    root: Array = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * np.sqrt(products.diagonal())
    return root


def triangular_factor(products: Array, rotated_products: Callable[[Array], Array]) -> Array:
    """R from AᵀA where that is accurate, and otherwise from one more pass over the rows.

    `rotated_products(V)` gives the cross-products of A·V. With the eigenvectors of the first pass for V,
    the columns of A·V are nearly orthogonal, so squaring them loses nothing: the result is as good as QR.
    """
    scale = _scale(products)
    scaled = products / scale / scale[:, None]
    np.fill_diagonal(scaled, 1)  # an all-zero column, such as an empty cell, needs no second pass
    norms = np.sqrt(products.diagonal())
    r, failed = lapack.dpotrf(scaled)
    with np.errstate(over="ignore"):
        if not failed and np.square(invert(r)).sum() < _MOST_INFLATION:
            return np.asarray(r * norms)
    vectors = np.linalg.eigh(scaled)[1]
    return triangulate(symmetric_root(rotated_products(vectors / scale[:, None])) @ vectors.T * norms)


def independent_columns(r: Array, rounding: Array) -> Array:
    """Positions of the columns of triangular `r` that are not combinations of earlier ones."""
    norms = column_norms(r)
    if (np.abs(r.diagonal()) > _SURELY_NEW * norms).all():
        return np.arange(r.shape[1])
    r = _without_empty_rows(r)
    basis, kept_r = np.zeros((2, len(r), len(r)))
    kept: list[int] = []
    for position, column in enumerate(r.T):
        if (rank := len(kept)) == len(r):
            break
        along = basis[:rank] @ column
        left = column - along @ basis[:rank]
        left -= (basis[:rank] @ left) @ basis[:rank]  # Gram-Schmidt is accurate when done twice
        size = np.sqrt(left @ left)
        if size <= _SURELY_REDUNDANT * norms[position]:
            continue
        if size <= _SURELY_NEW * norms[position]:
            combination = solve(kept_r[:rank, :rank], along)
            if size <= 32 * (rounding[position] + np.abs(combination) @ rounding[kept]):
                continue
        basis[rank], kept_r[:rank, rank], kept_r[rank, rank] = left / size, along, size
        kept.append(position)
    return np.array(kept, dtype=np.intp)


def _without_empty_rows(matrix: Array) -> Array:
    """The square factor of a table with more columns than rows ends in rows of zeros."""
    return matrix if matrix[-1:].any() else matrix[matrix.any(axis=1)]


def _scale(products: Array) -> Array:
    scale: Array = np.sqrt(products.diagonal())
    scale[scale == 0] = 1
    return scale
