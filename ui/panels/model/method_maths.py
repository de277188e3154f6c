"""The formulas of every fit but plain least squares and plain logistic regression, with its numbers."""

import math

from core.messages import quoted
from core.model.model import Model
from core.path import PenaltyPath
from core.solvers.huber import BEND

from .maths import least_squares, step, tex

_AIM = "The fit minimises the mean loss ({loss}) plus a charge on the coefficients w. The intercept is free."
_STANDARDISED_AIM = (
    "The fit minimises the mean loss ({loss}) plus a charge on the coefficients w, each per SD of its "
    "column. The intercept is free."
)


def of_numbers(model: Model) -> None:
    """Of a model of numbers, however it was fitted."""
    if model.spec.group is not None:
        _random_intercept(model)
    elif model.discounts_outliers:
        _huber(model)
    else:
        least_squares(model)


def counts(model: Model) -> None:
    summary, mean, name = model.summary, float(model.predicted()[0]), model.spec.exposure
    exposure = 1.0 if name is None else float(model.numbers(name)[0])
    rate = rf"e^{{{tex(float(model.linear_predictor()[0]) - math.log(exposure), 4)}}}"
    if name is None:
        step(
            f"The equation gives z, the logarithm of the expected count. For row {model.row_labels[0]}:",
            rf"\mu = e^z = {rate} = {tex(mean, 4)}",
        )
    else:
        step(
            f"The equation gives z, the logarithm of the rate. The expected count is the rate times the "
            f"exposure t, which is {quoted(name)}. For row {model.row_labels[0]}:",
            rf"\mu = t\,e^z = {tex(exposure, 4)} \times {rate} = {tex(mean, 4)}",
        )
    if math.isfinite(summary.theta):
        step(
            "A negative binomial count varies more than its mean. The smaller theta, the more.",
            rf"\operatorname{{Var}}(y) = \mu + \frac{{\mu^2}}{{\theta}} = {tex(mean, 4)} + "
            rf"\frac{{{tex(mean, 4)}^2}}{{{tex(summary.theta, 4)}}} = "
            rf"{tex(mean + mean**2 / summary.theta, 4)}",
        )
        scores, weights = r"\frac{y - \mu}{1 + \mu / \theta}", r"\frac{\mu}{1 + \mu / \theta}"
    else:
        step(
            "A Poisson count has this chance of being k, and its variance equals its mean.",
            rf"P(y = k) = \frac{{\mu^k e^{{-\mu}}}}{{k!}} \qquad P(y = 0) = e^{{-{tex(mean, 4)}}} = "
            rf"{tex(math.exp(-mean), 4)}",
        )
        scores, weights = r"(y - \mu)", r"\mu"
    step(
        "The fit makes the observed counts as probable as it can, by repeating a weighted least-squares "
        "step. The last weights also give the standard errors.",
        rf"\beta \leftarrow \beta + (X^\top W X)^{{-1}} X^\top {scores}, \qquad "
        rf"W = \operatorname{{diag}}\Big({weights}\Big)",
    )
    if len(model.estimates) > 1 and math.isfinite(last := float(model.estimates[-1])) and last < 700:
        step(
            "Adding to a logarithm multiplies the count, so e to a coefficient is a rate ratio. For "
            f"{quoted(model.coefficient_names[-1])}:",
            rf"e^{{{tex(last, 4)}}} = {tex(math.exp(last), 4)}",
        )
    step(
        "Deviance R² compares the deviance with that of a model without predictors.",
        rf"1 - \frac{{{tex(summary.deviance)}}}{{{tex(summary.null_deviance)}}} = "
        rf"{tex(summary.r_squared, 4)}",
    )


def penalised(model: Model, path: PenaltyPath) -> None:
    penalty = model.spec.penalty
    assert penalty is not None
    scaled = model.estimates * (path.scales.to_numpy() if penalty.standardize else 1)
    weights, loss = scaled[model.spec.intercept :], model.penalised_loss
    absolute, squared, mix = abs(weights).sum(), float(weights @ weights), penalty.l1_ratio
    total = loss + penalty.alpha * (mix * absolute + (1 - mix) / 2 * squared)
    step(
        (_STANDARDISED_AIM if penalty.standardize else _AIM).format(loss=model.words.objective),
        r"\text{loss} + \alpha\left(\rho \sum |w_j| + \frac{1 - \rho}{2} \sum w_j^2\right)",
        rf"= {tex(loss)} + {tex(penalty.alpha, 4)} \times ({tex(mix)} \times {tex(absolute)} + "
        rf"{tex((1 - mix) / 2)} \times {tex(squared)}) = {tex(total)}",
    )
    step(
        "|w| has a corner at zero, so a coefficient stays exactly there until the loss pulls on it harder "
        "than the penalty holds it. Ridge has no corner: it shrinks every coefficient and zeroes none.",
        rf"w_j = 0 \iff \left|\frac{{\partial\, \text{{loss}}}}{{\partial w_j}}\right| \le \alpha\rho = "
        rf"{tex(penalty.alpha * mix, 4)}",
    )


