"""How uncertain the coefficients are: classical, robust and clustered, as R's sandwich defines them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse, special

from ..arrays import Array
from ..messages import FitlineError, quoted
from ..solvers.blocks import Block, map_blocks, sum_blocks
from ..solvers.random_intercept import Satterthwaite
from ..solvers.serial import serial_root, usual_lag
from ..solvers.triangular import solve, triangular_factor, triangulate
from .high_leverage import NEAR_ONE, high_leverage
from .solved import Solved, row_norms

# How much of a combination may lie along a lone row's coordinates before it rests on that row.
_RESTS_ON = 1e-7


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise FitlineError(f"A confidence level lies between 0 and 1, such as 0.95, not {level}.")


@dataclass(frozen=True)
class Covariance:
    """In the fit's orthonormal coordinates the covariance is scale² × rootᵀroot, or scale² × I."""

    scale: float
    root: Array | None
    df: float  # of t; infinite for a normal
    # HC3 cannot estimate the variance of a row with leverage 1, nor of whatever rests on that row.
    lone_rows: tuple[int, ...] = ()
    lone_coordinates: Array | None = None
    # Along a direction where the root is no longer than this, the residuals cancel by construction.
    rounding: float = 0.0
    # Where each combination has its own degrees of freedom. `df` is then a cautious stand-in.
    satterthwaite: Satterthwaite | None = None

    def df_of(self, combinations: Array) -> Array | float:
        """For combinations as `standard_errors` takes them."""
        return self.df if self.satterthwaite is None else self.satterthwaite.df(combinations)

    def joint_df(self, combinations: Array) -> float:
        return self.df if self.satterthwaite is None else self.satterthwaite.joint_df(combinations)

    def standard_errors(self, combinations: Array) -> Array:
        """Of combinations of the coefficients, one a row, each given as `weights @ fitted.whitening`."""
        errors = _lengths(combinations if self.root is None else combinations @ self.root.T)
        if self.root is not None:
            errors[errors < self.rounding * _lengths(combinations)] = np.nan
            errors[self.rests_on_lone_rows(combinations)] = np.nan
        return np.asarray(self.scale * errors)

    def rests_on_lone_rows(self, combinations: Array) -> Array:
        if self.lone_coordinates is None:
            return np.zeros(len(combinations), bool)
        return row_norms(combinations @ self.lone_coordinates.T) > _RESTS_ON * row_norms(combinations)

    def wald(self, fit: Array, directions: Array) -> float:
        """The robust chi-square for a fit being zero along some orthonormal directions, one a column."""
        assert self.root is not None
        _, spreads, axes = np.linalg.svd(self.root @ directions, full_matrices=False)
        # As with fewer clusters than directions.
        singular = spreads[-1] <= max(self.rounding, 1e-11 * spreads[0])
        if singular or self.rests_on_lone_rows(directions.T).any():
            return np.nan
        return float(np.square(axes @ (fit @ directions) / spreads / self.scale).sum())

    def joint_p_value(
        self, chi_square: Array | float, count: Array | float, df: Array | float | None = None
    ) -> Array:
        """Of a test of `count` coefficients together: by F wherever one alone is tested by t."""
        if np.isinf(self.df):
            return np.asarray(special.chdtrc(count, chi_square))
        return np.asarray(
            special.fdtrc(count, self.df if df is None else df, chi_square / np.maximum(count, 1))
        )

    def critical_value(self, level: float) -> float:
        return float(self.critical_values(level, self.df))

    @staticmethod
    def critical_values(level: float, df: Array | float) -> Array:
        check_level(level)
        return np.asarray(special.stdtrit(df, (1 + level) / 2))

    def tests(
        self, names: object, estimates: Array, errors: Array, level: float, df: Array | float | None = None
    ) -> pd.DataFrame:
        """The tidy table of estimates with their t or z tests and intervals, and any `df` of their own."""
        df = self.df if df is None else df
        errors = np.where(np.isnan(estimates), np.nan, errors)
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = estimates / errors
        margin = self.critical_values(level, df) * errors
        return pd.DataFrame(
            {
                "term": names,
                "estimate": estimates,
                "std_error": errors,
                "statistic": statistic,
                "p_value": 2 * special.stdtr(df, -np.abs(statistic)),
                "conf_low": estimates - margin,
                "conf_high": estimates + margin,
                **({} if self.satterthwaite is None else {"df": df}),
            }
        )


NO_COVARIANCE = Covariance(np.nan, None, np.nan)


