"""Every page on its own example, on links, and on the figures that it should show."""

import json

import altair as alt
import numpy as np
import pandas as pd
import pytest

from tests.app.driver import PAGES, App
from tests.reference import reference_file
from ui.charts import vega
from ui.render import markup
from ui.state.steps import take_step

MODEL_PAGES = [address for address, page in PAGES.items() if page.prompts]
PROMPTS = [(address, str(at + 1)) for address in MODEL_PAGES for at in range(len(PAGES[address].prompts))]


@pytest.mark.parametrize("address", ["home", *PAGES])
def test_a_page_opens_on_a_picture_and_every_tab_works(address):
    app = App(address)
    assert app.charts or "The table" in app.tables
    for _ in app.each_tab():
        assert not app.refused
        app.assert_no_empty_chart()


def test_the_walk_through_the_tabs_opens_every_view_of_the_tests():
    app = App("multiple", "penguins")
    others = set(app.state.drawn.tabs) - {"tests"}
    views = [each.document.page("multiple").settings["test"] for each in app.each_tab(skipping=others)]
    assert views == ["terms", "shares_of_r", "levels", "standardised", "bootstrap"]


@pytest.mark.parametrize("address", MODEL_PAGES)
def test_a_model_page_shows_its_equation_figures_table_and_maths(address):
    app = App(address)
    assert "R²" in app.text
    assert "Coefficients" in app.set(tab="coefficients").tables
    assert 2 <= len(PAGES[address].prompts) <= 5
    assert app.set(tab="The maths").test.latex


@pytest.mark.parametrize("address", ["simple", "logistic", "predict", "bias_variance"])
def test_specs_are_valid_vega_lite(address):
    def with_plain_title(value):
        """Vega-Lite takes an expression for an axis's title, though its schema does not say so."""
        return value | {"title": value["title"]["expr"]} if isinstance(value.get("title"), dict) else value

    for chart in App(address).charts.values():
        spec = json.loads(json.dumps(vega.spec_of(chart, selectable=True)), object_hook=with_plain_title)
        assert alt.LayerChart.from_dict(spec).layer


@pytest.mark.parametrize(("address", "number"), PROMPTS)
def test_a_prompt_sets_its_scene(address, number):
    app, prompt = App(address, "penguins", link={"try": number}), PAGES[address].prompts[int(number) - 1]
    assert app.document.sample == prompt.source
    assert app.state.desk.chosen.id == "penguins"
    assert prompt.hint in app.text
    assert app.charts
    app.assert_no_empty_chart()


def test_advertising():
    app = App("simple", reference_file("textbook/Advertising.csv").read_bytes())
    assert "Sales = 7.033 + 0.04754 × TV R² 0.612" in app.text  # summary(lm(Sales ~ TV))


def test_diabetes():
    estimates = App("multiple").tables["Coefficients"].set_index("Term").Estimate
    # LinearRegression().fit(*load_diabetes(return_X_y=True))
    assert estimates[["Intercept", "bmi", "s1"]].tolist() == pytest.approx([152.13, 519.8, -792.2], abs=0.05)


def test_missing_rows_are_counted():
    assert "333 of 344 rows used" in App("multiple", "penguins").text


def test_snapping_gives_the_least_sse():
    text = App("simple").click("Snap to the best").text.split()
    assert text[text.index("SSE") + 1] == text[text.index("Best") + 2]


def test_a_link_reproduces_the_scene():
    first = App("multiple", "auto", xs=["weight", "year"], log_y=True, **{"at:year": 80})
    first.do(take_step, "Exclude", lambda old: old.with_rows(excluded=(3, 4)))
    assert "Rows used 390" in first.text
    assert App("multiple", link=first.link).text == first.text


@pytest.mark.parametrize(
    "link", [{"degree": "nan", "x": "?", "data": "?"}, {"exclude": "a", "filters": "[1]"}, {"try": "9"}]
)
def test_a_mangled_link_opens_the_default_scene(link):
    assert App("polynomial", link=link).text == App("polynomial").text


def test_reset_returns_to_the_default():
    assert App("polynomial", degree=9, **{"data.noise": 3}).click("Reset").text == App("polynomial").text