def firth(model: Model) -> None:
    row = model.rows.leverage.idxmax()
    step(
        "Firth's method adds a term to the log-likelihood. It falls without end as any coefficient grows, so "
        "the maximum is always finite. It also removes most of the bias of a small sample.",
        r"\ell(\beta) + \tfrac12 \ln \det (X^\top W X), \qquad W = \operatorname{diag}\big(p(1 - p)\big)",
    )
    step(
        "That is as if each row also counted h/2 times as an event and h/2 times as none, where h is its "
        f"leverage. The most is for row {row}:",
        r"X^\top \big(y - p + h\,(\tfrac12 - p)\big) = 0, \qquad "
        rf"h / 2 = {tex(model.rows.leverage.max() / 2, 3)}",
    )


def _huber(model: Model) -> None:
    scale, weights = model.summary.sigma, model.rows.weight
    limit, least = BEND * scale, float(weights.min())
    step(
        "The scale s comes from the median size of the residuals r, which outliers hardly move. With "
        "precision weights, each residual is first multiplied by the root of its weight.",
        rf"s = \frac{{\operatorname{{median}} |r|}}{{0.6745}} = {tex(scale, 4)} \qquad "
        rf"k = {BEND}\,s = {tex(limit, 4)}",
    )
    step(
        "The loss is the squared error up to k. Beyond k it grows only in a straight line.",
        r"\rho(r) = \begin{cases} r^2 / 2 & |r| \le k \\ k\,|r| - k^2 / 2 & |r| > k \end{cases}",
    )
    step(
        f"So it is least squares with a weight for each row, repeated until nothing moves. "
        f"{(weights < 1).sum():,} of {model.n:,} rows weigh less than 1. "
        f"The least is row {weights.idxmin()}:",
        rf"w = \min\Big(1, \frac{{k}}{{|r|}}\Big) = \min\Big(1, \frac{{{tex(limit, 4)}}}"
        rf"{{{tex(limit / least, 4)}}}\Big) = {tex(least, 3)}",
    )
    step(
        "The standard errors use the residuals cut off at ±k, which are ψ, and the share m of rows within k.",
        r"SE(\hat\beta_j) = \frac{\kappa}{m} \sqrt{\frac{\sum \psi^2}{n - p} (X^\top X)^{-1}_{jj}}, \qquad "
        rf"\kappa = 1 + \frac{{p\,(1 - m)}}{{(n - 1)\,m}}, \qquad m = {tex(float((weights == 1).mean()), 3)}",
    )


def _random_intercept(model: Model) -> None:
    summary, group = model.summary, model.groups.iloc[model.groups.gap.abs().argmax()]
    between, within = tex(summary.group_sd, 4), tex(summary.sigma, 4)
    step(
        "Row i of group g has the common fit, its group's own shift u, and its own noise. REML estimates "
        "both spreads from what the predictors leave over.",
        r"y_{gi} = x_{gi}^\top \beta + u_g + \varepsilon_{gi}, \qquad "
        rf"\tau = SD(u) = {between}, \qquad \sigma = SD(\varepsilon) = {within}",
    )
    step(
        "The intraclass correlation is how alike two rows of one group are.",
        rf"ICC = \frac{{\tau^2}}{{\tau^2 + \sigma^2}} = \frac{{{between}^2}}{{{between}^2 + {within}^2}} = "
        rf"{tex(summary.icc, 3)}",
    )
    step(
        "The coefficients are those of least squares that allows for this likeness. J is 1 for each pair of "
        "rows in one group.",
        r"\hat\beta = (X^\top V^{-1} X)^{-1} X^\top V^{-1} y, \qquad V = \sigma^2 I + \tau^2 J",
    )
    step(
        "A group keeps a share of its mean gap from the common fit, which grows with its rows n, or their "
        f"total weight. For {quoted(group['group'])}:",
        rf"\hat u = \frac{{n\,\tau^2}}{{n\,\tau^2 + \sigma^2}} \times \text{{gap}} = "
        rf"{tex(group['effect'] / (group['gap'] or 1), 3)} \times {tex(group['gap'], 4)} = "
        rf"{tex(group['effect'], 4)}",
    )
