"""What the report and the other exports hold of the user's work, and how they are stopped."""

import io
import re
import runpy
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import Dataset, Interaction, Season, fit, regression_table
from core.data.preparing.editing import Editor
from core.data.preparing.steps import Preparation, Reshaping, ToLong
from core.data.selection import KeepLevels
from core.export import python_script, r_script, script_data, workbook
from core.inference.slopes import Moderation
from core.progress import watching
from core.reporting.contents import Paragraph
from core.reporting.frames import tabulated
from core.reporting.model_tables import slopes_table
from core.wording import explain_finding
from core.wording.equation import equation, whole_equation
from core.work.scripts import source_of
from core.work.tables import Selection, Table
from tests.app.driver import App
from tests.models.tables import mixed_table
from ui.render.report import Report, Reported


def report_of(model, **options):
    data = Dataset("table", model.table)
    entries = (Reported("A", data, model, Selection(Table(data))),)
    return Report(entries, entries, regression_table({"A": model}), **options)


def test_the_whole_equation_predicts_as_the_model_does():
    model = fit(mixed_table(), "y", ["x", "wide", Season("day", "quarter")])
    text, row = whole_equation(model), mixed_table().iloc[[0]]
    assert "more terms" in equation(model)
    constant, *terms = re.split(" (?=[+−] )", text.removeprefix("y = "))
    sizes = {
        name: float(size.replace("−", "-").replace(" ", "")) for size, name in (t.split(" × ") for t in terms)
    }
    assert list(sizes) == model.coefficient_names[1:]
    own = [name for name in sizes if row.wide.item() in name or f"Q{row.day.item().quarter}" in name]
    predicted = float(constant) + sizes["x"] * row.x.item() + sum(map(sizes.get, own))
    assert predicted == pytest.approx(model.predict(row).estimate.item(), rel=1e-6)
    assert Paragraph(f"In full: {text}") in report_of(model, sections=("words",)).parts()
    assert (text,) in openpyxl.load_workbook(io.BytesIO(workbook(model)))["Notes"].values


def test_models_side_by_side_give_a_dates_slope_per_the_same_period():
    frame = mixed_table()
    long, short = (fit(rows, "y", ["day"]) for rows in (frame, frame[frame.day < "2020-05"]))
    found = regression_table({"Long": long, "Short": short}, decimals=6).frame.iloc[2]
    assert found.Term == "day (per year)"
    assert [float(found.Long), float(found.Short)] == pytest.approx(
        [each.estimates[1] * 365.25 for each in (long, short)], abs=1e-6
    )


def test_simple_slopes_of_a_date_name_their_period():
    model = fit(mixed_table(), "y", ["day", "g", Interaction("day", "g")])
    assert "Slope of day (per year)" in slopes_table(Moderation(model, "day", "g"), None).headings


def test_one_separated_level_does_not_hide_the_finding():
    finding = explain_finding(fit(mixed_table(), "b", ["x", "lone"], family="binomial"))
    assert re.fullmatch(r"An increase of 1 in “x” .* no finite estimate for “lone\[rare\]”\.", finding)


def test_the_report_has_the_separate_fits_that_the_user_made():
    app = App("multiple", "carseats", xs=["Price", "Age"])
    assert not any("separately" in title for title in app.visit("report").tables)
    app.visit("multiple").set(separately="US")
    table = app.visit("report").tables["Regression of Sales, separately by US"]
    rows = app.document.selection.rows().frame.query("US == 'Yes'")
    assert table.frame.Yes[2] == f"{fit(rows, 'Sales', ['Price', 'Age']).estimates[1]:.3f}"


def test_the_report_ranks_on_the_folds_of_the_compare_page():
    app = App("multiple", "carseats", xs=["Price"]).keep("A").set(xs=["Price", "Age"]).keep("B")
    app.visit("compare").set(scheme="group", group="Education", folds=3)
    frames = (table for table in app.tables.values() if isinstance(table, pd.DataFrame))
    on_screen = tabulated("", next(frame for frame in frames if "Behind the best" in frame))
    table = app.visit("report").tables["Held-out error"]
    assert table.frame.equals(on_screen.frame)
    assert table.notes[0] == "Held out by 3 folds, each with whole groups of Education."


