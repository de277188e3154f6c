"""A likelihood's maximum under each of many linear restrictions, all from the full fit's curvature."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .absorbed import Coordinates
from .blocks import Block, Blocks, sum_blocks
from .least_squares import Solution
from .newton import Pointwise

_SETTLED = 1e-9  # what a step would still gain, as a share of the rise in deviance
_GOOD_PROGRESS = 0.1


def restricted_deviances(
    matrix: Blocks, pointwise: Pointwise, full: Solution, whitening: Coordinates, barred: Sequence[Array]
) -> Array:
    """One deviance for each set of barred directions, which are orthonormal in the whitened coordinates.

    Keeping the curvature spares the cross-products, and lets one pass serve every restriction.
    NaN where the maximum is too far from the full fit for that to work.
    """
    assert full.root is not None
    count, maximum = len(barred), full.root.times(full.coefficients[full.kept])
    deviances, last_gains, open_ = np.full(count, np.nan), np.full(count, np.inf), np.arange(count)

    def allowed(moves: Array) -> Array:
        pairs = zip(open_.tolist(), moves, strict=True)
        return np.array([move - barred[at] @ (move @ barred[at]) for at, move in pairs])

    def work(block: Block) -> tuple[Array, Array]:
        residuals, totals = np.ascontiguousarray(block.linear(coefficients).T), np.empty(len(open_))
        for at, linear in enumerate(residuals):
            residual, _, deviance = pointwise(block.response, linear)
            residuals[at], totals[at] = block.weighted(residual), block.weighted(deviance).sum()
        return totals, block.transposed_times(residuals.T)

    points = allowed(np.tile(maximum, (count, 1)))
    while len(open_):
        coefficients = whitening @ points.T
        reached, gradients = sum_blocks(matrix, work)
        steps = allowed(gradients.T @ whitening)
        gains = np.square(steps).sum(axis=1)
        settled = gains <= _SETTLED * (reached - full.deviance + 1e-6 * full.deviance / matrix.n)
        deviances[open_[settled]] = (reached - gains)[settled]
        going = ~settled & (gains < _GOOD_PROGRESS * last_gains)
        open_, points, last_gains = open_[going], (points + steps)[going], gains[going]
    return deviances
