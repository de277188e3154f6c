"""An Excel workbook: a sheet that predicts, the tables, and the notes."""

import io
import math
from collections.abc import Iterator, Sequence

import pandas as pd

from ..formatting import percent
from ..model.model import Model
from ..wording import explain_coefficients, explain_fit
from .calculator import Calculator
from .cells import put, put_table
from .inputs import Inputs

_FIGURES = {
    "n": "Rows used",
    "df_residual": "Residual degrees of freedom",
    "r_squared": "R²",
    "adj_r_squared": "Adjusted R²",
    "sigma": "Residual standard deviation",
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
}


def workbook(model: Model, notes: Sequence[str] = (), level: float = 0.95) -> bytes:
    import xlsxwriter

    ends = {"conf_low": f"{percent(level, 4)} low", "conf_high": f"{percent(level, 4)} high"}
    tables = {"Coefficients": model.coefficients_at(level), "Summary": _summary(model)}
    if model.has_inference and model.design.terms:
        tables["Term tests"] = (
            model.anova if model.design.event is None else model.anova.drop(columns="sum_sq")
        )
    texts = [
        *_method(model),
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
    kind = (
        " (McFadden)" if model.design.event is not None else "" if model.summary.centred else " (uncentred)"
    )
    figures = [
        (label + kind * ("R²" in label), getattr(model.summary, key)) for key, label in _FIGURES.items()
    ]
    return pd.DataFrame([pair for pair in figures if math.isfinite(pair[1])], columns=["Figure", "Value"])


def _method(model: Model) -> Iterator[str]:
    spec, kind = model.spec, "linear" if model.design.event is None else "logistic"
    yield f"A {kind} model of {spec.response}, made with Fitline."
    if spec.weights is not None:
        yield f"Precision weights: {spec.weights}."
    if spec.penalty is not None and not model.has_inference:
        columns = "standardised" if spec.penalty.standardize else "unscaled"
        yield f"Penalty, {columns}: alpha {spec.penalty.alpha:g}, L1 ratio {spec.penalty.l1_ratio:g}."
    else:
        yield f"Standard errors: {spec.errors if spec.cluster is None else f'clustered by {spec.cluster}'}."
