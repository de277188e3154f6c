"""An Excel workbook: a sheet that predicts, the tables, and the notes."""

import io
import math
from collections.abc import Sequence

import pandas as pd

from ..formatting import percent
from ..model.model import Model
from ..wording import describe_method, explain_coefficients, explain_fit
from .calculator import Calculator
from .cells import put, put_table
from .inputs import Inputs

_FIGURES = {
    "n": "Rows used",
    "df_residual": "Residual degrees of freedom",
    "r_squared": "R²",
    "adj_r_squared": "Adjusted R²",
    "sigma": "Residual standard deviation",
    "theta": "Theta",
    "group_sd": "Standard deviation between groups",
    "icc": "Intraclass correlation",
    "rmse": "RMSE",
    "log_loss": "Log loss",
    "f_statistic": "F",
    "p_value": "p-value of all terms together",
    "deviance": "Deviance",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}
_HEADINGS = {
    "term": "Term",
    "estimate": "Estimate",
    "std_error": "Standard error",
    "statistic": "Statistic",
    "p_value": "p-value",
    "sum_sq": "Sum of squares",
    "df_error": "df of the error",
    "group": "Group",
    "rows": "Rows",
    "gap": "Mean gap from the common fit",
    "effect": "Effect, to add to a typical group's estimate",
}


def workbook(model: Model, notes: Sequence[str] = (), level: float = 0.95) -> bytes:
    import xlsxwriter

    ends = {"conf_low": f"{percent(level, 4)} low", "conf_high": f"{percent(level, 4)} high"}
    tables = {"Coefficients": model.coefficients_at(level), "Summary": _summary(model)}
    if model.has_tests and model.design.terms:
        tables["Term tests"] = (
            model.anova
            if model.has_sums_of_squares and model.has_refits
            else model.anova.drop(columns="sum_sq")
        )
    if model.spec.group is not None:
        tables["Groups"] = model.groups
    texts = [
        f"A {model.family.words.model} of {model.spec.response}, made with Fitline.",
        *describe_method(model, with_defaults=True),
        *notes,
        *map(str, model.notes),
        explain_fit(model),
        *explain_coefficients(model, level),
    ]

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        front, bold = book.add_worksheet("Predict"), book.add_format({"bold": True})
        for name, table in tables.items():
            put_table(book.add_worksheet(name), table.rename(columns=_HEADINGS | ends), bold)
        sheet = book.add_worksheet("Notes")
        sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        for row, text in enumerate(texts):
            put(sheet, row, 0, text)
        Calculator(Inputs(book, front, model), level).write()
    return file.getvalue()


def _summary(model: Model) -> pd.DataFrame:
    labels = _FIGURES
    if model.family.takes_exposure:
        labels = labels | {
            "r_squared": "R² (of the deviance)",
            "adj_r_squared": "Adjusted R² (of the deviance)",
        }
    elif not model.has_sums_of_squares:
        labels = labels | {"r_squared": "R² (McFadden)", "adj_r_squared": "Adjusted R² (McFadden)"}
    elif not model.summary.centred:
        labels = labels | {"r_squared": "R² (uncentred)", "adj_r_squared": "Adjusted R² (uncentred)"}
    figures = [(label, getattr(model.summary, key)) for key, label in labels.items()]
    return pd.DataFrame([pair for pair in figures if math.isfinite(pair[1])], columns=["Figure", "Value"])
