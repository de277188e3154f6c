"""Counts that vary more than Poisson's: variance = mean + mean² / theta."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from ...arrays import Array
from ...messages import FitlineError
from ...solvers.blocks import Matrix
from ...solvers.counts import CountSolution, negative_binomial, negative_binomial_pointwise
from ...solvers.least_squares import Solution
from .family import Estimator, Totals
from .poisson import Poisson

_EXPORTS = replace(
    Poisson.exports,
    r=(
        "fit <- MASS::glm.nb({formula}, data{options}, control = glm.control(1e-11, 200))",
        "figures <- c(theta = fit$theta, deviance = deviance(fit), AIC = AIC(fit))",
    ),
    python=(
        "def fit_at(theta):",
        "    family = sm.families.NegativeBinomial(alpha=1 / theta)",
        "    return {model}.fit(tol=1e-12)",
        "\n",
        "theta = np.exp(minimize_scalar(lambda logged: -fit_at(np.exp(logged)).llf, (0, 1), tol=1e-9).x)",
        "fit = fit_at(theta)",
        'figures = {{"theta": theta, "deviance": fit.deviance, "AIC": fit.aic + 2}}  # theta counts too',
    ),
    python_model="smf.glm({formula}, data, family=family{offset})",
    python_weighted_model="smf.glm({formula}, data, family=family, var_weights={weights}{offset})",
    python_imports=("from scipy.optimize import minimize_scalar", *Poisson.exports.python_imports),
    python_variance="fit.mu / (1 + fit.mu / theta)",
    python_score=" / (1 + fit.mu / theta)",
)
# No search reaches an infinite theta.
_AS_POISSON = replace(
    Poisson.exports,
    r=(*Poisson.exports.r, 'figures["AIC"] <- figures["AIC"] + 2  # theta is infinite, but counts'),
    python=(*Poisson.exports.python, 'figures["AIC"] += 2  # theta is infinite, but counts'),
)


class NegativeBinomial(Poisson):
    """Predictions are scored by Poisson's deviance, which needs no theta, so the two families rank alike."""

    words = replace(
        Poisson.words,
        model="negative binomial model",
        comparison_note="R² and the errors use Poisson's deviance, so that all models of counts rank alike. "
        "AIC and BIC use the model's own likelihood, and count theta.",
    )

    shape_parameters = 1
    residual_checks = ("exposure", "zeros", "curvature", "order", "groups", "influence")

    def __init__(self, theta: float = math.inf) -> None:
        self.theta, self.exports = theta, _EXPORTS if math.isfinite(theta) else _AS_POISSON

    def maximum(self, matrix: Matrix) -> Solution:
        return negative_binomial(matrix)

    def at(self, solution: Solution) -> "NegativeBinomial":
        return NegativeBinomial(solution.theta) if isinstance(solution, CountSolution) else self

    def pointwise(self, y: Array, linear: Array) -> tuple[Array, Array, Array]:
        return negative_binomial_pointwise(y, linear, self.theta)

    def residual_per_score(self, linear: Array) -> Array:
        return 1 + self.mean(linear) / self.theta

    def at_most(self, counts: Array, mean: Array) -> Array:
        if math.isinf(self.theta):
            return super().at_most(counts, mean)
        return np.asarray(special.betainc(self.theta, counts + 1, self.theta / (self.theta + mean)))

    def losses(self, own: Array, linear: Array) -> Array:
        return super().pointwise(own, linear)[2]

    def deviance_in_own_units(
        self, deviance: float, own: Array, linear: Callable[[], Array], weights: Array | None
    ) -> float:
        return float(np.sum(self.losses(own, linear()) * (1 if weights is None else weights)))

    def estimator(self, alpha: float, l1_ratio: float, weight: float) -> Estimator:
        raise FitlineError("scikit-learn has no negative binomial model. Use the Python or R script.")

    def figures(self, totals: Totals) -> dict[str, float]:
        return {"theta": self.theta}
