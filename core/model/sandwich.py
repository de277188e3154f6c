"""Classical, robust and clustered covariances of a likelihood's maximum, as R's sandwich defines them.

They differ from R's in one way. Residuals say nothing of the variance along a direction that one row or one
cluster decides, so whatever rests on such a direction has no error, where R's is too small.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..memory import require_memory
from ..solvers.absorbed import Coordinates, Products
from ..solvers.blocks import Block, sum_blocks
from ..solvers.serial import serial_root, usual_lag
from ..solvers.triangular import row_norms, triangular_factor, triangulate
from .clusters import NEARLY_ALL, cluster_codes, confined_directions, group_sums
from .covariance import NO_COVARIANCE, RESTS_ON, Covariance
from .high_leverage import NEAR_ONE, high_leverage
from .solved import Solved

_MIXTURES = 16
# Directions that are found to about seven digits are shortened, so that their rounding does not count.
_ROUGH = 1e-3


def covariance_of(solved: Solved) -> Covariance:
    """With the kind of errors that the spec asks for."""
    spec = solved.spec
    if solved.df_residual <= 0:
        return NO_COVARIANCE
    df = solved.df_residual if solved.family.has_dispersion else np.inf
    if spec.has_robust_errors:
        require_memory(48 * solved.design.width**2, "Working out robust errors")
    if (codes := cluster_codes(solved.matrix)) is not None:
        return _clustered(solved, codes)
    if spec.errors == "classical":
        return Covariance(float(np.sqrt(solved.dispersion)), None, df)
    if spec.errors == "HC3":
        return _hc3(solved, df)
    if spec.errors == "HAC":
        root, lone = _serial_root(solved), np.flatnonzero(solved.leverage > NEARLY_ALL)
    else:
        root, lone = _root_of_scores(solved)
    scale = float(np.sqrt(solved.matrix.cases / solved.df_residual))
    directions = _mixed(_unit_rows(solved, lone), _ROUGH)
    return Covariance(scale, root, df, lone_coordinates=directions, rounding=_rounding(solved))


def time_order(solved: Solved, time: str | None) -> Array | None:
    """The used rows' positions by time, ties as they stand. None if that is their order already."""
    if time is None:
        return None
    times = solved.matrix.rows.numbers(time)
    return None if (times[1:] >= times[:-1]).all() else np.argsort(times, kind="stable")


def _serial_root(solved: Solved) -> Array:
    """As NeweyWest(lag = usual_lag, prewhite = FALSE)."""

    def scores(block: Block) -> Coordinates:
        return block.coordinates(solved.whitening).scaled(block.weighted(solved.pointwise(block)[0]))

    matrix, order = solved.matrix, time_order(solved, solved.spec.time)
    return serial_root(matrix if order is None else matrix.subset(order), scores, usual_lag(matrix.n))


def _root_of_scores(solved: Solved) -> tuple[Array, Array]:
    """And the rows of leverage near 1, which HC3 leaves out of it."""
    is_hc3 = solved.spec.errors == "HC3"

    def scores(block: Block) -> tuple[Coordinates, Array]:
        coordinates, residual, leverage = solved.working(block)
        ordinary = leverage < (NEAR_ONE if is_hc3 else NEARLY_ALL)
        if is_hc3:
            residual = np.divide(residual, 1 - leverage, out=np.zeros_like(residual), where=ordinary)
        return coordinates.scaled(solved.as_one_score(block, residual)), ordinary

    def work(block: Block) -> tuple[Products, list[int]]:
        rows, ordinary = scores(block)
        return rows.products(), (block.where.start + np.flatnonzero(~ordinary)).tolist()

    def rotated(turn: Array) -> Array:
        return np.asarray(
            sum_blocks(solved.matrix, lambda block: (Coordinates(scores(block)[0] @ turn).gram(),))[0]
        )

    products, apart = sum_blocks(solved.matrix, work)
    return products.root(rotated).toarray(), np.sort(np.array(apart, np.intp))


