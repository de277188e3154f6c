"""Estimates and tests as APA style writes them within a sentence."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..formatting import percent
from ..model.model import Model
from .cells import (
    MOST_DECIMALS,
    decimals_for_error,
    decimals_to_show,
    degrees,
    fixed,
    p_text,
    visible,
    without_zero,
)


class Printed(NamedTuple):
    """An estimate with its error and limits, each with the decimals that the others need."""

    estimate: str
    std_error: str
    low: str
    high: str

    @property
    def interval(self) -> str:
        """Without thousands marks, since a comma parts the limits."""
        return f"[{self.low.replace(',', '')}, {self.high.replace(',', '')}]"


def printed(row: Any, decimals: int, *, as_ratio: bool = False, with_error: bool = False) -> Printed:
    """Of a row of a coefficient table. A ratio's error is by the delta method, as in modelsummary."""
    estimate, error, low, high = row.estimate, row.std_error, row.conf_low, row.conf_high
    if as_ratio:
        with np.errstate(over="ignore"):
            estimate, low, high = np.exp([estimate, low, high]).tolist()
        error *= estimate
    if with_error:
        places = decimals_for_error(error, decimals)
    else:
        places = decimals_to_show((high - low) / 2, decimals, 1)
    return Printed(*(fixed(value, decimals_to_show(value, places)) for value in (estimate, error, low, high)))


def statistic_symbol(model: Model) -> str:
    return "t" if model.has_t_tests else "z"


def p_clause(value: float) -> str:
    return stated("p", without_zero(p_text(value)))


def share(value: float) -> str:
    """R² and its like, which is rounded neither to 0 nor to 1."""
    if 0 < value < 0.001 or 0.999 < value < 1:
        return without_zero(p_text(value))
    return without_zero(fixed(value, 3 if 0 < min(value, 1 - value) < 0.005 else 2))


def stated(name: str, figure: str) -> str:
    """The figure may be a bound, such as < .001."""
    return f"{name} {figure}" if figure.startswith(("<", ">")) else f"{name} = {figure}"


def as_f(model: Model, statistic: Any, df: Any) -> Any:
    """Without sums of squares a joint test's statistic is χ², even where few clusters call for F."""
    return statistic if model.has_sums_of_squares else statistic / np.maximum(df, 1)


def joint_test(
    model: Model, statistic: float, df: float, p_value: float, df_error: float | None = None
) -> str:
    """By F wherever one coefficient is tested by t. Empty where there is no test."""
    if math.isnan(p_value):
        return ""
    if not model.has_t_tests:
        return f"χ²({degrees(df)}) = {fixed(statistic, 2)}, {p_clause(p_value)}"
    name = f"F({degrees(df)}, {degrees(model.covariance.df if df_error is None else df_error)})"
    return f"{name} = {fixed(as_f(model, statistic, df), 2)}, {p_clause(p_value)}"


def coefficient_test(model: Model, row: Any, level: float) -> str:
    """b = 0.048, 95% CI [0.042, 0.053], t(198) = 17.67, p < .001"""
    ratio = model.family.words.short_ratio
    with np.errstate(over="ignore", invalid="ignore"):
        width = float(
            np.ptp(np.exp([row.conf_low, row.conf_high]) if ratio else [row.conf_low, row.conf_high])
        )
    # Two digits of the interval's width, so that its limits can be told from the estimate.
    decimals = max(2, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 2
    figures = printed(row, min(decimals, MOST_DECIMALS), as_ratio=ratio is not None)
    estimate = f"{ratio or 'b'} = {figures.estimate}"
    if math.isnan(row.p_value):
        return estimate
    name = f"t({degrees(getattr(row, 'df', model.covariance.df))})" if model.has_t_tests else "z"
    interval = f"{percent(level)} CI {figures.interval}"
    return in_a_list([estimate, interval, f"{name} = {fixed(row.statistic, 2)}", p_clause(row.p_value)])


def fit_statistics(model: Model) -> str:
    """R² = .61, adjusted R² = .61, F(1, 198) = 312.14, p < .001"""
    summary, items = model.summary, []
    if math.isfinite(summary.r_squared):
        items.append(stated(r_squared_name(model), share(summary.r_squared)))
    if model.has_sums_of_squares and math.isfinite(summary.adj_r_squared):
        items.append(stated("adjusted R²", share(summary.adj_r_squared)))
    items += [stated(name, visible(value, 2)) for name, value in own_figures(model).items()]
    statistic = summary.f_statistic if model.has_sums_of_squares else summary.chi_square
    return in_a_list(
        [*items, joint_test(model, statistic, summary.df_model, summary.p_value, summary.df_error)]
    )


def own_figures(model: Model) -> dict[str, float]:
    """Those that only some families and methods have."""
    summary = model.summary
    figures = {"θ": summary.theta, "SD between groups": summary.group_sd, "ICC": summary.icc}
    return {name: value for name, value in figures.items() if not math.isnan(value)}


def r_squared_name(model: Model) -> str:
    if model.family.takes_exposure:
        return model.words.r_squared
    if not model.has_sums_of_squares:
        return "McFadden's R²"
    return "R²" if model.summary.centred else "Uncentred R²"


def in_a_list(items: Iterable[str]) -> str:
    return ", ".join(filter(None, items))
