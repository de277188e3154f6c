"""A model's tidy tables under the headings that people read, for the screen and the report."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.comparison import Comparison
from core.equivalent import sklearn_equivalent
from core.formatting import MOST_DIGITS, digits_to_tell_apart, number, p_value, percent, rounded
from core.messages import quoted
from core.model.model import Model

from . import markup
from .markup import Figure

_ESTIMATE = ("estimate", "conf_low", "conf_high")
# In a table's attrs: the headings of each estimate and its limits, and any value that they are read against.
_READ_TOGETHER = "fitline_read_together"


def headed(table: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    shown = pd.DataFrame({heading: table[name].array for name, heading in headings.items()})
    shown.attrs[_READ_TOGETHER] = [([headings[name] for name in _ESTIMATE if name in headings], [])]
    return shown


def estimates_html(table: pd.DataFrame, most: int = markup.MOST_TABLE_ROWS) -> str:
    """A `headed` table, in which each estimate and its limits have the digits that tell them apart."""
    columns = {str(name): column.tolist() for name, column in table.items()}
    digits = {name: [4] * len(table) for name in list(columns)[1:] if name != "p"}
    for names, against in table.attrs[_READ_TOGETHER]:
        rows = zip(*(columns[name] for name in names), strict=True)
        needed = [digits_to_tell_apart([*row, *against]) for row in rows]
        digits |= dict.fromkeys(names, needed)
    columns |= {name: list(map(rounded, columns[name], counts)) for name, counts in digits.items()}
    return markup.table(pd.DataFrame(columns), MOST_DIGITS, most)


def estimate_headings(model: Model, level: float) -> dict[str, str]:
    statistic = "z" if model.covariance.df == np.inf else "t"
    headings = {"term": "Term", "estimate": "Estimate", "std_error": "Std. error", "statistic": statistic}
    return headings | {
        "p_value": "p",
        "conf_low": f"{percent(level)} low",
        "conf_high": f"{percent(level)} high",
    }


def coefficient_table(model: Model, level: float) -> pd.DataFrame:
    table, headings = model.coefficients_at(level), estimate_headings(model, level)
    if not model.has_inference:
        headings = {name: headings[name] for name in ("term", "estimate")}
    shown = headed(table, headings)
    if model.design.event is not None:
        odds = {"estimate": "Odds ratio", "conf_low": "OR low", "conf_high": "OR high"}
        with np.errstate(over="ignore"):
            shown = shown.assign(**{odds[name]: np.exp(table[name]) for name in odds if name in headings})
        shown.attrs[_READ_TOGETHER].append(([odds[name] for name in odds if name in headings], [1]))
    return shown


def key_figures(model: Model) -> list[Figure]:
    summary = model.summary
    if model.design.event is not None:
        return [
            Figure("Pseudo-R²", f"{summary.r_squared:.3f}"),
            Figure("Log loss", number(summary.log_loss, 3)),
        ]
    name = "R²" if summary.centred else "Uncentred R²"
    return [Figure(name, f"{summary.r_squared:.3f}"), Figure("RMSE", number(summary.rmse))]


def rows_used(model: Model) -> Figure:
    summary = model.summary
    if summary.n < summary.n_offered:
        return Figure("Rows used", f"{summary.n:,} of {summary.n_offered:,}")
    return Figure("Rows used", f"{summary.n:,}")


def further_figures(model: Model) -> list[Figure]:
    summary = model.summary
    values = {
        "Adjusted R²": summary.adj_r_squared if model.design.event is None else np.nan,
        "Cox-Snell R²": summary.cox_snell,
        "Nagelkerke R²": summary.nagelkerke,
        "σ": summary.sigma,
        "RSS": summary.rss,
        "TSS": summary.tss,
        "Deviance": np.nan if model.design.event is None else summary.deviance,
        "F": summary.f_statistic,
        "p": summary.p_value,
        "Log-likelihood": summary.log_likelihood,
        "AIC": summary.aic,
        "BIC": summary.bic,
    }
    return [
        Figure(label, p_value(value) if label == "p" else number(value, 5 if label.endswith("IC") else 4))
        for label, value in values.items()
        if np.isfinite(value)
    ]


def method(model: Model) -> list[str]:
    """The options that the equation does not show."""
    spec, said = model.spec, []
    if spec.weights is not None:
        said.append(f"Rows have the precision weights {quoted(spec.weights)}.")
    if spec.cluster is not None:
        said.append(f"Standard errors are clustered by {quoted(spec.cluster)}.")
    elif spec.errors != "classical":
        said.append(f"Standard errors are robust ({spec.errors}).")
    if penalty := spec.penalty:
        scaling = "standardised" if penalty.standardize else "unstandardised"
        said.append(
            f"The penalty has alpha {number(penalty.alpha)} and l1_ratio {number(penalty.l1_ratio)}, "
            f"on {scaling} columns."
        )
    return said


def in_scikit_learn(model: Model) -> str:
    scaled = model.spec.penalty is not None and model.spec.penalty.standardize
    if scaled:
        return f"In scikit-learn: {sklearn_equivalent(model)}, after a StandardScaler."
    return f"In scikit-learn: {sklearn_equivalent(model)}."


def term_tests(model: Model) -> pd.DataFrame:
    statistic = "F" if model.design.event is None else "χ²"
    return headed(model.anova, {"term": "Term", "df": "df", "statistic": statistic, "p_value": "p"})


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    headings = {
        "model": "Model",
        "df": "df",
        "r_squared": "R²" if comparison.measure == "RMSE" else "Pseudo-R²",
    }
    headings |= {"adj_r_squared": "Adjusted R²", "aic": "AIC", "bic": "BIC"}
    headings |= {"cv_error": f"Held-out {comparison.measure}", "cv_std_error": "± SE"}
    table = headed(
        comparison.table, headings | {"difference": "Behind the best", "difference_std_error": "± SE "}
    )
    return table.round(dict.fromkeys(table.columns[2:4], 10))  # the baseline's R² is 0, not 1e-16