def _hc3(solved: Solved, df: float) -> Covariance:
    root, apart = _root_of_scores(solved)
    covariance = Covariance(1.0, root, df, rounding=_rounding(solved))
    if not len(apart):
        return covariance
    # The only row of an absorbed level is alone for certain, which spares it two passes.
    units = _unit_rows(solved, apart)
    is_lone = Coordinates(units.dense).squares() < 1e-24
    directions = units.toarray()
    if len(doubtful := np.flatnonzero(~is_lone)):
        coordinates, free, residual, known = high_leverage(solved, apart[doubtful])
        if known.any():
            root = triangulate(
                np.vstack([coordinates[known] * (residual[known] / free[known])[:, None], root])
            )
        # A row that is not quite alone has a score of about 1 / √free, so a far smaller share of it matters.
        share = np.where(free > 0, np.minimum(1e-3 * np.sqrt(free), RESTS_ON), RESTS_ON)
        directions[doubtful] = coordinates * (RESTS_ON / share / row_norms(coordinates))[:, None]
        is_lone[doubtful] = ~known
    lone = _mixed(Coordinates(directions[is_lone]))
    return replace(covariance, root=root, lone_rows=tuple(apart[is_lone].tolist()), lone_coordinates=lone)


def _clustered(solved: Solved, codes: Array) -> Covariance:
    scores = group_sums(solved, codes, lambda block: solved.working(block)[:2])
    groups, (levels, others) = len(scores), confined_directions(solved, codes)
    correction = groups / (groups - 1)
    if solved.family.has_dispersion or solved.spec.errors == "HC1":  # vcovCL's defaults
        correction *= (solved.matrix.cases - 1) / solved.df_residual
    lone = _mixed(Coordinates(np.vstack([others, _mixed_levels(levels, scores.width)])), _ROUGH)
    root = _root_of_sums(scores, levels)
    return Covariance(float(np.sqrt(correction)), root, groups - 1, (), lone, _rounding(solved))


def _root_of_sums(scores: Coordinates, cancelled: Array) -> Array:
    """Along the `cancelled` levels the sums are only rounding, and need no decomposition."""
    live, root = np.delete(np.arange(scores.width), cancelled), np.zeros((scores.width,) * 2)
    if len(cancelled):
        scores = Coordinates(scores.dense, scores.absorbed[:, live[live < scores.levels]])
    if len(scores) <= 2 * len(live):
        root[np.ix_(live, live)] = triangulate(scores.toarray())
    else:
        root[np.ix_(live, live)] = triangular_factor(
            scores.gram(), lambda turn: Coordinates(scores @ turn).gram()
        )
    return root


def _unit_rows(solved: Solved, positions: Array) -> Coordinates:
    """The directions of some used rows."""
    if not len(positions):
        return solved.whitening[:0]
    rows = solved.matrix.subset(positions).block(slice(0, len(positions))).coordinates(solved.whitening)
    return rows.scaled(1 / rows.lengths())


def _mixed(directions: Coordinates, length: float = 1.0) -> Array | None:
    """A few random mixtures stand for many directions: a vector has about as large a part along them."""
    if len(directions) <= _MIXTURES:
        return length * directions.toarray() if len(directions) else None
    return length * _mixing(len(directions)) @ directions


def _mixed_levels(levels: Array, width: int) -> Array:
    mixtures = np.zeros((_MIXTURES if len(levels) else 0, width))
    mixtures[:, levels] = _mixing(len(levels))[: len(mixtures)]
    return mixtures


def _mixing(count: int) -> Array:
    return np.asarray(np.random.default_rng(count).standard_normal((_MIXTURES, count)) / np.sqrt(_MIXTURES))


def _rounding(solved: Solved) -> float:
    """The most that rounding leaves of scores that cancel, kept well below the residuals' own spread."""
    unexplained = np.sqrt(solved.solution.deviance)
    response = np.hypot(np.linalg.norm(solved.whitened_coefficients), unexplained)
    return float(min(1e-9 * response, 1e-3 * unexplained / np.sqrt(solved.df_residual)))
