"""How uncertain the coefficients are: classical, robust and clustered, as R's sandwich defines them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from .fitted import Fitted, row_norms
from .messages import FitlineError, quoted
from .solvers.blocks import Array, Block, map_blocks, sum_blocks
from .solvers.triangular import symmetric_root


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

    def standard_errors(self, combinations: Array) -> Array:
        """Of combinations of the coefficients, one a row, each given as `weights @ fitted.whitening`."""
        spread = combinations if self.root is None else combinations @ self.root.T
        errors = np.sqrt(np.einsum("ij,ij->i", spread, spread))
        if (extreme := ~((errors > 1e-150) & (errors < np.inf))).any():
            errors[extreme] = row_norms(spread[extreme])
        if self.lone_coordinates is not None:
            errors[row_norms(combinations @ self.lone_coordinates.T) > 1e-7 * row_norms(combinations)] = (
                np.nan
            )
        return np.asarray(self.scale * errors)

    def critical_value(self, level: float) -> float:
        check_level(level)
        return float(special.stdtrit(self.df, (1 + level) / 2))

    def tests(self, names: object, estimates: Array, errors: Array, level: float) -> pd.DataFrame:
        """The tidy table of estimates with their t or z tests and intervals."""
        errors = np.where(np.isnan(estimates), np.nan, errors)
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = estimates / errors
        margin = self.critical_value(level) * errors
        return pd.DataFrame(
            {
                "term": names,
                "estimate": estimates,
                "std_error": errors,
                "statistic": statistic,
                "p_value": 2 * special.stdtr(self.df, -np.abs(statistic)),
                "conf_low": estimates - margin,
                "conf_high": estimates + margin,
            }
        )


def covariance_of(fitted: Fitted) -> Covariance:
    spec, n = fitted.spec, fitted.matrix.n
    if not fitted.has_inference or fitted.df_residual <= 0:
        return Covariance(np.nan, None, np.nan)
    df = fitted.df_residual if fitted.family.estimates_dispersion else np.inf
    if (codes := cluster_codes(fitted)) is not None:
        return _clustered(fitted, codes)
    if spec.errors == "classical":
        return Covariance(float(np.sqrt(fitted.dispersion)), None, df)

    def work(block: Block) -> tuple[Array, list[tuple[int, Array]]]:
        coordinates, residual, leverage = fitted.working(block)
        lone = []
        if spec.errors == "HC3":
            residual = np.divide(residual, 1 - leverage, out=np.zeros_like(residual), where=leverage < 1)
            lone = [(block.where.start + at, coordinates[at].copy()) for at in np.flatnonzero(leverage == 1)]
        coordinates *= residual[:, None]
        return coordinates.T @ coordinates, lone

    meat, lone = sum_blocks(fitted.matrix, work)
    scale = float(np.sqrt(n / fitted.df_residual)) if spec.errors == "HC1" else 1.0
    directions = np.array([row / np.linalg.norm(row) for _, row in lone]) if lone else None
    return Covariance(scale, symmetric_root(meat), df, tuple(sorted(at for at, _ in lone)), directions)


def cluster_codes(fitted: Fitted) -> Array | None:
    """Each used row's cluster, numbered from 0 in order of appearance."""
    rows, cluster = fitted.matrix.rows, fitted.spec.cluster
    if cluster is None:
        return None
    codes, found = pd.factorize(rows.take(rows.columns.categories(cluster)[0]))
    if len(found) < 2:
        raise FitlineError(f"Clustered errors need two or more clusters, and {quoted(cluster)} has one.")
    return codes


def group_sums(fitted: Fitted, codes: Array, values: Callable[[Block], tuple[Array, Array]]) -> Array:
    """Within each group, the sum of rows × multipliers, both of which `values` makes block by block."""

    def work(block: Block) -> tuple[Array, Array]:
        rows, multipliers = values(block)
        local, present = pd.factorize(codes[block.where])
        return present, sparse.csc_array((multipliers, local, np.arange(len(local) + 1))) @ rows

    pieces = map_blocks(fitted.matrix, work)
    totals = np.zeros((codes.max() + 1, pieces[0][1].shape[1]))
    for present, sums in pieces:
        totals[present] += sums
    return totals


def _clustered(fitted: Fitted, codes: Array) -> Covariance:
    scores = group_sums(fitted, codes, lambda block: fitted.working(block)[:2])
    groups = len(scores)
    correction = groups / (groups - 1)
    if fitted.family.estimates_dispersion or fitted.spec.errors == "HC1":  # vcovCL's defaults
        correction *= (fitted.matrix.n - 1) / fitted.df_residual
    return Covariance(float(np.sqrt(correction)), symmetric_root(scores.T @ scores), groups - 1)
