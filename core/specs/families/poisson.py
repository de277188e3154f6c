"""Counts: Poisson regression."""

import math

import numpy as np
from scipy import special

from ...arrays import Array
from ...messages import FitlineError, counted, quoted
from ...solvers.blocks import Matrix
from ...solvers.counts import poisson, poisson_pointwise, saturated_log_likelihoods
from ...solvers.least_squares import Solution
from ..terms import Variable
from .family import Estimator, Exports, Family, Loss, Totals, Words


class Poisson(Family):
    words = Words(
        model="Poisson model",
        modelled="log(expected {response})",
        estimate="Expected count",
        estimate_column="expected {response}",
        r_squared="Deviance R²",
        ratio="Rate ratio",
        short_ratio="RR",
        objective="half the mean deviance",
        change="{move} goes with the expected {response} being {difference}{interval}",
        large_change="{move} goes with {factor} times the expected {response}{interval}",
        interaction="with {second}, the rate ratio for {first} is {factor} times as large{interval}",
        prediction="the expected {response} is {value}{interval}",
        accuracy="{response} averages {mean}. "
        "The model's error (mean deviance) is {comparison} that of a model without predictors.",
    )
    exports = Exports(
        r=(
            "fit <- glm({formula}, poisson, data{options}, epsilon = 1e-12, maxit = 100)",
            "fit <- update(fit, start = coef(fit))  # glm's errors are those of its last step but one",
            "figures <- c(deviance = deviance(fit), AIC = AIC(fit))",
        ),
        glmnet="poisson",
        python=(
            "fit = {model}.fit(tol=1e-12)",
            'figures = {{"deviance": fit.deviance, "AIC": fit.aic}}',
        ),
        python_model="smf.glm({formula}, data, family=sm.families.Poisson(){offset})",
        python_weighted_model=(
            "smf.glm({formula}, data, family=sm.families.Poisson(), var_weights={weights}{offset})"
        ),
        python_variance="fit.mu",
        workbook="EXP({})",
    )
    loss = Loss("mean deviance", "mean deviance", 1.0)

    takes_exposure = True
    residual_checks: tuple[str, ...] = ("exposure", "dispersion", "zeros", *Family.residual_checks)
    ridge_alpha = 0.05
    theta = math.inf  # variance = mean + mean² / theta

    def mean(self, linear: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(linear))

    def link(self, mean: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(mean))

    def pointwise(self, y: Array, linear: Array) -> tuple[Array, Array, Array]:
        return poisson_pointwise(y, linear)

    def maximum(self, matrix: Matrix) -> Solution:
        return poisson(matrix)

    def log_likelihood(self, deviance: float, y: Array, weights: Array | None) -> float:
        exact_fit = saturated_log_likelihoods(y, self.theta)
        return float(np.sum(exact_fit if weights is None else exact_fit * weights)) - deviance / 2

    def surprise(self, y: Array, left_out: Array, studentized: Array, df_residual: float) -> Array:
        mean = np.maximum(y - left_out, 0)
        at_least = np.where(y > 0, 1 - self.at_most(np.maximum(y - 1, 0), mean), 1)
        return np.asarray(2 * np.minimum(self.at_most(y, mean), at_least))

    def at_most(self, counts: Array, mean: Array) -> Array:
        return np.asarray(special.pdtr(counts, mean))

    def moved(self, observed: Array, linear: Array, estimate: Array) -> Array:
        """In proportion, so that no count becomes negative."""
        return np.asarray(estimate * observed / np.maximum(self.mean(linear), np.finfo(np.float64).tiny))

    def adjusted_r_squared(self, totals: Totals) -> float:
        """Mittlböck and Waldhör (2000): by chance alone each coefficient takes 1 off the deviance."""
        return 1 - (totals.deviance + totals.df_model) / totals.null_deviance

    def left_out_errors(self, y: Array, residuals: Array, shares: Array) -> dict[str, Array]:
        deviances = self.baseline_losses(y, np.maximum(y - residuals, 0))
        return {"Mean deviance": deviances @ shares, "MAE": np.abs(residuals) @ shares}

    def estimator(self, alpha: float, l1_ratio: float, weight: float) -> Estimator:
        if alpha and l1_ratio:
            raise FitlineError("scikit-learn has no lasso or elastic net for counts. Use the R script.")
        return Estimator("PoissonRegressor", {"alpha": alpha, "solver": "newton-cholesky"})

    def extent(self, response: Variable, values: Array) -> float:
        if odd := int(((values < 0) | (values != np.floor(values))).sum()):
            raise FitlineError(
                f"The response {quoted(response)} is negative or fractional in {counted(odd, 'row')}. "
                "Counts are whole numbers, zero or more."
            )
        return super().extent(response, values)
