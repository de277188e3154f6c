"""The regression table, the report and the downloads, through their controls."""

import io
import runpy
import shutil
import subprocess
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest

from core.data.preparing.editing import Editor
from core.data.preparing.steps import Preparation
from core.data.selection import Between, DropLevels
from core.export import python_script, r_script, script_data
from core.model.fitting import fit_spec
from core.specs.spec import Spec
from core.work.preparing import edit_column
from core.work.scripts import source_of
from core.work.tables import File, Selection, import_table
from tests.app.driver import App
from tests.export.test_pictures import words_of
from tests.models.tables import mixed_table
from tests.reference import require
from ui.charts import images, palette, slides
from ui.charts.standalone import Look
from ui.render.documents import word_file
from ui.render.report import Report
from ui.state.steps import take_step


def two_models():
    app = App("multiple", "carseats", xs=["Price"]).keep("Small")
    return app.pick("Predictors", ["Price", "Age", "ShelveLoc"]).keep("Large")


def table_of(app):
    return app.tables["Regression of Sales"]


def press(app, key):
    app.test.session_state["compare.table_names"] = True
    app.test.button(key).click()
    return app.run()


def test_the_report_takes_the_table_as_it_was_arranged():
    app = two_models().visit("compare").open_menu("table_names")
    press(app, "data.table_models/Large/-1")
    press(app, "data.table_terms/Age/-1")
    app.test.session_state["compare.table_names"] = True
    next(box for box in app.test.text_input if box.placeholder == "Age").set_value("Mean age")
    arranged = table_of(app.run())
    assert arranged.headings == ("Term", "Large", "Small")
    assert arranged.frame.Term[:6:2].tolist() == ["Intercept", "Mean age", "Price"]
    assert table_of(app.click("Open").visit("report")) == arranged


def test_the_report_holds_the_chosen_sections_also_in_word():
    app = two_models().visit("report")
    assert all(words in app.text for words in ("“Small” explained", "Breusch-Pagan", "Partial η²"))
    app.set(with_checks=False, with_charts=False, with_comparison=False)
    assert "Breusch-Pagan" not in app.text
    report = next(each for each in reversed(app.state.cache.values()) if isinstance(each, Report))
    document = docx.Document(io.BytesIO(word_file(report.title, list(report.parts()))))
    assert [cell.text for cell in document.tables[0].rows[0].cells] == ["Term", "Small", "Large"]
    assert len(document.inline_shapes) == 1  # the adjusted means
    assert any("made with Fitline" in paragraph.text for paragraph in document.paragraphs)


def test_a_step_reaches_the_forest_plot_and_a_bad_one_is_explained():
    app = App("logistic", mixed_table()[["b", "x", "z"]], y="b", xs=["x", "z"], tab="ratios")
    per_one = app.tables["Odds ratios"].rows[0].cells[1].exact
    chart = app.set(**{"data.step:x": "2.5"}).charts["Odds ratios"]
    assert (chart.x.scale, chart.y.labels[0]) == ("log", "x (per 2.5)")
    assert chart.layers[-1].table["x"][0] == pytest.approx(per_one**2.5)
    assert "stays 1" in app.set(**{"data.step:x": "-3"}).text


def test_the_moderators_slider_moves_the_slope():
    app = App("multiple", "carseats", xs=["Price", "Age"], interactions=[["Age", "Price"]])
    _, slope, _, change = app.tables["Coefficients"].Estimate
    app.set(tab="simple_slopes", slope_of="Price", **{"slope_at:Age": 30})
    assert app.charts["Simple slopes"].layers[-1].table["y"][0] == pytest.approx(slope + 30 * change)


def test_a_picture_loses_its_slider_marks_and_can_be_coloured():
    app = App("multiple", "carseats", xs=["Price", "Age"])
    chart = slides.without_slider_marks(app.charts["Prediction"])
    assert palette.GUESS not in {layer.colour for layer in chart.layers}
    towns = pd.Series(np.resize(["서울", "부산"], 1000))
    words = " ".join(words_of(images.svg(slides.coloured_by(chart, towns), Look(title="매출과 가격"))))
    assert all(text in words for text in ("매출과 가격", "서울", "부산"))


@pytest.fixture
def prepared_scripts(tmp_path):
    frame = mixed_table().rename(columns={"z": "면적 (m²)", "w": "C"})
    frame.loc[frame.index[::11], "x"] = None
    table = import_table(File("table.csv", frame.to_csv(index=False).encode()))
    made = Preparation(Editor(table.data, ()).adding("ratio", "x / C"))
    filters = Between("year", 1960, None), DropLevels("g", ("c",))
    selection = replace(Selection(table, filters, (5, 8)), preparation=made)
    model = fit_spec(selection.rows().frame, Spec("y", ("ratio", "면적 (m²)", "g"), cluster="wide"))
    source = source_of(selection, model)
    (tmp_path / "data.csv").write_bytes(script_data(model, source))
    (tmp_path / "model.py").write_text(python_script(model, source=source), "utf-8")
    (tmp_path / "model.R").write_text(
        r_script(model, source=source) + 'write(table[, 2], "errors", 1)\n', "utf-8"
    )
    return sorted(model.coefficients.std_error)


def test_scripts_make_the_columns_from_the_rows_used(prepared_scripts, tmp_path):
    written = pd.read_csv(tmp_path / "data.csv")
    assert ("c" in set(written.g), "ratio" in written, "year" in written) == (False, False, False)
    found = runpy.run_path(str(tmp_path / "model.py"))["table"].std_error
    assert sorted(found) == pytest.approx(prepared_scripts)
    require(shutil.which("Rscript"), "R is not installed")
    subprocess.run(["Rscript", "model.R"], cwd=tmp_path, check=True, capture_output=True)
    assert sorted(np.loadtxt(tmp_path / "errors")) == pytest.approx(prepared_scripts, rel=1e-6)


def test_models_and_typed_names_outlast_a_renaming():
    app = two_models().visit("compare").open_menu("table_names")
    app.test.session_state["compare.table_names"] = True
    next(box for box in app.test.text_input if box.placeholder == "Age").set_value("Mean age")
    app.run().visit("multiple")
    renamed = edit_column(edit_column(app.document, "Sales", name="Sold"), "Age", name="Years")
    app.do(take_step, "Rename", lambda _: renamed)
    table = app.keep("Renamed").visit("report").tables["Regression of Sold"]
    assert table.headings == ("Term", "Small", "Large", "Renamed")
    ((_, _, large, same),) = table.frame[table.frame.Term == "Mean age"].to_numpy()
    assert large == same != ""
