"""Do the residuals follow a bell curve?"""

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from .remedies import huber, log_response
from .residuals import Residuals
from .results import Check, graded

_ALPHA = 0.02
_CAUTION = 0.02  # of 1 - W', the share of the quantile plot's variance that is off its line
_MANY_ROWS = 200


def normality(residuals: Residuals) -> Check:
    values = np.sort(residuals.standardized[residuals.model.leverage < 1])
    misfit, many = _misfit(residuals), residuals.model.df_residual >= _MANY_ROWS
    clear = _p_value(misfit, min(len(values), 5000)) < _ALPHA
    verdict = graded(misfit, _CAUTION, 0.25 if many else 0.1, clear=clear)
    finding, remedies = "The residuals show no clear, sizeable departure from a bell curve.", []
    if verdict != "ok":
        finding = _shape(values)
        remedies = log_response(residuals, _misfit, misfit)
        if _moments(values)[1] > 3:
            remedies += huber(residuals.model.spec)
    drawn, expected = residuals.drawn, np.zeros(residuals.model.matrix.n)
    expected[drawn] = _normal_scores(np.searchsorted(values, residuals.standardized[drawn]), len(values))
    ends = [expected.min(), expected.max()]
    return Check(
        "normality",
        "Non-normal residuals",
        "No sign of non-normal residuals",
        verdict,
        finding,
        "With this many rows the tests hardly depend on a bell shape, but prediction intervals do."
        if many
        else "With few rows, p-values and intervals rest on a bell shape; bootstrap intervals do not.",
        residuals.plot(
            expected,
            residuals.standardized,
            "Expected under a bell curve",
            "Standardised residual",
            pd.DataFrame({"x": ends, "y": ends}),
        ),
        tuple(remedies),
        "mle",
    )


def _normal_scores(ranks: Array, n: int) -> Array:
    return np.asarray(special.ndtri((np.minimum(ranks, n - 1) + 0.625) / (n + 0.25)))


def _misfit(residuals: Residuals) -> float:
    """1 - W' of Shapiro and Francia."""
    values = np.sort(residuals.standardized[residuals.model.leverage < 1])
    values -= values.mean()
    scores = _normal_scores(np.arange(len(values)), len(values))
    return float(1 - (values @ scores) ** 2 / max((values @ values) * (scores @ scores), 1e-300))


def _p_value(misfit: float, n: int) -> float:
    """Royston's approximation, for 5 to 5,000 values."""
    u = np.log(n)
    mean, spread = -1.2725 + 1.0521 * (np.log(u) - u), 1.0308 - 0.26758 * (np.log(u) + 2 / u)
    return float(special.ndtr((mean - np.log(max(misfit, 1e-300))) / spread))


def _moments(values: Array) -> tuple[float, float]:
    """Skewness and kurtosis."""
    scaled = (values - values.mean()) / (values.std() or 1)
    return (scaled**2 * scaled).mean(), np.square(scaled**2).mean()


def _shape(values: Array) -> str:
    skew, kurtosis = _moments(values)
    if abs(skew) > 0.5 and skew**2 > (kurtosis - 3) / 12:
        if skew > 0:
            return "The residuals are not bell-shaped: they have a long tail of high values."
        return "The residuals are not bell-shaped: they have a long tail of low values."
    if kurtosis > 3:
        return "The residuals are not bell-shaped: they have more extreme values than it allows."
    return "The residuals are not bell-shaped: they are flatter, or fall into clumps."