def test_the_report_has_the_readings_that_the_user_made():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, np.nan], "y": [2.1, 3.9, 6.2, 7.9, 10.1, 5.0]}, range(2, 8))
    report = report_of(model := fit(frame, "y", ["x"]), sections=("readings",))
    assert not report.parts()
    entries = (replace(report.entries[0], is_calibration=True, measured=7.0),)
    _, table = replace(report, entries=entries, detailed=entries).parts()
    intercept, slope = model.estimates
    assert table.column(0) == ["Typed", "Row 7"]
    assert [cell.exact for cell in table.column(2)] == pytest.approx((np.array([7, 5]) - intercept) / slope)


def test_the_report_page_takes_the_measurement_from_the_calibration():
    app = App("simple", "carseats", calibration=True, measured=7.0)
    assert app.visit("report").tables["Values read from the line"].frame.iloc[0, :2].tolist() == [
        "Typed",
        "7.000",
    ]


DATA = Dataset("table", mixed_table()[["x", "y", "z", "h"]])
CONSENTING = (KeepLevels("h", ("u",)),)
LAGGED = Preparation(Editor(DATA, ()).adding("made", "lag(x)"))
STACKED = ToLong(("x", "z"), "wave", "made")


@pytest.mark.parametrize(
    ("choices", "header"),
    [
        ({"preparation": LAGGED}, {"x", "y"}),
        ({"preparation": LAGGED, "filters": CONSENTING}, {"made", "y"}),
        ({"preparation": Preparation((), Reshaping(STACKED, Preparation()))}, {"x", "z", "y"}),
        ({"preparation": Preparation((), Reshaping(STACKED, Preparation(), CONSENTING))}, {"made", "y"}),
    ],
)
def test_a_row_that_was_left_out_is_not_handed_in_even_where_a_column_needs_it(choices, header, tmp_path):
    selection = Selection(Table(DATA), **choices)
    model = fit(selection.rows().frame, "y", ["made"])
    source = source_of(selection, model)
    (tmp_path / "data.csv").write_bytes(script_data(model, source))
    (tmp_path / "model.py").write_text(python_script(model, source=source), "utf-8")
    written = pd.read_csv(tmp_path / "data.csv", index_col=0)
    assert set(written) == header
    assert written.y.round(9).isin(DATA.frame.y[DATA.frame.h == "v"].round(9)).any() == ("made" not in header)
    found = runpy.run_path(str(tmp_path / "model.py"))["table"]
    assert found.estimate.tolist() == pytest.approx(model.estimates)


class Stop(BaseException):
    pass


JOBS = {
    "Writing the report": lambda model: report_of(model).parts,
    "Making the regression table": lambda model: lambda: regression_table({"A": model}),
    "Writing the Word file": lambda model: regression_table({"A": model}).to_docx,
    "Writing the LaTeX table": lambda model: regression_table({"A": model}).to_latex,
    "Making the workbook": lambda model: lambda: workbook(model),
    "Writing data.csv": lambda model: lambda: script_data(model),
    "Writing the R script": lambda model: lambda: r_script(model),
    "Writing the Python script": lambda model: lambda: python_script(model),
}


@pytest.mark.parametrize("words", JOBS)
def test_an_export_says_how_far_it_is_and_can_be_stopped(words):
    work, heard = JOBS[words](fit(mixed_table(), "y", ["x", "wide"])), []

    def stop(job):
        raise Stop

    with watching(lambda job: heard.append((job.words, job.done or 0))):
        work()
    assert heard[0][0] == words
    assert 0 < heard[-1][1] <= 1
    with watching(stop), pytest.raises(Stop):
        work()
