"""Newey and West's (1987) sum of the products of scores that lie near one another in time."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from ..arrays import Array
from .blocks import Block, Blocks, block_slices, in_parallel
from .triangular import triangular_factor


def usual_lag(n: int) -> int:
    """Newey and West's (1994) rule of thumb."""
    return math.floor(4 * math.pow(n / 100, 2 / 9) + 1e-9)


def serial_root(matrix: Blocks, scores_of: Callable[[Block], Array], lag: int) -> Array:
    """R with RᵀR = Σ (1 - |i - j| / (lag + 1)) sᵢsⱼᵀ over the rows i and j that are at most `lag` apart.

    Rows that are d apart share lag + 1 - d windows of lag + 1 rows. So this is the cross-product of the
    windows' sums: one product, however long the lag, and never negative.
    """

    def products(rotation: Array | None = None) -> Array:
        def work(where: slice) -> Array:
            """Of the windows that end in these rows, and of those that overhang the last row."""
            first = max(where.start - lag, 0)
            scores = scores_of(matrix.block(slice(first, where.stop))).T
            before, after = lag + 1 - (where.start - first), lag if where.stop == matrix.n else 0
            totals = np.pad(scores, ((0, 0), (before, after))).cumsum(axis=1)
            windows = totals[:, lag + 1 :] - totals[:, : -lag - 1]
            windows = windows if rotation is None else rotation.T @ windows
            return np.asarray(windows @ windows.T)

        return reduce(np.add, in_parallel(work, block_slices(matrix)))

    return triangular_factor(products(), products) / math.sqrt(lag + 1)
