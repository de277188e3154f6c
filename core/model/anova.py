"""Type II tests, as R's car::Anova: each term after all others that do not contain it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from ..arrays import Array
from ..solvers.blocks import one_blas_thread
from ..solvers.least_squares import reduce_rows, solve_columns
from ..solvers.newton import newton_from
from ..solvers.restricted import restricted_deviances
from ..solvers.triangular import column_norms
from .covariance import Covariance
from .solved import Fitted

Dropped = tuple[int, ...]  # columns


def type_two_tests(fitted: Fitted, covariance: Covariance) -> pd.DataFrame:
    """F tests; likelihood ratios for a binomial model; Wald tests where errors are robust."""
    terms = fitted.design.terms
    crossed = [term for term in terms if len(term.variables) > 1]
    outer = [
        tuple(at for other in crossed if term.variables < other.variables for at in other.span)
        for term in terms
    ]
    pairs = [((*containing, *term.span), containing) for term, containing in zip(terms, outer, strict=True)]
    with one_blas_thread():
        df, statistic, sum_sq = _Tests(fitted, covariance).of(pairs)
    p_value = covariance.joint_p_value(statistic, df)
    if fitted.family.estimates_dispersion:
        statistic = statistic / np.maximum(df, 1)
    table = {"df": df, "statistic": statistic, "p_value": p_value, "sum_sq": sum_sq}
    return pd.DataFrame({"term": [str(term.term) for term in terms], **table})


class _Tests:
    def __init__(self, fitted: Fitted, covariance: Covariance) -> None:
        self.fitted, self.covariance = fitted, covariance

    def of(self, pairs: Sequence[tuple[Dropped, Dropped]]) -> tuple[Array, Array, Array]:
        """Per pair: df, chi-square, and how much more deviance is lost without the first set of columns."""
        fitted, root = self.fitted, self.covariance.root
        contrasts = {each: self._contrasts(each) for each in dict.fromkeys(chain(*pairs))}
        df = np.array([len(contrasts[more]) - len(contrasts[less]) for more, less in pairs], int)
        statistic, explained = np.full((2, len(pairs)), np.nan)
        tested = {
            at: pair
            for at, pair in enumerate(pairs)
            if df[at] and fitted.has_inference and not fitted.unbounded[list(pair[0])].any()
        }
        losses = {(): 0.0} | self._losses({each: contrasts[each] for each in chain(*tested.values()) if each})
        for at, (more, less) in tested.items():
            explained[at] = max(losses[more] - losses[less], 0)
            if root is not None:
                statistic[at] = self._wald(more) - self._wald(less)
        with np.errstate(divide="ignore", invalid="ignore"):
            return df, explained / self.covariance.scale**2 if root is None else statistic, explained

    def _contrasts(self, dropped: Dropped) -> Array:
        """Combinations of these coefficients, one a row, that the other columns cannot make up for."""
        if not (dropped and self.fitted.null_space.size):
            return np.eye(len(dropped))
        reach = self._dependencies[list(dropped)]
        directions, sizes, _ = np.linalg.svd(reach, full_matrices=len(reach) > reach.shape[1])
        return np.asarray(directions[:, (sizes > 1e-7).sum() :].T * self._norms[list(dropped)])

    def _losses(self, sets: Mapping[Dropped, Array]) -> dict[Dropped, float]:
        """How much the deviance rises without each set of columns, given its contrasts."""
        fitted, solution = self.fitted, self.fitted.solution
        barred = [_basis(contrasts @ fitted.whitening[list(each)]) for each, contrasts in sets.items()]
        if fitted.family.estimates_dispersion:
            return {
                each: float(np.square(fitted.whitened_coefficients @ own).sum())
                for each, own in zip(sets, barred, strict=True)
            }
        deviances = np.full(len(sets), np.nan)
        if sets and not solution.separated:
            deviances = restricted_deviances(
                fitted.matrix, fitted.family.pointwise, solution, fitted.whitening, barred
            )
        return {
            each: (self._refitted_deviance(each) if np.isnan(deviance) else deviance) - solution.deviance
            for each, deviance in zip(sets, deviances, strict=True)
        }

    def _refitted_deviance(self, dropped: Dropped) -> float:
        matrix = self.fitted.matrix
        others = np.delete(np.arange(matrix.width), dropped)
        start = solve_columns(self._factor, others, matrix.rounding(column_norms(self._factor[:, :-1])))
        return newton_from(
            matrix, self.fitted.family.pointwise, replace(start, coefficients=np.zeros(matrix.width))
        ).deviance

    def _wald(self, dropped: Dropped) -> float:
        """For those of the columns that have a coefficient."""
        fitted = self.fitted
        tested = np.intersect1d(dropped, fitted.solution.kept).astype(int)
        if not len(tested):
            return 0.0
        return self.covariance.wald(fitted.whitened_coefficients, _basis(fitted.whitening[tested]))

    @cached_property
    def _factor(self) -> Array:
        factor = self.fitted.solution.factor
        return reduce_rows(self.fitted.matrix) if factor is None else factor

    @cached_property
    def _norms(self) -> Array:
        norms = column_norms(self._factor[:, :-1])
        return np.where(norms > 0, norms, 1)

    @cached_property
    def _dependencies(self) -> Array:
        """For columns of unit length, each with 1 as its largest entry."""
        scaled = self.fitted.null_space * self._norms[:, None]
        return np.asarray(scaled / np.abs(scaled).max(axis=0))


def _basis(rows: Array) -> Array:
    """Orthonormal columns that span what the rows do."""
    return np.asarray(np.linalg.qr(rows.T)[0])
