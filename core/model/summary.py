"""The per-model figures, as R defines them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..solvers.least_squares import share_outside
from .covariance import Covariance, wald_beyond
from .solved import Fitted


@dataclass(frozen=True)
class Summary:
    """A figure that does not apply to the model is NaN."""

    n: int
    n_offered: int
    df_model: float
    df_residual: float
    centred: bool  # False: R² is measured against zero, and cannot be ranked with a centred one
    deviance: float
    null_deviance: float
    r_squared: float  # McFadden's for a binomial model
    adj_r_squared: float
    rmse: float
    log_likelihood: float
    aic: float
    bic: float
    p_value: float  # of all terms together: F or the likelihood ratio; Wald where errors are robust
    rss: float = math.nan
    tss: float = math.nan
    sigma: float = math.nan
    f_statistic: float = math.nan
    log_loss: float = math.nan
    cox_snell: float = math.nan
    nagelkerke: float = math.nan


def summarise(fitted: Fitted, covariance: Covariance) -> Summary:
    matrix, gaussian = fitted.matrix, fitted.family.estimates_dispersion
    n, df, df_residual = matrix.n, fitted.solution.df, fitted.df_residual
    observed, weights = matrix.observed() - fitted.design.response_centre, matrix.weights()
    total_weight = n if weights is None else float(weights.sum())
    centred = fitted.spec.intercept or _holds_a_constant(fitted)
    mean = np.average(observed, weights=weights)
    null_linear = (mean if gaussian else special.logit(mean)) if centred else 0.0
    null_pointwise = fitted.family.pointwise(observed, np.broadcast_to(null_linear, n))[2]
    null = np.float64(np.average(null_pointwise, weights=weights) * total_weight)
    exact = gaussian and df_residual <= 0 and fitted.has_inference
    deviance = np.float64(0 if exact else fitted.solution.deviance)
    df_model = df - centred
    testable = fitted.has_inference and df_model > 0 and not fitted.solution.separated
    explained = max(null - deviance, 0)

    with np.errstate(divide="ignore", invalid="ignore"):
        if not testable:
            chi_square = np.nan
        elif covariance.root is None:
            chi_square = explained / fitted.dispersion
        else:
            chi_square = _overall_wald(fitted, covariance, centred)
        if gaussian:
            log_weights = 0 if weights is None else np.log(weights).sum()
            log_likelihood = (log_weights - n * (np.log(2 * np.pi * deviance / n) + 1)) / 2
            own = {
                "rss": deviance,
                "tss": null,
                "rmse": np.sqrt(deviance / total_weight),
                "sigma": np.sqrt(fitted.dispersion),
                "f_statistic": np.divide(chi_square, df_model),
                "adj_r_squared": 1 - fitted.dispersion / (null / (n - centred)),
            }
        else:
            log_likelihood = -deviance / 2
            cox_snell = -np.expm1(-explained / total_weight)  # by logs: the likelihoods underflow
            missed = observed - fitted.family.mean(fitted.linear)
            own = {
                "rmse": np.sqrt(np.average(missed**2, weights=weights)),
                "log_loss": deviance / 2 / total_weight,
                "cox_snell": cox_snell,
                "nagelkerke": cox_snell / -np.expm1(-null / total_weight),
                "adj_r_squared": 1 - (deviance + 2 * df_model) / null,
            }
    parameters = df + gaussian
    own |= {
        "p_value": covariance.joint_p_value(chi_square, df_model),
        "deviance": deviance,
        "null_deviance": null,
        "r_squared": explained / null if fitted.has_inference else 1 - deviance / null,
        "log_likelihood": log_likelihood,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": math.log(n) * parameters - 2 * log_likelihood,
    }
    figures = {name: float(value) for name, value in own.items()}
    return Summary(n, len(matrix.rows.columns.frame), df_model, df_residual, centred, **figures)


def _overall_wald(fitted: Fitted, covariance: Covariance, centred: bool) -> float:
    fit = fitted.whitened_coefficients
    if centred and not fitted.spec.intercept:
        return wald_beyond(fitted, covariance, lambda block: np.ones((len(block.response), 1)), fit)
    # The factor is triangular, so an intercept takes the first coordinate alone.
    return covariance.wald(fit, np.eye(len(fit))[:, int(centred) :])


def _holds_a_constant(fitted: Fitted) -> bool:
    """Whether some combination of the columns, such as a full set of dummies, is 1 in every row."""
    if not fitted.has_inference:
        return any(term.factors and not term.bases for term in fitted.design.terms)
    return share_outside(fitted.matrix, fitted.solution, np.ones(fitted.matrix.n)) < 1e-24
