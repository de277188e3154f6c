"""What a model with a random intercept answers differently from least squares.

The coefficients, R² and RMSE are those of the common fit, which holds for a typical group. A row's fitted
value, and a prediction for a known group, add that group's own effect.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..design.matrix import DesignMatrix
from ..design.rows import Rows
from ..messages import FitlineError, quoted
from ..solvers.blocks import Block, map_blocks
from ..solvers.least_squares import Solution
from ..solvers.random_intercept import GroupSolution, random_intercept
from ..specs.families.family import Totals
from .covariance import Covariance
from .row_notes import RowNote
from .solved import Solved
from .summary import Summary

_NEW_GROUP = "{group} is missing or new, so the estimate is for a typical group."


def group_solution(solved: Solved) -> GroupSolution:
    if not isinstance(solved.solution, GroupSolution):
        raise FitlineError("The model has no groups. Fit it with a random intercept: add group=column.")
    return solved.solution


def _stored_codes(matrix: DesignMatrix) -> Array:
    name = matrix.design.spec.group
    assert name is not None
    return matrix.rows.take(matrix.rows.columns.categories(name)[0])


def places(solved: Solved) -> Array:
    """Each used row's place among the groups."""
    return group_solution(solved).places(_stored_codes(solved.matrix))


def _labels(solved: Solved) -> list[str]:
    levels = solved.matrix.rows.columns.categories(str(solved.spec.group))[1]
    return [levels[code] for code in group_solution(solved).groups.tolist()]


def solution(matrix: DesignMatrix) -> Solution:
    return random_intercept(matrix, _stored_codes(matrix), quoted(matrix.design.spec.group))


def covariance(solved: Solved) -> Covariance:
    """Its single df, for a caller that names no combination, is the least of any coefficient's."""
    rule, rank = group_solution(solved).satterthwaite, len(solved.solution.kept)
    least = float(np.nanmin(rule.df(solved.user_coordinates.toarray())))
    return Covariance(math.sqrt(solved.dispersion), np.eye(rank), least, satterthwaite=rule)


def summary(solved: Solved, plain: Summary) -> Summary:
    """REML cannot rank models with different predictors, so the likelihood, AIC and BIC are ML's."""
    fit, weights, n = group_solution(solved), solved.matrix.weights(), solved.matrix.n
    missed = solved.matrix.observed() - solved.linear
    rss = float(missed @ (missed if weights is None else missed * weights))
    weight, logs = (n, 0.0) if weights is None else (float(weights.sum()), float(np.log(weights).sum()))
    # REML depends on the columns' units, and lmer's are the user's.
    recoding = float(
        np.linalg.slogdet(solved.for_user(np.eye(solved.design.width))[np.ix_(fit.kept, fit.kept)])[1]
    )
    deviance, parameters = fit.unrestricted_criterion() - logs, fit.df + 2
    totals = Totals(n, weight, plain.df_residual, plain.df_model, rss, plain.tss)
    return replace(
        plain,
        deviance=rss,
        rss=rss,
        rmse=math.sqrt(rss / weight),
        r_squared=1 - rss / plain.tss,
        adj_r_squared=solved.family.adjusted_r_squared(totals),
        sigma=math.sqrt(solved.dispersion),
        log_likelihood=-deviance / 2,
        aic=deviance + 2 * parameters,
        bic=deviance + math.log(n) * parameters,
        groups=len(fit.groups),
        group_sd=math.sqrt(fit.ratio * solved.dispersion),
        icc=fit.ratio / (1 + fit.ratio),
        reml=fit.criterion - logs - 2 * recoding,
    )


def steadied(solved: Solved) -> Array:
    """The response less its group's effect. Least squares on it gives the same coefficients."""
    return np.asarray(solved.matrix.observed() - group_solution(solved).effects[places(solved)])


def _coordinates(solved: Solved, block: Block, at: Array) -> Array:
    """Of the part of each row's fit that the coefficients decide. A place of -1 is a new group."""
    fit = group_solution(solved)
    kept = np.where(at >= 0, fit.reliability[at], 0)
    groups, own = np.unique(at, return_inverse=True)
    means = (fit.means[groups] @ solved.whitening)[own]
    return np.asarray(block.coordinates(solved.whitening).toarray() - kept[:, None] * means)


