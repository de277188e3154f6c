"""The workbook is given new inputs, recalculated by LibreOffice, and compared with the model."""

import io
import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from openpyxl.utils.escape import unescape

from core.data.formulas.functions import FUNCTIONS
from core.data.formulas.tree import Call, nodes
from core.export import workbook
from core.export.data import fields_of
from core.model.dates import in_periods
from tests.export.cases import CASES, LEVELS, NAMES, NOTES, case, computed_model
from tests.reference import require

LEVEL = 0.9
MISTAKES = {
    "unseen level": ("plain", {"g": "B"}, "Check the inputs"),
    "text for a number": ("plain", {"x": "five"}, "Check the inputs"),
    "blank": ("plain", {"x": None}, "Check the inputs"),
    "no logarithm": ("rich", {"z": -1}, "Check the inputs"),
    "no such cell": ("empty cell", {"g": "c", "h": "v"}, "No fitted row is like this"),
    "twins apart": ("redundant", {"x": 1, "twin": 1}, "No fitted row is like this"),
}


ROWS_TYPED = (2, 3, 4, 5, 6, 7, 10, 15)


def in_days(column, start=0):
    return (column - pd.Timestamp(0)) / pd.Timedelta(days=1) + start if column.dtype.kind == "M" else column


def opened(model, **options):
    return openpyxl.load_workbook(io.BytesIO(workbook(model, NOTES, LEVEL)), **options)


def typed(model, values):
    book = opened(model)
    for label, cell, _ in book["Predict"].iter_rows(min_row=4):
        if label.value in values:
            cell.value = values[label.value]
            if isinstance(cell.value, str):
                cell.data_type = "s"
    return book


def second_row(model):
    rows = model.matrix.rows.subset(np.array([1]))
    return {
        field.name: next(iter(rows.level_counts(field.column)))
        if field.kind == "category"
        else rows.numbers(field.column)[0] + 25_569 * (field.kind == "date")
        for field in fields_of(model)
    }


def results(book):
    rows = book["Predict"].iter_rows(min_row=4)
    return [cell.value for _, cell, _ in rows if cell.font.bold]


def assert_predicts(book, model, position):
    row = model.matrix.rows.frame(model.spec.predictors).iloc[[position]]
    expected = model.predict(row, LEVEL).iloc[0, : 5 if model.spec.group is None else 1].dropna()
    assert_allclose(
        [value for value in results(book) if value != "Undefined"],
        expected.astype(float),
        rtol=1e-8,
        atol=1e-12,
    )


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    require(shutil.which("soffice"), "LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("workbooks")
    # openpyxl saves no cached values, so whatever comes back was calculated.
    for kind in CASES:
        model = case(kind)
        typed(model, second_row(model)).save(folder / f"{kind}.xlsx")
    for name, (kind, values, _) in MISTAKES.items():
        typed(case(kind), values).save(folder / f"{name}.xlsx")
    for row in ROWS_TYPED:
        model = computed_model()
        cells = {name: in_days(model.table[name], 25_569).loc[row] for name in model.inputs.originals}
        book = typed(model, {name: None if pd.isna(value) else value for name, value in cells.items()})
        book.save(folder / f"computed {row}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True)
    return lambda name: openpyxl.load_workbook(folder / "out" / f"{name}.xlsx", data_only=True)


@pytest.mark.parametrize("kind", CASES)
def test_cached_values(kind):
    model = case(kind)
    book = opened(model, data_only=True)
    assert_predicts(book, model, 0)
    table = pd.DataFrame(list(book["Coefficients"].values)[1:]).iloc[:, 1:].astype(float)
    assert_allclose(table, in_periods(model, model.coefficients_at(LEVEL)).iloc[:, 1:], rtol=1e-14)


@pytest.mark.parametrize("kind", CASES)
def test_live_formulas(kind, recalculated):
    assert_predicts(recalculated(kind), case(kind), 1)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_bad_input_gets_a_reason_and_no_number(name, recalculated):
    assert set(results(recalculated(name))) == {MISTAKES[name][2]}


@pytest.mark.parametrize("row", ROWS_TYPED)
def test_computed_columns_follow_from_what_is_typed(row, recalculated):
    """Every function of the formula language, in rows with gaps and with divisions by zero."""
    model, sheet = computed_model(), recalculated(f"computed {row}")["Working"]
    found = dict(reversed(list(sheet.values)))
    for name in model.spec.predictors:
        expected = in_days(model.table[name]).loc[row]
        if pd.isna(expected):
            assert str(found[name]).startswith("#"), name
        else:
            assert found[name] == (expected if isinstance(expected, str) else pytest.approx(expected)), name


def test_only_what_a_row_cannot_give_is_typed():
    used = {
        each.function
        for column in computed_model().codebook.columns
        for each in nodes(column.tree)
        if isinstance(each, Call)
    }
    assert used == set(FUNCTIONS)
    rows = opened(computed_model())["Predict"].iter_rows(min_row=4)
    yellow = {label.value for label, cell, _ in rows if cell.fill.fgColor.rgb == "FFFFF6CC"}
    assert yellow == {"x", "z", "g", "when", "lagged", "changed"}


def test_text_stays_text():
    book = opened(case("names"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    texts = {unescape(cell.value) for cell in cells if cell.data_type == "s"}
    assert texts >= {*NAMES[1:5], *LEVELS, *NOTES}
    assert not any(re.search(r"(?<!\d)1\+1", cell.value) for cell in cells if cell.data_type == "f")
    assert len(book["Predict"].data_validations.dataValidation) == 2
