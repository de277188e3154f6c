"""Whatever is handed in, with any two choices, holds R's numbers in the screen's units."""

import io
import re
import runpy
import shutil
import subprocess
from html import unescape

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import FitlineError, regression_table
from core.export import python_script, workbook
from core.work.scripts import source_of
from tests.crossing.cases import CASES, assert_close, fitted, new_rows
from tests.reference import require
from ui.charts.plot import Chart
from ui.render.documents import html_file, word_file
from ui.render.report import Report, Reported

each_case = pytest.mark.parametrize("case", CASES, ids=str)


def as_on_screen(case, answers):
    """R's estimates and any errors, with the date's slope per year."""
    per = [365.25 if name == "day" else 1 for name in fitted(case)[2].coefficient_names]
    return np.array([answers[name] for name in ("estimate", "std_error") if name in answers]).T * np.c_[per]


def assert_same_rows(found, expected):
    """Each language orders a formula's columns in its own way."""
    found = np.asarray(found, float)[:, : expected.shape[1]]
    assert_close(found[found[:, 0].argsort()], expected[expected[:, 0].argsort()], 1e-4)


@each_case
def test_the_r_script(case, in_r):
    assert_same_rows(np.array(in_r[case]["script"]).T, as_on_screen(case, in_r[case]))


@each_case
def test_the_python_script(case, in_r, script_folders):
    selection, _, model = fitted(case)
    if model.is_shrunk and case.family == "Poisson":
        with pytest.raises(FitlineError, match="Use the R script"):
            python_script(model)
        return
    script = script_folders[case] / "model.py"
    script.write_text(python_script(model, source=source_of(selection, model)), "utf-8")
    assert_same_rows(runpy.run_path(str(script))["table"], as_on_screen(case, in_r[case]))


@each_case
def test_the_scripts_data_holds_only_the_rows_and_columns_used(case, script_folders):
    model, data = fitted(case)[2], pd.read_csv(script_folders[case] / "data.csv", index_col=0)
    assert data.index.tolist() == model.row_labels.tolist()
    assert set(data) == model.codebook.lineage(model.spec.columns) - {"ratio", "size"}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """Each workbook after the file's own cells of another row are typed into it."""
    require(shutil.which("soffice"), "LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("workbooks")
    for at, case in enumerate(CASES):
        book, row = openpyxl.load_workbook(io.BytesIO(workbook(fitted(case)[2]))), new_rows(case).iloc[-1]
        for label, cell, _ in book["Predict"].iter_rows(min_row=4):
            cell.value = row.get(label.value, cell.value)
        book.save(folder / f"{at}.xlsx")  # without cached values, so whatever comes back was calculated
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    books = sorted(folder.glob("*.xlsx"))
    for start in range(0, len(books), 200):  # it ignores files beyond about 250
        subprocess.run([*command, *books[start : start + 200]], check=True, capture_output=True)
    return lambda case: openpyxl.load_workbook(folder / "out" / f"{CASES.index(case)}.xlsx", data_only=True)


@each_case
def test_the_workbook(case, in_r, recalculated):
    book, model = recalculated(case), fitted(case)[2]
    coefficients = pd.DataFrame(list(book["Coefficients"].values)[1:]).set_index(0)
    assert_same_rows(coefficients, as_on_screen(case, in_r[case]))
    assert ("day (per year)" in coefficients.index) == case.date
    # It says that it is for an exposure of 1, a typical weight and a typical group.
    expected = model.predict(new_rows(case).drop(columns=["t", "w", "site"])).iloc[-1, :5].dropna()
    found = [cell.value for _, cell, _ in book["Predict"].iter_rows(min_row=4) if cell.font.bold]
    assert_close(found, expected.astype(float)[: 5 if model.spec.group is None else 1], 1e-8)


def numbers_in(text):
    """Those with six decimals or more."""
    text = re.sub(r"\\phantom\{[^}]*\}|<style>.*?</style>", "", text).replace("$-$", "-")
    return np.array(re.findall(r"-?\d+\.\d{6,}", text.replace(",", " ")), float)


def text_of_word(content):
    return " ".join(
        node.text or "" for node in docx.Document(io.BytesIO(content)).element.iterfind(".//{*}t")
    )


@each_case
def test_the_regression_table_and_the_report(case, in_r):
    selection, data, model = fitted(case)
    side_by_side, apa = (
        regression_table({"A": model}, style=style, decimals=6, ratios=False)
        for style in ("economics", "apa")
    )
    entries = (Reported("A", data, model, selection, separately="h"),)
    # tests/export draws the charts, which takes seconds.
    parts = [part for part in Report(entries, entries, side_by_side).parts() if not isinstance(part, Chart)]
    page, document = unescape(html_file("", parts)), text_of_word(word_file("", parts))
    files = [page, document, side_by_side.to_latex(), side_by_side.to_csv().decode(), apa.to_html()]
    expected = as_on_screen(case, in_r[case]).ravel()
    for text in files:
        misses = np.abs(numbers_in(text)[:, None] - expected).min(axis=0)
        assert (misses < 1e-6 + 3e-5 * np.abs(expected)).all()
    assert not re.search(r"\b(nan|inf|None)\b|= –|\(–", document)
    wanted = {"separately by h": True, "Adjusted means of": model.has_tests, "(per year)": case.date}
    wanted |= {"“ratio” = x / u": case.computed, "is not “d”": case.filtered, "3, 10, 11, 57": case.excluded}
    assert {words: words in document for words in wanted} == wanted