def _lengths(rows: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    if (extreme := ~((lengths > 1e-150) & (lengths < np.inf))).any():
        lengths[extreme] = row_norms(rows[extreme])
    return lengths


def directions_beyond(solved: Solved, inner: Callable[[Block], Array]) -> Array:
    """The orthonormal directions, one a column, that a smaller model lacks. `inner` makes its columns."""

    def work(block: Block) -> tuple[Array]:
        variance = solved.pointwise(block)[1]
        return (block.transposed_times(inner(block) * block.weighted(variance)[:, None]),)

    root, products = solved.solution.columns_root, sum_blocks(solved.matrix, work)[0][solved.solution.kept]
    assert root is not None
    shared = solve(root, products, transposed=True)
    if root is not solved.triangle:
        shared = solved.triangle @ solve(root, shared)
    return np.asarray(np.linalg.qr(shared, mode="complete")[0][:, shared.shape[1] :])


def covariance_of(solved: Solved) -> Covariance:
    """Of a maximum of the likelihood, with the kind of errors that the spec asks for."""
    spec = solved.spec
    if solved.df_residual <= 0:
        return NO_COVARIANCE
    df = solved.df_residual if solved.family.has_dispersion else np.inf
    if (codes := cluster_codes(solved)) is not None:
        return _clustered(solved, codes)
    if spec.errors == "classical":
        return Covariance(float(np.sqrt(solved.dispersion)), None, df)
    return _serial(solved, df) if spec.errors == "HAC" else _heteroscedastic(solved, df)


def time_order(solved: Solved, time: str | None) -> Array | None:
    """The used rows' positions by time, ties as they stand. None if that is their order already."""
    if time is None:
        return None
    times = solved.matrix.rows.numbers(time)
    return None if (times[1:] >= times[:-1]).all() else np.argsort(times, kind="stable")


def _serial(solved: Solved, df: float) -> Covariance:
    """As NeweyWest(lag = usual_lag, prewhite = FALSE, adjust = TRUE)."""

    def scores(block: Block) -> Array:
        return np.asarray(block.times(solved.whitening) * block.weighted(solved.pointwise(block)[0])[:, None])

    matrix, order = solved.matrix, time_order(solved, solved.spec.time)
    root = serial_root(matrix if order is None else matrix.subset(order), scores, usual_lag(matrix.n))
    return Covariance(float(np.sqrt(matrix.n / solved.df_residual)), root, df, rounding=_rounding(solved))


def _heteroscedastic(solved: Solved, df: float) -> Covariance:
    def work(block: Block, rotation: Array | None = None) -> tuple[Array, list[int]]:
        """The cross-products of the scores, less the rows that HC3 takes apart, and those rows."""
        coordinates, residual, leverage = solved.working(block)
        apart = []
        if solved.spec.errors == "HC3":
            ordinary = leverage < NEAR_ONE
            residual = np.divide(residual, 1 - leverage, out=np.zeros_like(residual), where=ordinary)
            apart = (block.where.start + np.flatnonzero(~ordinary)).tolist()
        coordinates *= solved.as_one_score(block, residual)[:, None]
        scores = coordinates if rotation is None else coordinates @ rotation
        return scores.T @ scores, apart

    products, apart = sum_blocks(solved.matrix, work)
    root = triangular_factor(
        products, lambda turn: sum_blocks(solved.matrix, partial(work, rotation=turn))[0]
    )
    scale = float(np.sqrt(solved.matrix.cases / solved.df_residual)) if solved.spec.errors == "HC1" else 1.0
    covariance = Covariance(scale, root, df, rounding=_rounding(solved))
    return _with_high_leverage(solved, covariance, np.sort(apart)) if apart else covariance


def _with_high_leverage(solved: Solved, covariance: Covariance, positions: Array) -> Covariance:
    assert covariance.root is not None
    coordinates, free, residual, known = high_leverage(solved, positions)
    scores = coordinates[known] * (residual[known] / free[known])[:, None]
    covariance = replace(covariance, root=triangulate(np.vstack([scores, covariance.root])))
    if known.all():
        return covariance
    # A row that is not quite alone has a score of about 1 / √free, so a far smaller share of it matters.
    share = np.where(free > 0, np.minimum(1e-3 * np.sqrt(free), _RESTS_ON), _RESTS_ON)
    lone = coordinates * (_RESTS_ON / share / row_norms(coordinates))[:, None]
    return replace(covariance, lone_rows=tuple(positions[~known].tolist()), lone_coordinates=lone[~known])


def _rounding(solved: Solved) -> float:
    """The most that rounding leaves of scores that cancel, kept well below the residuals' own spread."""
    unexplained = np.sqrt(solved.solution.deviance)
    response = np.hypot(np.linalg.norm(solved.whitened_coefficients), unexplained)
    return float(min(1e-9 * response, 1e-3 * unexplained / np.sqrt(solved.df_residual)))


def cluster_codes(solved: Solved) -> Array | None:
    """Each used row's cluster, numbered from 0 in order of appearance."""
    rows, cluster = solved.matrix.rows, solved.spec.cluster
    if cluster is None:
        return None
    codes, found = pd.factorize(rows.take(rows.columns.categories(cluster)[0]))
    if len(found) < 2:
        raise FitlineError(f"Clustered errors need two or more clusters, and {quoted(cluster)} has one.")
    return codes


def group_sums(solved: Solved, codes: Array, values: Callable[[Block], tuple[Array, Array]]) -> Array:
    """Within each group, the sum of rows × multipliers, both of which `values` makes block by block."""

    def work(block: Block) -> tuple[Array, Array]:
        rows, multipliers = values(block)
        local, present = pd.factorize(codes[block.where])
        return present, sparse.csc_array((multipliers, local, np.arange(len(local) + 1))) @ rows

    pieces = map_blocks(solved.matrix, work)
    totals = np.zeros((codes.max() + 1, pieces[0][1].shape[1]))
    for present, sums in pieces:
        totals[present] += sums
    return totals


def _clustered(solved: Solved, codes: Array) -> Covariance:
    scores = group_sums(solved, codes, lambda block: solved.working(block)[:2])
    groups = len(scores)
    correction = groups / (groups - 1)
    if solved.family.has_dispersion or solved.spec.errors == "HC1":  # vcovCL's defaults
        correction *= (solved.matrix.cases - 1) / solved.df_residual
    root = triangular_factor(scores.T @ scores, lambda turn: (turned := scores @ turn).T @ turned)
    return Covariance(float(np.sqrt(correction)), root, groups - 1, rounding=_rounding(solved))
