"""The per-model figures, as R defines them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..solvers.least_squares import share_outside
from ..specs.families.family import Totals
from .covariance import Covariance
from .directions import Directions, basis_of, directions_beyond
from .solved import Solved


@dataclass(frozen=True)
class Summary:
    """A figure that does not apply to the model is NaN."""

    n: float  # of cases, which are rows unless there are frequency weights
    n_offered: int  # rows
    df_model: float
    df_residual: float
    centred: bool  # False: R² is measured against zero, and cannot be ranked with a centred one
    deviance: float
    null_deviance: float
    r_squared: float  # McFadden's where the family has no dispersion
    adj_r_squared: float
    rmse: float
    log_likelihood: float
    aic: float
    bic: float
    p_value: float  # of all terms together: F or the likelihood ratio; Wald where errors are robust
    rss: float = math.nan
    tss: float = math.nan
    sigma: float = math.nan
    chi_square: float = math.nan  # of all terms together
    f_statistic: float = math.nan
    log_loss: float = math.nan
    cox_snell: float = math.nan
    nagelkerke: float = math.nan
    df_error: float = math.nan  # of the F test of all terms
    theta: float = math.nan  # of a negative binomial model; infinite without overdispersion
    groups: float = math.nan
    group_sd: float = math.nan
    icc: float = math.nan  # the groups' share of the unexplained variance
    reml: float = math.nan  # -2 × the restricted log-likelihood, which ranks no models


def summarise(solved: Solved, covariance: Covariance) -> Summary:
    matrix, family = solved.matrix, solved.family
    n, df, df_residual = matrix.cases, solved.solution.df, solved.df_residual
    observed, weights = matrix.observed() - solved.design.response_centre, matrix.weights()
    total_weight = n if weights is None else float(weights.sum())
    centred = solved.spec.intercept or _holds_a_constant(solved)
    null_pointwise = family.pointwise(observed, solved.linear_without_predictors(with_intercept=centred))[2]
    null = np.float64(np.average(null_pointwise, weights=weights) * total_weight)
    exact = family.is_quadratic and df_residual <= 0 and solved.has_tests
    deviance = np.float64(0 if exact else solved.solution.deviance)
    if abs(deviance - null) < 1e-14 * null:  # no predictor plays a part, so the gap is rounding
        deviance = null
    df_model = max(df - centred, 0)
    testable = solved.has_tests and df_model > 0 and not solved.solution.separated
    explained, df_error = max(null - deviance, 0), covariance.df

    with np.errstate(divide="ignore", invalid="ignore"):
        if not testable:
            chi_square = np.nan
        elif covariance.root is None:
            chi_square = explained / solved.dispersion
        else:
            tested = _beyond_a_constant(solved, centred)
            chi_square = covariance.wald(solved.whitened_coefficients, tested)
            df_error = covariance.joint_df(tested)
        totals = Totals(n, total_weight, df_residual, df_model, deviance, null)
        log_likelihood = _log_likelihood(solved, deviance, observed)
        own: dict[str, Any] = family.figures(totals) | {"adj_r_squared": family.adjusted_r_squared(totals)}
        if family.has_dispersion:
            own["f_statistic"] = np.divide(chi_square, df_model)
        if "rmse" not in own:
            own["rmse"] = np.sqrt(np.average((observed - family.mean(solved.linear)) ** 2, weights=weights))
    parameters = df + family.has_dispersion + family.shape_parameters
    own |= {
        "p_value": covariance.joint_p_value(chi_square, df_model, df_error),
        "chi_square": chi_square,
        "df_error": df_error,
        "deviance": deviance,
        "null_deviance": null,
        "r_squared": explained / null if solved.has_tests else 1 - deviance / null,
        "log_likelihood": log_likelihood,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": math.log(n) * parameters - 2 * log_likelihood,
    }
    figures = {name: float(value) for name, value in own.items()}
    return Summary(n, len(matrix.rows.columns.frame), df_model, df_residual, centred, **figures)


def _log_likelihood(solved: Solved, deviance: float, observed: Array) -> float:
    matrix, family = solved.matrix, solved.family
    frequencies, precisions = matrix.frequencies(), matrix.precisions()
    if frequencies is None or not family.has_dispersion:  # then a weight of 2 is already two such rows
        return family.log_likelihood(deviance, observed, matrix.weights())
    # That of one case with the mean deviance and the mean log weight, once for each case.
    weight = None if precisions is None else np.exp([np.average(np.log(precisions), weights=frequencies)])
    return matrix.cases * family.log_likelihood(deviance / matrix.cases, observed[:1], weight)


def _beyond_a_constant(solved: Solved, centred: bool) -> Directions:
    """What the test of all terms is about."""
    if centred and not solved.spec.intercept:
        return directions_beyond(solved, lambda block: np.ones((len(block.response), 1)))
    return Directions(basis_of(solved.root.columns(np.arange(int(centred)))), are_all_others=True)


def _holds_a_constant(solved: Solved) -> bool:
    """Whether some combination of the columns, such as a full set of dummies, is 1 in every row."""
    if not solved.has_tests:
        return any(term.holds_constant for term in solved.design.terms)
    return share_outside(solved.matrix, solved.solution, np.ones(solved.matrix.n)) < 1e-24
