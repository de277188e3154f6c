"""Yes or no: logistic regression."""

import math

import numpy as np
from scipy import special

from ...arrays import Array
from ...messages import FitlineError
from .family import Estimator, Exports, Family, Loss, Totals, Words


class Binomial(Family):
    words = Words(
        model="logistic model",
        modelled="log-odds({response} = {event})",
        estimate="Probability of {event}",
        estimate_axis="P({response} = {event})",
        estimate_column="probability that {response} is {event}",
        ratio="Odds ratio",
        short_ratio="OR",
        objective="the log loss",
        change="{move} goes with {difference} odds that {response} is {event}{interval}",
        large_change="{move} goes with {factor} times the odds that {response} is {event}{interval}",
        interaction="with {second}, the odds ratio for {first} is {factor} times as large{interval}",
        prediction="the predicted chance that {response} is {event} is {value}{interval}",
        accuracy="{response} is {event} in {mean} of rows. "
        "The model's error (log loss) is {comparison} that of giving every row that chance.",
        weighted_accuracy="{response} is {event} in {mean} of rows, by weight. "
        "The model's error (log loss) is {comparison} that of giving every row that chance.",
        left_out="On rows left out of the fit, its error is {comparison} that of the overall rate.",
        left_out_no_better="On rows left out of the fit, it does no better than the overall rate.",
    )
    exports = Exports(
        r=(
            "fit <- glm({formula}, binomial, data{options}, epsilon = 1e-12, maxit = 100)",
            "fit <- update(fit, start = coef(fit))  # glm's errors are those of its last step but one",
            "figures <- c(deviance = deviance(fit), AIC = deviance(fit) + 2 * fit$rank)",
        ),
        # With large weights, glm's own start lies so near 0 and 1 that it diverges.
        r_weighted_options=", mustart = ({response} + 0.5) / 2",
        glmnet="binomial",
        python=(
            "fit = {model}.fit(tol=1e-12)",
            'figures = {{"deviance": fit.deviance, "AIC": fit.aic}}',
        ),
        python_model="smf.glm({formula}, data, family=sm.families.Binomial())",
        python_weighted_model=(
            "smf.glm({formula}, data, family=sm.families.Binomial(), var_weights={weights})"
        ),
        python_variance="fit.mu * (1 - fit.mu)",
        workbook="1/(1+EXP(MIN(-({}),700)))",
    )
    loss = Loss("log loss", "log loss", 0.5)

    has_classes = True
    ridge_alpha = 0.01  # the log loss is about a fifth as curved as the squared error

    @np.errstate(over="ignore")
    def mean(self, linear: Array) -> Array:
        """As scipy's expit, which is several times slower."""
        odds: Array = np.asarray(np.negative(linear, dtype=np.float64))
        np.exp(odds, out=odds)
        odds += 1
        return np.asarray(np.divide(1, odds, out=odds))

    def link(self, mean: Array) -> Array:
        return np.asarray(special.logit(mean))

    def pointwise(self, y: Array, linear: Array) -> tuple[Array, Array, Array]:
        # By the odds against what happened, so that probabilities near 1 keep as many digits as those near 0.
        sign = 2 * y - 1
        log_odds = -sign * linear
        odds = np.exp(log_odds.clip(-700, 700))
        hit = 1 / (1 + odds)
        missed = odds * hit
        return sign * missed, missed * hit, 2 * np.maximum(np.log1p(odds), log_odds)

    def log_likelihood(self, deviance: float, y: Array, weights: Array | None) -> float:
        return -deviance / 2

    def surprise(self, y: Array, left_out: Array, studentized: Array, df_residual: float) -> Array:
        return np.asarray(1 - np.abs(left_out))

    def left_out_errors(self, y: Array, residuals: Array, shares: Array) -> dict[str, Array]:
        losses = -np.log(np.maximum(1 - np.abs(residuals), np.finfo(np.float64).eps))
        return {"Log loss": losses @ shares, "Brier score": residuals**2 @ shares}

    def estimator(self, alpha: float, l1_ratio: float, weight: float) -> Estimator:
        if not alpha:
            return Estimator("LogisticRegression", {"C": math.inf, "solver": "newton-cholesky"})
        # LogisticRegression sums the loss over the rows, where Fitline takes its mean.
        solver = "saga" if l1_ratio else "newton-cholesky"
        return Estimator(
            "LogisticRegression", {"C": 1 / (alpha * weight), "l1_ratio": l1_ratio, "solver": solver}
        )

    def logged(self) -> Family:
        raise FitlineError("A yes/no response cannot be logged.")

    def figures(self, totals: Totals) -> dict[str, float]:
        explained = max(totals.null_deviance - totals.deviance, 0)
        cox_snell = -np.expm1(-explained / totals.weight)  # by logs: the likelihoods underflow
        return {
            "log_loss": totals.deviance / 2 / totals.weight,
            "cox_snell": cox_snell,
            "nagelkerke": cox_snell / -np.expm1(-totals.null_deviance / totals.weight),
        }
