"""Newey and West's (1987) sum of the products of scores that lie near one another in time."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..arrays import Array
from .absorbed import Coordinates
from .blocks import Block, Blocks, block_slices, sum_slices
from .triangular import triangular_factor


def usual_lag(n: int) -> int:
    """Newey and West's (1994) rule of thumb."""
    return math.floor(4 * math.pow(n / 100, 2 / 9) + 1e-9)


def serial_root(matrix: Blocks, scores_of: Callable[[Block], Coordinates], lag: int) -> Array:
    """R with RᵀR = Σ (1 - |i - j| / (lag + 1)) sᵢsⱼᵀ over the rows i and j that are at most `lag` apart.

    Rows that are d apart share lag + 1 - d windows of lag + 1 rows. So this is the cross-product of the
    windows' sums: one product, however long the lag, and never negative.
    """

    def products(rotation: Array | None = None) -> Array:
        def work(where: slice) -> Array:
            """Of the windows that end in these rows, and of those that overhang the last row."""
            first = max(where.start - lag, 0)
            scores = scores_of(matrix.block(slice(first, where.stop)))
            windows = _window_sums(scores, where.start - first, lag if where.stop == matrix.n else 0, lag)
            return (windows if rotation is None else Coordinates(windows @ rotation)).gram()

        return np.asarray(sum_slices(block_slices(matrix), lambda where: (work(where),))[0])

    return triangular_factor(products(), products) / math.sqrt(lag + 1)


def _window_sums(rows: Coordinates, start: int, overhang: int, lag: int) -> Coordinates:
    """Of each row from `start` on, and of `overhang` empty ones after them, with the `lag` rows before it."""
    totals = np.pad(rows.dense.T, ((0, 0), (lag + 1 - start, overhang))).cumsum(axis=1)
    dense = (totals[:, lag + 1 :] - totals[:, : -lag - 1]).T
    if rows.absorbed is None:
        return Coordinates(dense)
    offsets = [offset for offset in range(start - lag, start + 1) if -len(dense) < offset < len(rows)]
    band = sparse.diags_array(
        [1.0] * len(offsets), offsets=offsets, shape=(len(dense), len(rows)), format="csr"
    )
    return Coordinates(dense, band @ rows.absorbed)