def test_unsuitable_data_is_explained_and_the_example_is_one_click_away():
    app = App("logistic", b"a,b\n" + b"".join(b"%d.5,%d.5\n" % (at * 7 % 40, at * at) for at in range(40)))
    assert "needs a column with two values" in app.text
    assert "log-odds(diagnosis = benign)" in app.click("on its example").text
    assert app.click("Back to table.csv").refused


def test_separation_offers_ridge():
    app = App("logistic", xs="*")
    assert "no finite estimate exists" in app.text
    app.click("Use ridge").set(standardise=False, c=1)
    assert "Accuracy 95.8%" in app.text  # LogisticRegression(C=1, solver="newton-cholesky", tol=1e-12)
    assert "p" not in app.tables["Coefficients"]


def test_the_dummy_trap_is_explained_and_changes_no_prediction():
    dummy, trapped = App("categorical"), App("categorical", coding="One-hot", trap=True)
    assert "5 columns but rank 4" in trapped.text
    predictions = (app.charts["Predictions by group"].layers[1].table["x"] for app in (dummy, trapped))
    np.testing.assert_allclose(*predictions)


def test_the_lasso_starts_from_the_users_own_predictors():
    app = App("multiple", "auto", xs=["weight", "year"]).visit("regularization")
    assert app.tables["Coefficients"].Term.tolist() == ["Intercept", "weight", "year"]


def test_the_diamond_prompt_lands_on_a_corner():
    assert "Exactly zero 1 of 2" in App("regularization", link={"try": "2"}).text


def test_a_suspected_code_for_missing_takes_one_click():
    app = App("data", reference_file("messy/it_AirQualityUCI.csv").read_bytes())
    assert "Missing cells 16,701" in app.click("Treat -200 as missing").text  # sum(air == -200)


def test_the_builder_takes_any_degree_that_a_remedy_can_offer():
    app = App("multiple", "auto", xs=["weight"], powers=["weight"], **{"degree:weight": 17})
    assert app.tables["Coefficients"].Term.iloc[-1] == "weight¹⁷"


def test_a_table_shows_text_that_looks_like_midnight_whole():
    assert "open 00:00:00" in markup.table(pd.DataFrame({"shift": ["open 00:00:00"]}))


def overrule(app, field, value):
    app.test.selectbox(key=f"{app.work.id}/data/import/{field}").set_value(value)
    return app.run().document.table.data.frame


def test_the_separator_and_header_can_be_overruled():
    app = App("data", b"a;b\nc;d\n1;2\n3;4\n", tab="Import choices")
    assert list(overrule(app, "header_row", "Row 2")) == ["c", "d"]
    assert list(overrule(app, "separator", "Bar")) == ["c;d"]


def test_the_sheet_can_be_overruled(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in ("first", "second"):
            pd.DataFrame({name: [1, 5, 2], "y": [2, 7, 4]}).to_excel(book, sheet_name=name, index=False)
    app = App("data", (tmp_path / "book.xlsx").read_bytes(), tab="Import choices")
    assert list(overrule(app, "sheet", "second")) == ["second", "y"]


def test_divergence_is_explained_and_mended():
    app = App("gradient_descent", link={"try": "1"})
    assert "Diverging" in app.text
    assert "It arrives" in app.click("Use a stable rate").text


def test_moving_alpha_or_the_threshold_repeats_no_cross_validation(monkeypatch):
    lasso, logistic = App("regularization"), App("logistic", tab="Performance")
    for module in ("core.path", "core.validation"):
        monkeypatch.setattr(f"{module}.split_rows", lambda *_: pytest.fail("cross-validated again"))
    assert "Exactly zero 8 of 10" in lasso.set(alpha=30).text
    before = logistic.tables["Training and held-out figures"]
    assert not before.equals(logistic.set(threshold=0.2).tables["Training and held-out figures"])


def test_a_remedy_shows_before_and_after_and_can_be_undone():
    app = App("simple", "auto", tab="Checks")
    before = app.text
    app.click("squared")
    assert app.address == "multiple"
    assert "horsepower²" in app.text
    assert app.tables["Before and after"].set_index("").loc["R²"].tolist() == [
        "0.606",
        "0.688",
    ]  # ISL, table 3.10
    assert app.click("Undo this").text == before
