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
from .solved import Solved

Dropped = tuple[int, ...]  # columns


def type_two_tests(solved: Solved, covariance: Covariance) -> pd.DataFrame:
    """F tests; likelihood ratios without a dispersion; Wald tests for robust errors and other methods."""
    terms = solved.design.terms
    crossed = [term for term in terms if len(term.variables) > 1]
    outer = [
        tuple(at for other in crossed if term.variables < other.variables for at in other.span)
        for term in terms
    ]
    pairs = [((*containing, *term.span), containing) for term, containing in zip(terms, outer, strict=True)]
    with one_blas_thread():
        tests = _Tests(solved, covariance)
        df, statistic, sum_sq = tests.of(pairs)
    own_df = {}
    if covariance.satterthwaite is not None:
        own_df["df_error"] = np.array([tests.error_df(*pair) for pair in pairs])
    p_value = covariance.joint_p_value(statistic, df, own_df.get("df_error"))
    if solved.family.has_dispersion:
        statistic = statistic / np.maximum(df, 1)
    table = {"df": df, "statistic": statistic, "p_value": p_value, "sum_sq": sum_sq}
    return pd.DataFrame({"term": [str(term.term) for term in terms], **table, **own_df})


class _Tests:
    def __init__(self, solved: Solved, covariance: Covariance) -> None:
        self.solved, self.covariance = solved, covariance

    def of(self, pairs: Sequence[tuple[Dropped, Dropped]]) -> tuple[Array, Array, Array]:
        """Per pair: df, chi-square, and how much more deviance is lost without the first set of columns."""
        solved, root = self.solved, self.covariance.root
        contrasts = {each: self._contrasts(each) for each in dict.fromkeys(chain(*pairs))}
        df = np.array([len(contrasts[more]) - len(contrasts[less]) for more, less in pairs], int)
        statistic, explained = np.full((2, len(pairs)), np.nan)
        tested = {
            at: pair
            for at, pair in enumerate(pairs)
            if df[at] and solved.has_tests and not solved.unbounded[list(pair[0])].any()
        }
        sets = {each: contrasts[each] for each in chain(*tested.values()) if each}
        losses = {(): 0.0} | self._losses(sets) if solved.method.maximises_likelihood else None
        for at, (more, less) in tested.items():
            if losses is not None:
                explained[at] = max(losses[more] - losses[less], 0)
            if root is not None:
                statistic[at] = self._wald(more) - self._wald(less)
        with np.errstate(divide="ignore", invalid="ignore"):
            return df, explained / self.covariance.scale**2 if root is None else statistic, explained

    def error_df(self, more: Dropped, less: Dropped) -> float:
        kept, whitening = self.solved.solution.kept, self.solved.whitening
        own = whitening[np.intersect1d(np.setdiff1d(more, less), kept).astype(int)]
        if not len(own):
            return np.nan
        containing = _basis(whitening[np.intersect1d(less, kept).astype(int)])
        return self.covariance.joint_df(own - own @ containing @ containing.T)

    def _contrasts(self, dropped: Dropped) -> Array:
        """Combinations of these coefficients, one a row, that the other columns cannot make up for."""
        if not (dropped and self.solved.null_space.size):
            return np.eye(len(dropped))
        reach = self._dependencies[list(dropped)]
        directions, sizes, _ = np.linalg.svd(reach, full_matrices=len(reach) > reach.shape[1])
        return np.asarray(directions[:, (sizes > 1e-7).sum() :].T * self._norms[list(dropped)])

    def _losses(self, sets: Mapping[Dropped, Array]) -> dict[Dropped, float]:
        """How much the deviance rises without each set of columns, given its contrasts."""
        solved, solution = self.solved, self.solved.solution
        barred = [_basis(contrasts @ solved.whitening[list(each)]) for each, contrasts in sets.items()]
        if solved.family.is_quadratic:
            return {
                each: float(np.square(solved.whitened_coefficients @ own).sum())
                for each, own in zip(sets, barred, strict=True)
            }
        deviances = np.full(len(sets), np.nan)
        if sets and not solution.separated:
            deviances = restricted_deviances(
                solved.matrix, solved.family.pointwise, solution, solved.whitening, barred
            )
        return {
            each: (self._refitted_deviance(each) if np.isnan(deviance) else deviance) - solution.deviance
            for each, deviance in zip(sets, deviances, strict=True)
        }

    def _refitted_deviance(self, dropped: Dropped) -> float:
        matrix = self.solved.matrix
        others = np.delete(np.arange(matrix.width), dropped)
        start = solve_columns(self._factor, others, matrix.rounding(column_norms(self._factor[:, :-1])))
        return newton_from(
            matrix, self.solved.family.pointwise, replace(start, coefficients=np.zeros(matrix.width))
        ).deviance

    def _wald(self, dropped: Dropped) -> float:
        """For those of the columns that have a coefficient."""
        solved = self.solved
        tested = np.intersect1d(dropped, solved.solution.kept).astype(int)
        if not len(tested):
            return 0.0
        return self.covariance.wald(solved.whitened_coefficients, _basis(solved.whitening[tested]))

    @cached_property
    def _factor(self) -> Array:
        factor = self.solved.solution.factor
        return reduce_rows(self.solved.matrix) if factor is None else factor

    @cached_property
    def _norms(self) -> Array:
        norms = column_norms(self._factor[:, :-1])
        return np.where(norms > 0, norms, 1)

    @cached_property
    def _dependencies(self) -> Array:
        """For columns of unit length, each with 1 as its largest entry."""
        scaled = self.solved.null_space * self._norms[:, None]
        return np.asarray(scaled / np.abs(scaled).max(axis=0))


def _basis(rows: Array) -> Array:
    """Orthonormal columns that span what the rows do."""
    return np.asarray(np.linalg.qr(rows.T)[0])
