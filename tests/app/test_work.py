"""Nothing that a user has built is lost or changes behind their back."""

import io

import numpy as np
import pandas as pd
import pytest

from core import Interaction, fit, open_work
from core.data.selection import KeepLevels
from core.wording.equation import equation
from core.work.archive import save
from core.work.tables import File
from tests.app.driver import App
from tests.saving.test_saving import FORMAT_1
from ui.state import opening
from ui.state.steps import take_step


def cities(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(1, 9, (60, 7)).round(2), columns=["area", *"bcdefg"])
    frame["city"], frame["sold"] = ["Austin", "Dallas"] * 30, random.choice(["no", "yes"], 60)
    slope = np.where(frame.city == "Austin", 2, 5)
    return frame.assign(price=(slope * frame.area + random.normal(size=60)).round(2))


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


def with_rows(app, **rows):
    return app.do(take_step, "Change the rows", lambda old: old.with_rows(**rows))


def estimates(app):
    return app.tables["Coefficients"].Estimate.tolist()


def compared(app):
    """Each model's estimates in the regression table."""
    app.visit("compare").set(**{"data.table_decimals": 8, "data.table_stars": "none"})
    (table,) = (each for title, each in app.tables.items() if title.startswith("Regression of"))
    estimates = table.frame.set_index("Term")[:"N"][:-1].drop(index="")
    return estimates.apply(lambda cells: pd.to_numeric(cells.str.replace(",", ""), errors="coerce"))


def test_kept_models_hold_their_own_rows_and_are_not_ranked_without_shared_ones():
    app, frame = App("multiple", cities()).pick("Predictors", ["area"]), cities()
    for city in ("Austin", "Dallas"):
        with_rows(app, filters=(KeepLevels("city", (city,)),)).keep(city)
    table = compared(app)
    for city, rows in frame.groupby("city"):
        assert table[city].tolist() == pytest.approx(np.polyfit(rows.area, rows.price, 1)[::-1])
    assert "share none" in app.text
    assert "Comparison" not in app.tables
    assert estimates(app.click("Open")) == pytest.approx(table["Austin"].tolist())


def test_with_and_without_an_outlier_stay_different_and_are_ranked_on_shared_rows():
    app = App("simple", "anscombe").keep("With outlier")
    with_rows(app, excluded=(3,)).keep("Without outlier").visit("compare")
    slopes = compared(app).iloc[1].tolist()
    assert slopes == pytest.approx([0.4997273, 0.3453896], abs=1e-7)  # lm(y3 ~ x3, anscombe), and [-3, ]
    assert "refitted to the 10 rows that they share" in app.text
    assert "differ only in their rows, so this comparison cannot rank them" in app.text
    assert "equally well" not in app.text


def test_a_kept_ridge_reopens_at_its_own_alpha():
    app = App("regularization", "auto", mix=0, alpha=300).keep("Ridge")
    kept = app.document.kept[0].spec
    app.click("Reset").visit("compare").click("Open")
    assert (app.state.drawn.spec, kept.penalty.alpha) == (kept, 300)


def test_keep_and_report_take_the_sample_whose_assumption_is_broken():
    app = App("mle", "line", unequal_variance=0.9)
    on_screen, line = estimates(app), app.equation
    assert on_screen != estimates(App("mle", "line"))
    app.keep("Fanned").set(**{"data.seed": 9})
    assert open_work(save(app.document)).fit("Fanned").coefficients.estimate.tolist() == on_screen
    assert line == app.visit("report").set(model="kept:Fanned").equation
    assert estimates(app.visit("compare").click("Open")) == on_screen


def test_a_remedy_is_credited_only_until_the_next_step_and_undone_alone():
    app = App("multiple", "auto", xs=["horsepower"], tab="checks").click("squared")
    assert "Applied:" in app.text
    with_rows(app, excluded=(5,)).pick("Response", "acceleration")
    assert "Applied:" not in app.text
    app.click("Undo")
    assert (app.state.drawn.spec.response, app.document.selection.excluded) == ("mpg", (5,))


def test_a_remedy_that_a_page_cannot_show_moves_to_one_that_can_and_keeps_what_was_there():
    random = np.random.default_rng(0)
    x = np.linspace(1, 9, 300)
    frame = pd.DataFrame({"x": x, "z": random.normal(size=300), "y": x + x**2 * random.normal(size=300)})
    app = App("multiple", frame).pick("Predictors", ["z"]).visit("bias_variance").set(x="x", tab="checks")
    app.click("robust errors")
    assert (app.address, app.state.drawn.spec.errors, app.state.drawn.spec.terms) == (
        "multiple",
        "HC3",
        ("x",),
    )
    assert [kept.spec.terms for kept in app.document.kept] == [("z",)]
    app.click("Undo this")
    assert (app.address, app.document.page("multiple").spec.terms, app.document.kept) == (
        "bias_variance",
        ("z",),
        (),
    )


def test_looking_at_other_pages_changes_no_model():
    app = App("multiple", "auto").pick("Predictors", ["weight", "displacement", "cylinders"])
    built = app.document.page("multiple").spec
    predicted = app.visit("predict").text
    app.visit("logistic").visit("simple").set(tab="checks")
    for lesson in [button.label for button in app.test.button if "Learn why" in button.label]:
        app.visit("simple").click(lesson)
    assert app.document.page("multiple").spec == built
    assert app.visit("predict").text == predicted


def test_a_weighted_model_leaves_the_others_ranked_and_says_why_it_is_not():
    app = App("multiple", cities()).pick("Predictors", ["area"]).keep("One")
    app.pick("Predictors", ["area", "city"]).keep("Two").open_menu("terms").pick("Precision weights", "b")
    app.keep("Weighted").visit("compare")
    assert set(app.tables["Comparison"].Model) == {"One", "Two", "Mean only"}
    assert "weight the rows differently: “Weighted”" in app.text
    assert "Weighted" in compared(app)


