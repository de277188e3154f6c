"""Type II tests, as R's car::Anova: each term after all others that do not contain it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain

import numpy as np
import pandas as pd

from ..arrays import Array
from ..progress import step, tracked
from ..solvers.absorbed import Root
from ..solvers.blocks import one_blas_thread, stored
from ..solvers.least_squares import Solution, solve_columns, whole_root
from ..solvers.newton import evaluate, newton_from
from ..solvers.restricted import restricted_deviances
from .covariance import Covariance
from .directions import basis_of, directions_of
from .solved import Solved

Dropped = tuple[int, ...]  # columns
_MOST_CONTRASTS = 100  # to drop more columns, it is quicker to fit the others


def type_two_tests(solved: Solved, covariance: Covariance) -> pd.DataFrame:
    """F tests; likelihood ratios without a dispersion; Wald tests for robust errors and other methods."""
    terms = solved.design.terms
    crossed = [term for term in terms if len(term.variables) > 1]
    outer = [
        tuple(at for other in crossed if term.variables < other.variables for at in other.span)
        for term in terms
    ]
    pairs = [((*containing, *term.span), containing) for term, containing in zip(terms, outer, strict=True)]
    with one_blas_thread(), step("Testing the terms"):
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
        self._without = cache(self._least_squares_without)

    def of(self, pairs: Sequence[tuple[Dropped, Dropped]]) -> tuple[Array, Array, Array]:
        """Per pair: df, chi-square, and how much more deviance is lost without the first set of columns."""
        solved, root = self.solved, self.covariance.root
        drops = dict.fromkeys(chain(*pairs))
        contrasts = {each: self._contrasts(each) for each in drops if len(each) <= _MOST_CONTRASTS}
        lost = {each: len(contrasts[each]) if each in contrasts else self._lost_df(each) for each in drops}
        df = np.array([lost[more] - lost[less] for more, less in pairs], int)
        statistic, explained = np.full((2, len(pairs)), np.nan)
        tested = {
            at: pair
            for at, pair in enumerate(pairs)
            if df[at] and solved.has_tests and not solved.unbounded[list(pair[0])].any()
        }
        sets = {each: contrasts.get(each) for each in chain(*tested.values()) if each}
        with step(stop=1 if root is None else 0.5):
            losses = {(): 0.0} | self._losses(sets) if solved.method.maximises_likelihood else None
        with step(start=1 if root is None else 0.5):
            walds = {(): 0.0} | ({} if root is None else self._walds(list(sets)))
        for at, (more, less) in tested.items():
            if losses is not None:
                explained[at] = max(losses[more] - losses[less], 0)
            if root is not None:
                statistic[at] = walds[more] - walds[less]
        with np.errstate(divide="ignore", invalid="ignore"):
            return df, explained / self.covariance.scale**2 if root is None else statistic, explained

    def error_df(self, more: Dropped, less: Dropped) -> float:
        satterthwaite = self.covariance.satterthwaite
        own, containing = (
            self.solved.whitening[self._kept(each)].toarray()
            for each in (np.setdiff1d(more, less), np.array(less))
        )
        if satterthwaite is None or not len(own):
            return np.nan
        basis = basis_of(containing.T)
        return satterthwaite.joint_df(own - own @ basis @ basis.T)

    def _kept(self, columns: Dropped | Array) -> Array:
        columns = np.asarray(columns, np.intp)
        return columns[self._is_kept[columns]]

    @cached_property
    def _is_kept(self) -> Array:
        return np.isin(np.arange(self.solved.design.width), self.solved.solution.kept)

    def _lost_df(self, dropped: Dropped) -> int:
        solution = self.solved.solution
        return (
            len(solution.kept) - len(self._without(dropped).kept) if len(solution.redundant) else len(dropped)
        )

    def _contrasts(self, dropped: Dropped) -> Array:
        """Combinations of these coefficients, one a row, that the other columns cannot make up for."""
        if not (dropped and self.solved.null_space.size):
            return np.eye(len(dropped))
        reach = self._dependencies[list(dropped)]
        directions, sizes, _ = np.linalg.svd(reach, full_matrices=len(reach) > reach.shape[1])
        return np.asarray(directions[:, (sizes > 1e-7).sum() :].T * self._norms[list(dropped)])

    def _losses(self, sets: Mapping[Dropped, Array | None]) -> dict[Dropped, float]:
        """How much the deviance rises without each set of columns, given the contrasts of the small ones."""
        solved, solution = self.solved, self.solved.solution
        barred = {
            each: basis_of((contrasts @ solved.whitening[np.array(each)]).T)
            for each, contrasts in sets.items()
            if contrasts is not None
        }
        losses: dict[Dropped, float] = {}
        if solved.family.is_quadratic:
            losses = {
                each: float(np.square(solved.whitened_coefficients @ own).sum())
                for each, own in barred.items()
            }
        elif barred and not solution.separated:
            deviances = restricted_deviances(
                solved.matrix, solved.family.pointwise, solution, solved.whitening, list(barred.values())
            )
            rises = zip(barred, deviances - solution.deviance, strict=True)
            losses = {each: rise for each, rise in rises if not np.isnan(rise)}
        left = [each for each in sets if each not in losses]
        return losses | {each: self._refitted_deviance(each) - solution.deviance for each in tracked(left)}

    def _refitted_deviance(self, dropped: Dropped) -> float:
        matrix, family, plain = self.solved.matrix, self.solved.family, self._without(dropped)
        if family.is_quadratic:
            return plain.deviance
        blocks, start = stored(matrix), np.zeros(matrix.width)
        if self.solved.is_separated:  # the infinite estimates take dozens of steps to reach again
            near = start.copy()
            near[plain.kept] = self.solved.internal[plain.kept]
            start = min(start, near, key=lambda at: evaluate(blocks, family.pointwise, at, at).deviance)
        return newton_from(blocks, family.pointwise, replace(plain, coefficients=start)).deviance

    def _least_squares_without(self, dropped: Dropped) -> Solution:
        matrix = self.solved.matrix
        others = np.delete(np.arange(matrix.width), dropped)
        plain = solve_columns(self._whole, others, matrix.rounding(self._whole.norms[:-1]))
        return replace(plain, root=None)  # it is kept, and a root can be large

    def _walds(self, sets: list[Dropped]) -> dict[Dropped, float]:
        """For those of each set's columns that have a coefficient. Single ones share one product."""
        solved, tested = self.solved, {each: self._kept(each) for each in sets}
        singles = {each: columns[0] for each, columns in tested.items() if len(columns) == 1}
        columns = np.array(list(singles.values()), np.intp)
        ratios = solved.internal[columns] / self.covariance.standard_errors(solved.whitening[columns])
        walds = dict.fromkeys(sets, 0.0) | dict(zip(singles, np.square(ratios).tolist(), strict=True))
        for each in tracked([each for each in sets if len(tested[each]) > 1]):
            walds[each] = self.covariance.wald(
                solved.whitened_coefficients, directions_of(solved, tested[each])
            )
        return walds

    @cached_property
    def _whole(self) -> Root:
        whole = self.solved.solution.whole
        return whole_root(self.solved.matrix) if whole is None else whole

    @cached_property
    def _norms(self) -> Array:
        norms = self._whole.norms[:-1]
        return np.where(norms > 0, norms, 1)

    @cached_property
    def _dependencies(self) -> Array:
        """For columns of unit length, each with 1 as its largest entry."""
        scaled = self.solved.null_space * self._norms[:, None]
        return np.asarray(scaled / np.abs(scaled).max(axis=0))
