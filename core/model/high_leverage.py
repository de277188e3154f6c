"""Rows with leverage near 1, where 1 - leverage and the residual are lost to cancellation.

Both follow from the other rows without it: the hat matrix H is its own square, and H × residuals = 0.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..solvers.blocks import Block, sum_blocks
from ..solvers.triangular import column_norms
from .solved import Solved

NEAR_ONE = 1 - 1e-4


class HighLeverage(NamedTuple):
    coordinates: Array  # orthonormal, one array row per row
    free: Array  # 1 - leverage; 0 where it cannot be told from rounding
    weighted_residual: Array
    accurate: Array  # whether those two have five digits


def high_leverage(solved: Solved, positions: Array) -> HighLeverage:
    """For some used rows, in ascending order."""
    own = solved.matrix.subset(positions).block(slice(0, len(positions)))
    target = own.coordinates(solved.whitening).toarray().T
    precision = own.weighted(solved.pointwise(own)[1])

    def work(block: Block) -> tuple[Array, Array, Array]:
        residual, variance, _ = solved.pointwise(block)
        hat, weights = block.times(directions), block.weighted(variance)
        reproduced = block.transposed_times(hat * weights[:, None])
        inside = np.flatnonzero((positions >= block.where.start) & (positions < block.where.stop))
        hat[positions[inside] - block.where.start, inside] = 0
        return reproduced, weights @ np.square(hat), block.weighted(residual) @ hat

    coordinates = target
    for _ in range(2):  # the first pass corrects the rounding in the triangular factor
        directions = solved.whitening @ coordinates
        reproduced, squares, pull = sum_blocks(solved.matrix, work)
        defect = target - (reproduced.T @ solved.whitening).T
        coordinates = coordinates + defect
    lengths = np.einsum("ij,ij->j", target, coordinates)
    free = squares / lengths
    rounding = column_norms(defect) * np.sqrt(precision) + np.finfo(np.float64).eps
    free[np.sqrt(free) < 30 * rounding] = 0
    return HighLeverage(coordinates.T, free, -pull / lengths, np.sqrt(free) > 1e6 * rounding)