def rows(solved: Solved) -> pd.DataFrame:
    """Leverage is lme4's. Cook's distance is on the coefficients alone. Both hold the variances still."""
    fit, at, observed = group_solution(solved), places(solved), solved.matrix.observed()

    def work(block: Block) -> Array:
        return np.asarray(np.square(_coordinates(solved, block, at[block.where])).sum(axis=1))

    weights = 1.0 if (given := solved.matrix.weights()) is None else given
    on_coefficients = weights * np.concatenate(map_blocks(solved.matrix, work))
    leverage = on_coefficients + weights * fit.uncertainties[at]
    free = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)
    fitted = solved.linear + fit.effects[at]
    residual = observed - fitted
    squares = weights * residual**2 / free
    without = np.maximum(fit.deviance - squares, 0) / max(solved.df_residual - 1, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        table = {
            "fitted": fitted,
            "residual": residual,
            "leverage": leverage,
            "studentized": np.copysign(np.sqrt(squares / without), residual),
            "cooks_distance": squares * on_coefficients / (free * solved.dispersion * fit.df),
            "observed": observed,
            "loo_residual": residual / free,
        }
    return pd.DataFrame(table, index=solved.matrix.rows.index)


def group_table(solved: Solved) -> pd.DataFrame:
    """Per `group`: its `rows`, their mean `gap` from the common fit, and the shrunken `effect` (ranef)."""
    fit = group_solution(solved)
    return pd.DataFrame(
        {
            "group": _labels(solved),
            "rows": np.bincount(places(solved)),
            "gap": fit.gaps,
            "effect": fit.effects,
            "std_error": np.sqrt(solved.dispersion * fit.uncertainties),
        }
    )


def held_out_effects(matrix: DesignMatrix, fit: Solution, positions: Array) -> Array | float:
    """What a fit to other rows knows of these rows' groups."""
    if not isinstance(fit, GroupSolution):
        return 0.0
    at = fit.places(_stored_codes(matrix)[positions])
    return np.where(at >= 0, fit.effects[at], 0)


def predict_within_groups(
    solved: Solved, covariance: Covariance, new: Rows, table: Array, level: float, weights: Array | None
) -> RowNote:
    """Rewrites the table's estimates and intervals. Returns the note for rows of no fitted group."""
    fit, name, columns = group_solution(solved), str(solved.spec.group), new.columns
    known, is_given = np.full(table.shape[1], -1), name in columns.frame.columns
    if is_given:
        codes, levels = columns.categories(name)
        known = np.append(pd.Index(_labels(solved)).get_indexer(pd.Index(levels)), -1)[codes]
    positions = np.arange(new.n) if new.positions is None else new.positions

    def work(block: Block) -> None:
        own = positions[block.where]
        at = known[own]
        coordinates = _coordinates(solved, block, at)
        linear = block.times(solved.internal) + solved.design.response_centre
        linear += np.where(at >= 0, fit.effects[at], 0)
        # Each variance, over the residual's, beside how fast it grows with the ratio.
        common = np.array([np.square(coordinates).sum(axis=1), fit.satterthwaite.growths(coordinates)])
        of_known = np.array([fit.uncertainties[at], np.square(1 - fit.reliability[at])])
        mean = common + np.where(at >= 0, of_known, 0)
        row = common + np.where(at >= 0, of_known, np.array([[fit.ratio], [1]]))
        row[0] += 1 if weights is None else 1 / weights[own]
        ends = [linear]
        for variance, growth in (mean, row):
            df = fit.satterthwaite.df_at(growth / np.maximum(variance, np.finfo(np.float64).tiny))
            margin = covariance.critical_values(level, df) * covariance.scale * np.sqrt(variance)
            ends += [linear - margin, linear + margin]
        table[:, own] = np.where(np.isnan(table[0, own]), np.nan, solved.family.in_own_units(np.array(ends)))

    if new.n:
        map_blocks(DesignMatrix(solved.design, new, with_response=False), work)
    is_typical = (known < 0) & is_given & ~np.isnan(table[0])
    return RowNote(np.flatnonzero(is_typical), [_NEW_GROUP.format(group=quoted(name))])
