"""A model's tidy tables under the headings that people read, for the screen and the report."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from core.comparison import Comparison
from core.equivalent import sklearn_equivalent
from core.formatting import near_one, number, p_value
from core.model.dates import in_periods
from core.model.labels import with_labels
from core.model.model import Model
from core.reporting import frames
from core.reporting.model_tables import anova_frame, anova_notes
from core.specs.families import Loss
from core.wording import describe_errors

from .glossary import GLOSSARY, Entry
from .markup import TERMS, Figure, defined

# By their names in a Summary and in the glossary.
_FURTHER_FIGURES: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(
        ("adj_r_squared", "cox_snell", "nagelkerke", "sigma", "rss", "tss", "deviance", "f_statistic"), number
    ),
    "p_value": p_value,  # that of F, so next to it
    **dict.fromkeys(("group_sd", "reml"), number),
    "log_likelihood": number,
    **dict.fromkeys(("aic", "bic"), partial(number, digits=5)),
}


def headed(table: pd.DataFrame, headings: Mapping[str, str | Entry]) -> pd.DataFrame:
    labels = {name: each if isinstance(each, str) else each.label for name, each in headings.items()}
    shown = frames.headed(table, labels)
    shown.attrs[TERMS] = {each.label: each for each in headings.values() if isinstance(each, Entry)}
    return shown


def terms(*ids: str) -> dict[str, str | Entry]:
    """Headings for columns that are named by their ids in the glossary."""
    return {each: GLOSSARY[each] for each in ids}


def held_out(loss: Loss) -> Entry:
    label, meaning = GLOSSARY["held_out_rmse" if loss.rooted else "held_out_loss"]
    return Entry(label.format(loss=loss.label), meaning)


def estimate_headings(model: Model, level: float) -> dict[str, str | Entry]:
    return {
        "term": "Term",
        **terms("estimate", "std_error"),
        **({} if model.spec.group is None else {"df": GLOSSARY["satterthwaite"]}),
        "statistic": GLOSSARY["t" if model.has_t_tests else "z"],
        **terms("p_value"),
        **frames.limit_headings(level),
    }


def coefficient_table(model: Model, level: float) -> pd.DataFrame:
    table = in_periods(model, with_labels(model, model.coefficients_at(level)))
    headings = estimate_headings(model, level)
    if not model.has_tests:
        headings = {name: headings[name] for name in ("term", "estimate")}
    shown = headed(table, headings)
    if (ratio := model.words.ratio) is not None:
        short = model.words.short_ratio
        labels = {"estimate": ratio, "conf_low": f"{short} low", "conf_high": f"{short} high"}
        with np.errstate(over="ignore"):
            ratios = {label: np.exp(table[name]) for name, label in labels.items() if name in headings}
        for at, (label, values) in enumerate(ratios.items(), 1):
            shown.insert(at, label, values)
        shown.attrs[frames.READ_TOGETHER].append((list(ratios), [1]))
        shown.attrs[TERMS][ratio] = GLOSSARY["odds_ratio" if model.has_classes else "rate_ratio"]
    shown.attrs[frames.NOTES] = [describe_errors(model)] if model.has_tests else []
    return shown


def key_figures(model: Model) -> list[Figure]:
    summary = model.summary
    figures = [Figure("Method", label)] if (label := model.method_label) and model.spec.group is None else []
    figures.append(defined(_r_squared(model, summary.centred), near_one(summary.r_squared)))
    if model.has_classes:
        figures.append(defined("log_loss", number(summary.log_loss, 3)))
    elif model.has_sums_of_squares:
        figures.append(defined("rmse", number(summary.rmse)))
    spreads = {"theta": summary.theta, "icc": summary.icc}
    return figures + [
        defined(name, number(value, 3)) for name, value in spreads.items() if not np.isnan(value)
    ]


def _r_squared(model: Model, centred: bool = True) -> str:
    if model.has_sums_of_squares:
        return "r_squared" if centred else "uncentred_r_squared"
    return "pseudo_r_squared" if model.has_classes else "deviance_r_squared"


def rows_used(model: Model) -> Figure:
    summary = model.summary
    rows = f"{model.n:,} of {summary.n_offered:,}" if model.n < summary.n_offered else f"{model.n:,}"
    if model.frequencies is None:
        return Figure("Rows used", rows)
    return Figure("Rows used (cases)", f"{rows} ({number(summary.n)})")


def further_figures(model: Model) -> list[Figure]:
    summary = model.summary
    left_out = "deviance" if model.has_sums_of_squares else "adj_r_squared"
    figures = []
    for name, shown in _FURTHER_FIGURES.items():
        if name != left_out and np.isfinite(value := getattr(summary, name)):
            figures.append(defined(name, shown(value)))
    return figures


def in_scikit_learn(model: Model) -> str:
    scaled = model.spec.penalty is not None and model.spec.penalty.standardize
    if scaled:
        return f"In scikit-learn: {sklearn_equivalent(model)}, after a StandardScaler."
    return f"In scikit-learn: {sklearn_equivalent(model)}."


def term_tests(model: Model) -> pd.DataFrame:
    table = anova_frame(model)
    known = {"df": "df", "p_value": "p_value", "eta": "partial_eta_squared"}
    known |= {"statistic": "f_statistic"} if model.has_t_tests else {}
    ids = table.attrs[frames.COLUMN_IDS].items()
    table.attrs[TERMS] = {label: GLOSSARY[known[name]] for label, name in ids if name in known}
    table.attrs[frames.NOTES] = anova_notes(model)
    return table


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    headings = {
        "model": "Model",
        **terms("df"),
        "r_squared": GLOSSARY[_r_squared(comparison.models[comparison.best])],
        **terms("adj_r_squared", "aic", "bic"),
        "cv_error": held_out(comparison.loss),
        "cv_std_error": "± SE",
    }
    table = headed(
        comparison.table.sort_values("cv_error", kind="stable"),
        headings | {"difference": "Behind the best", "difference_std_error": "± SE "},
    )
    return table.round(dict.fromkeys(table.columns[2:4], 10))  # the baseline's R² is 0, not 1e-16
