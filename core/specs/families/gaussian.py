"""Numbers with normal errors: least squares, of the response or of its logarithm."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from ...arrays import Array
from ..terms import Variable
from .family import Estimator, Exports, Family, Loss, Totals, Words


class Gaussian(Family):
    words = Words(
        model="linear model",
        modelled="{response}",
        estimate="Estimate",
        estimate_column="predicted {response}",
        r_squared="R²",
        unpenalised="Least squares",
        objective="half the squared error",
        change="{move} goes with {response} being {difference}{interval}",
        interaction="with {second}, the difference in {response} for {first} is {difference}{interval}",
        prediction="the predicted {response} is {value}{interval}",
        accuracy="Predictions of {response} typically miss by {miss}, against {plain_miss} for simply using "
        "the mean.",
    )
    exports = Exports(
        r=(
            "fit <- lm({formula}, data{options})",
            'figures <- c("R-squared" = {r_squared}, sigma = sigma(fit), AIC = AIC(fit))',
        ),
        r_explicit_options=", tol = 1e-12",
        glmnet="gaussian",
        python=(
            "fit = {model}.fit({errors})",
            "aic = fit.aic + 2  # as in R, sigma counts as a parameter",
            'figures = {{"R-squared": fit.rsquared, "sigma": np.sqrt(fit.scale), "AIC": aic}}',
        ),
        python_model="smf.ols({formula}, data)",
        python_weighted_model="smf.wls({formula}, data, weights={weights})",
        python_imports=(),
        workbook="{}",
    )
    loss = Loss("RMSE", "squared error", 1.0, rooted=True)

    is_quadratic = has_dispersion = True
    multiplies = False

    residual_checks = ("counts", "curvature", "variance", "normality", "order", "groups", "influence")
    curvature_limits = (0.01, 0.05)
    refit_limits = (20_000, 3e7)
    ridge_alpha = 0.05

    def mean(self, linear: Array) -> Array:
        return linear

    def link(self, mean: Array) -> Array:
        return mean

    def pointwise(self, y: Array, linear: Array) -> tuple[Array, Array, Array]:
        residual = y - linear
        return residual, np.ones_like(residual), residual**2

    def log_likelihood(self, deviance: float, y: Array, weights: Array | None) -> float:
        log_weights = 0 if weights is None else np.log(weights).sum()
        return float(log_weights - len(y) * (np.log(2 * np.pi * deviance / len(y)) + 1)) / 2

    def surprise(self, y: Array, left_out: Array, studentized: Array, df_residual: float) -> Array:
        return np.asarray(2 * special.stdtr(df_residual - 1, -np.abs(studentized)))

    def left_out_errors(self, y: Array, residuals: Array, shares: Array) -> dict[str, Array]:
        return {"RMSE": np.sqrt(residuals**2 @ shares), "MAE": np.abs(residuals) @ shares}

    def estimator(self, alpha: float, l1_ratio: float, weight: float) -> Estimator:
        if not alpha:
            return Estimator("LinearRegression", {})
        if l1_ratio == 0:  # Ridge sums the loss over the rows, where Fitline takes its mean
            return Estimator("Ridge", {"alpha": alpha * weight})
        if l1_ratio == 1:
            return Estimator("Lasso", {"alpha": alpha})
        return Estimator("ElasticNet", {"alpha": alpha, "l1_ratio": l1_ratio})

    def logged(self) -> Family:
        return _LOGGED

    def extent(self, response: Variable, values: Array) -> float:
        extent = float(values.max() - values.min())
        return extent if extent > 2 * np.spacing(abs(values[0])) else super().extent(response, values)

    def losses(self, own: Array, linear: Array) -> Array:
        return np.asarray(np.square(own - self.in_own_units(linear)))

    def baseline_losses(self, own: Array, means: Array) -> Array:
        return np.asarray(np.square(own - means))

    def adjusted_r_squared(self, totals: Totals) -> float:
        return 1 - _variance(totals) / (totals.null_deviance / (totals.df_residual + totals.df_model))

    def figures(self, totals: Totals) -> dict[str, float]:
        return {
            "rss": totals.deviance,
            "tss": totals.null_deviance,
            "rmse": np.sqrt(totals.deviance / totals.weight),
            "sigma": np.sqrt(_variance(totals)),
        }


class LoggedGaussian(Gaussian):
    """Fitted on the log scale. Transformed back, a prediction is a median and an effect is a ratio."""

    words = replace(
        Gaussian.words,
        modelled="log({response})",
        estimate="Estimate (a median)",
        estimate_column="predicted median {response}",
        prediction="the predicted median of {response} is {value}{interval}",
        comparison_note="R², AIC, BIC and the errors are in the response's own units, from predictions "
        "transformed back. The coefficients stay on the log scale.",
    )
    exports = replace(Gaussian.exports, workbook="EXP({})")
    multiplies = True

    def logged(self) -> Family:
        return Family.logged(self)

    def in_own_units(self, linear: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(linear))

    def moved(self, observed: Array, linear: Array, estimate: Array) -> Array:
        return np.asarray(estimate * np.exp(observed - linear))

    def deviance_in_own_units(
        self, deviance: float, own: Array, linear: Callable[[], Array], weights: Array | None
    ) -> float:
        return float(np.sum(self.losses(own, linear()) * (1 if weights is None else weights)))

    def log_jacobian(self, y: Array) -> float:
        return -float(y.sum())  # y's density is log(y)'s divided by y


_LOGGED = LoggedGaussian()


def _variance(totals: Totals) -> float:
    return totals.deviance / totals.df_residual if totals.df_residual > 0 else np.nan