def test_a_deleted_model_is_gone_until_that_is_undone():
    app = App("multiple", cities()).pick("Predictors", ["area"]).keep("One")
    app.pick("Predictors", ["b"]).keep("Two").visit("compare")
    app.test.button(key="delete Two").click()
    assert app.run().tables["Comparison"].Model.tolist() == ["One", "Mean only"]
    assert open_work(save(app.document)).names == ["One"]
    assert app.click("Undo").document.names == ["One", "Two"]


def test_more_predictors_remove_no_interaction():
    app = App("multiple", cities(), xs=["area", "b", "c"], interactions=[["area", "b", "c"]])
    app.pick("Predictors", ["area", *"bcdefg", "city", "sold"])
    assert Interaction("area", "b", "c") in app.state.drawn.spec.terms


def test_each_sheet_keeps_its_own_exclusions_and_models():
    app = App("multiple", workbook(first=cities(), second=cities(1)[["b", "c"]])).pick("Predictors", ["area"])
    before = estimates(with_rows(app, excluded=(4,)))
    app.visit("data").set(tab="import_choices").pick("Sheet", "second")
    assert (list(app.document.table.data.frame), app.document.selection.excluded) == (["b", "c"], ())
    assert estimates(app.pick("Sheet", "first").visit("multiple")) == before


def test_a_prompt_neither_inherits_nor_touches_the_users_work_and_can_be_undone():
    app = with_rows(App("simple", "anscombe"), excluded=(3,))
    own = app.document
    app.open_menu("try").test.session_state["simple.try"] = True
    assert "Rows used 11" in app.click("Same numbers").text
    assert app.click("Undo").document == own
    assert "Rows used 11" in app.click("Redo").text


def test_a_link_opens_its_scene_beside_earlier_work_on_that_sample():
    first = App("multiple", "auto").pick("Predictors", ["year"]).keep("Mine")
    linked = App("multiple", link={"data": "auto", "xs": '["weight"]'}, store=first.state.desk.store)
    assert (linked.state.drawn.spec.terms, linked.document.kept) == (("weight",), ())
    assert linked.state.desk.find("auto").document == first.document


def test_next_months_workbook_may_name_its_sheet_anew_and_keeps_the_model_on_screen():
    app = (
        App("multiple", workbook(May=cities()))
        .pick("Predictors", ["b"])
        .keep("Old")
        .pick("Predictors", ["area"])
    )
    file = File("June.xlsx", workbook(Notes=cities()[["c", "d"]], June=cities(1)))
    app.visit("report").do(opening.open_file, file, "next-file", True)
    slope = fit(cities(1), "price", ["area"]).coefficients.estimate[1]
    assert f"{slope:.3f} × area" in app.text
    assert [entry.heading.name for entry in app.state.desk.recent()] == ["June.xlsx", "table.csv"]


def test_a_refusal_shows_where_the_user_acted_and_not_on_the_next_page():
    app = App("data", cities(), tab="paste_cells")
    app.test.text_area[0].set_value('{"a": 1}')
    assert "JSON, not a table" in app.click("Use these cells").text
    assert not app.visit("simple").refused


def test_format_1_opens_by_upload_with_the_same_numbers():
    app = App("compare").do(opening.open_file, File("old.fitline", FORMAT_1), "upload")
    table = compared(app)
    assert table["Clustered"].dropna().tolist() == pytest.approx(
        open_work(FORMAT_1).fit("Clustered").estimates, abs=1e-8
    )


def test_without_a_disk_the_page_says_so_and_offers_the_file(monkeypatch):
    app = App("simple", cities())
    monkeypatch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(30, "Read-only file system")))
    app.pick("Predictor", "b")
    for address in ("simple", "compare"):
        assert "Autosave has failed" in app.visit(address).text
        assert "Download the work" in [button.label for button in app.test.button]


def test_opening_a_model_on_other_rows_keeps_what_was_built_and_says_so():
    app = App("simple", cities()).keep("All").visit("multiple").pick("Predictors", ["area", "b"])
    built = with_rows(app, excluded=(4, 5)).equation
    app.visit("compare").click("Open")
    assert "kept as “Multiple regression”" in app.text
    assert equation(app.document.fit("Multiple regression")) == built


def test_a_model_that_was_seen_stays_when_another_page_takes_another_response():
    app = App("multiple", cities())
    seen = app.equation
    assert app.visit("simple").pick("Response", "b").visit("multiple").equation == seen


def test_next_months_file_must_have_the_columns_of_a_model_that_was_only_proposed():
    app = App("multiple", cities()).visit("report")
    file = File("June.csv", cities().drop(columns="area").to_csv(index=False).encode())
    assert (
        "lacks “area”" in app.set(tab="next_month_s_file").do(opening.open_file, file, "next-file", True).text
    )


def test_report_leaves_a_picked_model_for_one_that_is_built_later():
    app = App("multiple", cities()).keep("A").pick("Predictors", ["b"]).keep("B")
    built = app.visit("report").pick("Model", "kept:A").visit("multiple").pick("Predictors", ["c"]).equation
    assert app.visit("report").equation == built


def test_a_model_that_is_kept_in_a_lesson_is_on_compare():
    app = App("multiple", cities(), link={"try": "1"}).keep("Lesson").visit("compare")
    assert "Lesson" in app.tables["Comparison"].Model.tolist()
    assert app.click("Back to table.csv").document.kept == ()
