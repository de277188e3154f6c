"""Type II tests, as R's car::Anova: each term after all others that do not contain it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from .covariance import Covariance
from .fitted import Fitted, row_norms
from .solvers.blocks import Array, one_blas_thread
from .solvers.least_squares import Solution, reduce_rows, solve_factor
from .solvers.newton import climb
from .solvers.triangular import column_norms, solve, triangulate


def type_two_tests(fitted: Fitted, covariance: Covariance) -> pd.DataFrame:
    """F tests; likelihood ratios for a binomial model; Wald tests where errors are robust."""
    tests = _Tests(fitted, covariance)
    terms = fitted.design.terms
    containing = [
        [at for other in terms if term.variables < other.variables for at in other.span] for term in terms
    ]
    with one_blas_thread():
        results = [tests.of(term.span, outer) for term, outer in zip(terms, containing, strict=True)]
    df, statistic, sum_sq = np.array(results).reshape(-1, 3).T
    if fitted.family.estimates_dispersion:
        statistic = statistic / np.maximum(df, 1)
        p_value = special.fdtrc(df, covariance.df, statistic)
    else:
        p_value = special.chdtrc(df, statistic)
    table = {"df": df.astype(int), "statistic": statistic, "p_value": p_value, "sum_sq": sum_sq}
    return pd.DataFrame({"term": [str(term.term) for term in terms], **table})


class _Tests:
    def __init__(self, fitted: Fitted, covariance: Covariance) -> None:
        self.fitted, self.covariance = fitted, covariance
        self.full_rank = len(fitted.solution.kept) == fitted.design.width
        self.factor = fitted.solution.factor
        if self.factor is None and not self.full_rank:
            self.factor = reduce_rows(fitted.matrix)

    def of(self, own: range, containing: Sequence[int]) -> tuple[int, float, float]:
        """Degrees of freedom, the chi-square statistic, and the deviance that the term explains."""
        fitted, both = self.fitted, [*containing, *own]
        df = len(own) if self.full_rank else int(self._refit(containing).df - self._refit(both).df)
        if not df or not fitted.has_inference or fitted.unbounded[both].any():
            return df, np.nan, np.nan
        if fitted.family.estimates_dispersion and self.full_rank:
            explained = self._wald(both, None) - self._wald(containing, None)
        elif fitted.family.estimates_dispersion:
            explained = self._refit(both).deviance - self._refit(containing).deviance
        else:
            explained = self._deviance(both) - self._deviance(containing)
        explained, root = max(explained, 0), self.covariance.root
        statistic = explained if root is None else self._wald(both, root) - self._wald(containing, root)
        with np.errstate(divide="ignore", invalid="ignore"):
            return df, float(np.float64(statistic) / self.covariance.scale**2), explained

    def _refit(self, without: Sequence[int]) -> Solution:
        """Least squares without some columns, from the factor alone."""
        assert self.factor is not None
        rounding = self.fitted.matrix.rounding(column_norms(self.factor[:, :-1]))
        return solve_factor(
            triangulate(np.delete(self.factor, without, axis=1)), np.delete(rounding, without)
        )

    def _deviance(self, without: Sequence[int]) -> float:
        fitted = self.fitted
        if not len(without):
            return fitted.solution.deviance
        others = np.delete(np.arange(fitted.design.width), without)
        kept = others if self.full_rank else others[self._refit(without).kept]
        start = np.zeros(fitted.design.width)
        if fitted.solution.r is not None and self.full_rank and not fitted.solution.separated:
            # The best point under the full fit's curvature saves most of the passes.
            r = triangulate(
                np.column_stack([fitted.solution.r[:, kept], fitted.solution.r @ fitted.internal])
            )
            start[kept] = solve(r[:-1, :-1], r[:-1, -1])
        begin = replace(fitted.solution, coefficients=start, kept=kept, separated=False)
        return climb(fitted.matrix, fitted.family.pointwise, begin).deviance

    def _wald(self, columns: Sequence[int], root: Array | None) -> float:
        fitted = self.fitted
        tested = np.intersect1d(columns, fitted.solution.kept).astype(int)
        if not len(tested):
            return 0.0
        assert fitted.solution.r is not None
        directions = np.linalg.qr(fitted.whitening[tested].T)[0]
        effects = directions.T @ (fitted.solution.r @ fitted.internal[fitted.solution.kept])
        if root is None:
            return float(effects @ effects)
        _, spreads, axes = np.linalg.svd(root @ directions, full_matrices=False)
        undefined = np.isnan(self.covariance.standard_errors(directions.T)).any()
        # Fewer clusters than tested columns leave the covariance singular.
        if undefined or spreads[-1] <= 1e-7 * spreads[0]:
            return np.nan
        return float(row_norms((axes @ effects / spreads)[None])[0] ** 2)
