"""An Excel workbook: a sheet that predicts, the tables, and the notes."""

import io
import math
import textwrap
from collections.abc import Sequence

import pandas as pd

from ..model.dates import in_periods
from ..model.labels import with_labels
from ..model.model import Model
from ..progress import step, stoppable, tracked
from ..reporting.frames import limit_headings
from ..reporting.statistics import r_squared_name
from ..wording import describe_method, explain_coefficients, explain_fit
from ..wording.equation import whole_equation
from .calculator import Calculator
from .cells import put, put_table
from .inputs import Inputs

_MOST_IN_A_CELL = 2_000  # characters that a row of the greatest height shows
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

    file = io.BytesIO()
    with step("Making the workbook"):
        # Not in a `with`, which would write the whole file even after a stop.
        book = xlsxwriter.Workbook(file, {"in_memory": True})
        front, bold = book.add_worksheet("Predict"), book.add_format({"bold": True})
        with step(stop=0.3):
            for name, table in tracked(_tables(model, level).items()):
                put_table(book.add_worksheet(name), table, bold)
        with step(start=0.3, stop=0.5):
            sheet = book.add_worksheet("Notes")
            sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
            for row, text in enumerate(_texts(model, notes, level)):
                put(sheet, row, 0, text)
        with step(start=0.5, stop=0.7):
            Calculator(Inputs(book, front, model), level).write()
        stoppable(book.close)
    return file.getvalue()


def _tables(model: Model, level: float) -> dict[str, pd.DataFrame]:
    """Terms have the labels that they have on screen, and a date's slope the same period."""
    coefficients = in_periods(model, with_labels(model, model.coefficients_at(level)))
    tables = {"Coefficients": coefficients, "Summary": _summary(model)}
    if model.has_tests and model.design.terms:
        tests, has_squares = with_labels(model, model.anova), model.has_sums_of_squares and model.has_refits
        tables["Term tests"] = tests if has_squares else tests.drop(columns="sum_sq")
    if model.spec.group is not None:
        tables["Groups"] = model.groups
    return {name: table.rename(columns=_HEADINGS | limit_headings(level)) for name, table in tables.items()}


def _texts(model: Model, notes: Sequence[str], level: float) -> list[str]:
    return [
        f"A {model.family.words.model} of {model.spec.response}, made with Fitline.",
        *textwrap.wrap(whole_equation(model), _MOST_IN_A_CELL),
        *describe_method(model, with_defaults=True),
        *notes,
        *map(str, model.notes),
        explain_fit(model),
        *explain_coefficients(model, level),
    ]


def _summary(model: Model) -> pd.DataFrame:
    name = r_squared_name(model)
    labels = _FIGURES | {"r_squared": name, "adj_r_squared": f"{name}, adjusted"}
    figures = [(label, getattr(model.summary, key)) for key, label in labels.items()]
    return pd.DataFrame([pair for pair in figures if math.isfinite(pair[1])], columns=["Figure", "Value"])
