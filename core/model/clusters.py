"""Sums within clusters of rows, and the directions of a fit that a single cluster decides."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import lapack

from ..arrays import Array
from ..design.matrix import DesignMatrix
from ..memory import require_memory
from ..messages import FitlineError, quoted
from ..progress import checkpoint, tracked
from ..solvers.absorbed import Coordinates
from ..solvers.blocks import Block, map_blocks, sum_blocks
from ..solvers.triangular import stoppably
from .solved import Solved

# A share of the information that counts as all of it. A likelihood's curvature has about seven digits.
NEARLY_ALL = 1 - 1e-6
_ROWS_AT_ONCE = 4096


def cluster_codes(matrix: DesignMatrix) -> Array | None:
    """Each used row's cluster, numbered from 0 in order of appearance."""
    rows, cluster = matrix.rows, matrix.design.spec.cluster
    if cluster is None:
        return None
    codes, found = pd.factorize(rows.take(rows.columns.categories(cluster)[0]))
    if len(found) < 2:
        raise FitlineError(f"Clustered errors need two or more clusters, and {quoted(cluster)} has one.")
    return codes


def group_sums(
    solved: Solved, codes: Array, values: Callable[[Block], tuple[Coordinates, Array]]
) -> Coordinates:
    """Within each group, the sum of rows × multipliers, both of which `values` makes block by block."""

    def work(block: Block) -> tuple[Array, Coordinates]:
        rows, multipliers = values(block)
        local, present = pd.factorize(codes[block.where])
        return present, rows.combined(sparse.csc_array((multipliers, local, np.arange(len(local) + 1))))

    count = int(codes.max()) + 1
    require_memory(24 * count * solved.whitening.dense.shape[1], "Summing within the clusters")
    groups, pieces = zip(*map_blocks(solved.matrix, work), strict=True)
    totals = np.zeros((count, pieces[0].dense.shape[1]))
    for present, sums in zip(groups, pieces, strict=True):
        totals[present] += sums.dense
    if pieces[0].absorbed is None:
        return Coordinates(totals)
    stacked = sparse.vstack([sums.absorbed for sums in pieces], format="coo")
    places = np.concatenate(groups)[stacked.row], stacked.col
    return Coordinates(totals, sparse.csr_array((stacked.data, places), (count, stacked.shape[1])))


def confined_directions(solved: Solved, codes: Array) -> tuple[Array, Array]:
    """The directions that move the rows of one cluster alone, so that its residuals cancel along them.

    First the absorbed levels that lie within one cluster, and then any others, one a row.
    """

    def squares(block: Block) -> tuple[Coordinates, Array]:
        rows = block.coordinates(solved.whitening)
        of_levels = None if rows.absorbed is None else rows.absorbed**2
        of_rest = Coordinates(rows.dense).squares()[:, None]
        return Coordinates(of_rest, of_levels), block.weighted(solved.pointwise(block)[1])

    shares = group_sums(solved, codes, squares)
    most, is_confined = shares.dense[:, 0], np.zeros(shares.levels, bool)
    if shares.absorbed is not None:
        is_confined = shares.absorbed.max(axis=0).toarray() > NEARLY_ALL
        most = most + shares.absorbed.multiply(~is_confined).max(axis=1).toarray()
    # `most` bounds the share that a cluster can have of any other direction, which clears nearly all.
    levels, suspects = np.flatnonzero(is_confined), np.flatnonzero((most > NEARLY_ALL)[codes])
    found = _others(solved, suspects[np.argsort(codes[suspects], kind="stable")], codes, levels)
    return levels, np.vstack([np.empty((0, solved.whitening.width)), *found])


def _others(solved: Solved, positions: Array, codes: Array, levels: Array) -> Iterator[Array]:
    """For rows that are sorted by cluster."""
    open_columns = np.delete(np.arange(solved.whitening.width), levels)

    def weighted(block: Block) -> Coordinates:
        return block.coordinates(solved.whitening).scaled(np.sqrt(block.weighted(solved.pointwise(block)[1])))

    def widened(directions: Array, columns: Array) -> Array:
        rows = np.zeros((len(directions), solved.whitening.width))
        rows[:, columns] = directions
        return rows

    matrix, ends = (
        solved.matrix.subset(positions),
        np.flatnonzero(np.diff(codes[positions], prepend=-1, append=-1)),
    )
    at_hand, rows = slice(0, 0), solved.whitening
    for start, stop in tracked(list(pairwise(ends.tolist()))):
        if stop - start > _ROWS_AT_ONCE:
            own = solved.matrix.subset(positions[start:stop])
            (gram,) = sum_blocks(own, lambda block: (weighted(block).gram(),))
            yield widened(_unit_axes(gram[np.ix_(open_columns, open_columns)]), open_columns)
            continue
        if stop > at_hand.stop:
            at_hand = slice(start, min(start + _ROWS_AT_ONCE, matrix.n))
            rows = weighted(matrix.block(at_hand))
        values = rows[start - at_hand.start : stop - at_hand.start].toarray()
        columns = open_columns[values[:, open_columns].any(axis=0)]
        values = values[:, columns]
        is_short = len(values) < len(columns)
        yield widened(
            _unit_axes(values @ values.T) @ values if is_short else _unit_axes(values.T @ values), columns
        )


def _unit_axes(shares: Array) -> Array:
    """The eigenvectors whose eigenvalue is 1, one a row. Cholesky's method tells quickly if there is none."""
    if not lapack.dpotrf(NEARLY_ALL * np.eye(len(shares)) - shares)[1]:
        return shares[:0]
    checkpoint()
    sizes, axes = stoppably(np.linalg.eigh, shares)
    return np.asarray(axes.T[sizes > NEARLY_ALL])
