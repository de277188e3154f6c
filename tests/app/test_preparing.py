"""Preparing data on the pages."""

from functools import partial
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from core.work.preparing import add_column, edit_column, remove_column
from tests.app.driver import App, plain
from ui.panels.data.columns import change, edit_cells
from ui.state import keeping, scene
from ui.state.steps import take_step, undo


def births():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(16, 45, 90), "race": random.integers(1, 4, 90)})
    frame = frame.assign(
        smoke=random.integers(0, 2, 90), day=pd.date_range("2024-01-01", periods=90, freq="4D")
    )
    return frame.assign(weight=(3000 + 20 * frame.age - 300 * frame.smoke + random.normal(0, 99, 90)).round())


def type_in(app, label, text):
    next(box for box in app.test.text_input if plain(box.label) == label).set_value(text)
    return app.run()


def made(app):
    return [column.name for column in app.document.selection.preparation.columns if column.is_made]


def test_a_formula_is_mended_previewed_added_and_undone():
    app = App("data", births(), tab="new_column")
    assert "Did you mean “age”?" in type_in(app, "Formula", "1 / (aeg - 20)").click("Add the column").text
    assert not made(app)
    assert "Division by zero leaves" in type_in(app, "Formula", "1 / (age - 16)").text
    assert "is taken" in type_in(app, "Name", "race").click("Add the column").text
    assert made(type_in(app, "Name", "inverse").click("Add the column")) == ["inverse"]
    assert not made(app.do(undo))


def test_the_menu_makes_columns():
    app = App("data", births(), tab="new_column")
    ways = [
        "ratio",
        "center",
        "standardize",
        "log1p",
        "sqrt",
        "reciprocal",
        "bins",
        "lump",
        "lag",
        "diff",
        "date",
    ]
    for way in ways:
        app.pick("Make", way).click("Add the column")
    assert len(made(app)) == len(ways)


def test_codes_raise_a_question_above_the_model():
    app = App("multiple", births())
    assert "race" not in app.state.drawn.spec.predictors
    assert "Numbers or categories?" in app.pick("Predictors", ["age", "race"]).text
    assert "Numbers or categories?" not in app.click("Categories").text
    assert "race[2]" in app.equation


def test_the_columns_table_edits_every_field():
    cells = {"name": "years ", "label": "Age", "unit": "y", "kind": "number", "missing": "16, 17"}
    app = App("data", births(), tab="columns").do(edit_cells, "age", cells)
    row = app.tables["Columns"].iloc[0]
    assert list(row[:5]) == ["years", "Age", "y", "number", "16; 17"]
    assert row.Missing == (births().age < 18).sum() > 0


@pytest.mark.parametrize("address", ["simple", "polynomial", "categorical", "gradient_descent"])
def test_a_page_of_numbers_survives_their_becoming_categories(address):
    app = App(address, births(), x="race", xs=["race"], group="smoke").visit("data")
    app.do(partial(change, "Change the type", "race", kind="category"))
    assert app.visit(address).charts
    assert not app.refused


def test_predict_and_the_charts_take_the_original_columns():
    app = App("multiple", births())
    app.do(take_step, "Add", partial(add_column, name="square", formula="(age - mean(age))^2"))
    app.do(edit_cells, "age", {"label": "Age", "unit": "years"})
    app.pick("Predictors", ["age", "square", "smoke"]).set(tab="effects")
    assert "Effect of square" not in app.charts
    assert app.charts["Effect of Age"].x.title == "Age (years)"
    assert app.charts["Effect of smoke"].x.labels == ("0", "1")
    app.visit("predict")
    assert list(app.tables["Values used"].Predictor) == ["Age (years)", "smoke"]
    assert app.charts["Contributions"]


def test_reshaping_and_going_back():
    wide = pd.DataFrame(
        {"country": list("ABCDEF"), **{str(2000 + at): np.arange(6) ** at / 7 for at in range(5)}}
    )
    app = App("data", wide, tab="reshape").click("Reshape the table")
    assert app.document.selection.rows().frame.shape == (30, 3)
    assert app.visit("multiple").equation.startswith("value =")
    app.visit("data").click("Go back to the earlier shape")
    assert app.visit("multiple").charts


def test_a_link_holds_the_preparation():
    app = App("multiple", "auto").do(
        take_step, "Add", partial(add_column, name="ratio", formula="horsepower / weight")
    )
    app.pick("Predictors", ["ratio"])
    links = []
    app.do(lambda: links.append(scene.query()))
    assert App("multiple", link=dict(parse_qsl(links[0][1:]))).equation == app.equation


def test_a_step_says_what_it_did_to_models_and_columns_elsewhere():
    app = App("multiple", births())
    app.do(take_step, "Add", partial(add_column, name="years", formula="age - 20"))
    app.set(y="weight", xs=["years", "smoke"]).keep("First")
    assert (
        "Undo brings" not in app.do(take_step, "Rename", partial(edit_column, column="smoke", name="s")).text
    )
    assert "done to “s”. Undo brings" in app.do(keeping.reopen, app.document.kept[0]).text
    app.visit("data").do(take_step, "Remove", partial(remove_column, name="years"))
    assert "The model on “Multiple regression” has lost “years”." in app.text
