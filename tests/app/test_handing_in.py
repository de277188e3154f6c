"""What stood between a real file and a finished table, chart or forecast."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as strategy
from scipy import stats

from core import ReadOptions, fit, read_table
from core.data.writing import to_xlsx
from core.model.scoring import score_file
from core.work.archive import save
from core.work.tables import File
from tests.app.driver import App, plain
from tests.export.test_pictures import words_of
from ui.charts import categories, images
from ui.charts.plot import axis_over, held_still, log_ticks
from ui.charts.standalone import Look
from ui.panels.data.columns import change
from ui.panels.model.scoring import with_numbers_as_read
from ui.state import opening


def pupils(count=120):
    random = np.random.default_rng(0)
    school, hours = np.arange(count) % 12, random.uniform(0, 10, count).round(1)
    income = np.where(np.arange(count) % 10 == 0, np.nan, random.normal(50, 10, count).round())
    score = (2 * hours + 3 * np.sin(school) + random.normal(size=count)).round(2)
    return pd.DataFrame({"school": [f"s{at}" for at in school], "hrs": hours, "inc": income, "score": score})


def monthly(values):
    months = pd.date_range("1990-01-01", periods=len(values), freq="MS")
    return pd.DataFrame({"month": months, "sales": np.round(values, 1)})


def uploaded(frame):
    file = File("table.csv", frame.to_csv(index=False).encode())
    return App("polynomial").do(opening.open_file, file, "upload")


def link_to(app, label):
    return next(each.proto.page for each in app.test.get("page_link") if label in each.proto.label)


def test_lists_and_results_both_give_a_columns_label():
    app = App("multiple", pupils(), y="score", xs=["hrs", "inc"])
    app.do(lambda: change("Label", "inc", label="Family income"))
    [predictors] = (each for each in app.test.multiselect if plain(each.label) == "Predictors")
    assert "inc · Family income" in [" ".join(option.split()) for option in predictors.options]
    app.set(tab="effects", added="inc")
    assert app.charts["Added-variable plot"].x.title == "Family income, given the others"
    assert app.visit("predict").charts["Contributions"].y.labels == ("hrs", "Family income")


def test_a_picture_states_where_the_other_predictors_are_held():
    app = App("multiple", pupils(), y="score", xs=["hrs", "inc"], vary="hrs", **{"at:inc": 41})
    assert app.charts["Prediction"].conditions == "The fit is drawn at inc = 41."


def test_a_narrow_chart_wraps_long_names_and_keeps_every_word():
    names = ["Previous post-ERCP pancreatitis", "Years with current employer", "Age"]
    table = pd.DataFrame({"estimate": [1, 2, 3], "conf_low": [0, 1, 2], "conf_high": [2, 3, 4]})
    chart = categories.intervals("Forest", names, table, "Odds ratio (95% CI)", height=275)
    [svg] = images.pictures([chart], "svg", Look(290))
    drawn = svg.decode()
    assert all(word in drawn for name in names for word in name.split())
    assert "Odds ratio (95% CI)" in words_of(svg)
    assert "…" not in drawn


@settings(max_examples=200, derandomize=True, deadline=None)
@given(strategy.floats(1e-4, 230), strategy.floats(1e-4, 230))
def test_a_ratios_axis_always_marks_one(below, above):
    low, high = np.exp(-below), np.exp(above)
    ticks = log_ticks(low, high)
    assert 1 in ticks
    assert len(ticks) <= 5
    assert low * (1 - 1e-12) <= min(ticks) <= max(ticks) <= high * (1 + 1e-12)


def test_a_dated_series_opens_as_a_forecast_and_the_data_page_leads_back_to_it():
    app = uploaded(monthly(100.5 + np.arange(48) + np.sin(np.arange(48))))
    assert link_to(app.visit("data"), "Fit a model") in ("", "home")
    assert app.visit("home").click("**sales**").address == "forecast"
    assert link_to(app.visit("data"), "Back to the model") == "forecast"


def test_categorical_leads_with_the_test_of_the_category():
    # anova(lm(body_mass_g ~ species, penguins)); and with flipper_length_mm * species, its last line
    app = App("categorical", "penguins", y="body_mass_g", group="species", x="(none)")
    assert "Levels differ? F(2, 339) = 343.63, p < .001" in app.text
    app.set(x="flipper_length_mm", separate=True)
    assert "Slopes differ? F(2, 336) = 5.53, p = .004" in app.text
    assert "differ?" not in app.set(coding="one_hot").text


def test_a_random_intercept_is_named_ranked_and_held_out_by_its_groups():
    app = App("multiple", pupils(), y="score", xs=["hrs"], group="school", tab="groups")
    assert "Groups school" in app.text
    effects = fit(pupils(), "score", ["hrs"], group="school").groups.sort_values("effect")
    chart = app.charts["The groups in order"]
    assert chart.x.labels == tuple(effects["group"])
    limits = chart.layers[1].table
    assert list(limits["y2"] - limits["y"]) == pytest.approx(list(2 * 1.959964 * effects.std_error))
    assert "Held out by school" in app.keep("Mixed").visit("compare").text


def test_one_click_gives_the_models_of_a_table_the_same_rows():
    app = App("multiple", pupils(), y="score", xs=["hrs"]).keep("Short")
    app.pick("Predictors", ["hrs", "inc"]).keep("Long").visit("compare")
    assert "N 120 108" in app.text
    app.set(**{"data.table_decimals": 6}).click("Use the same rows")
    assert "N 108 108" in app.text
    assert f"{np.polyfit(*pupils().dropna()[['hrs', 'score']].T.to_numpy(), 1)[0]:.6f}" in app.text.replace(
        " .", "."
    )
    assert list(app.document.names) == ["Short", "Long", "Short (same rows)"]


def test_the_report_has_the_table_that_compare_shows():
    app = App("multiple", pupils(), y="score", xs=["hrs", "inc"]).keep("Long")
    app.pick("Predictors", ["hrs"]).keep("Short").visit("compare")
    assert "refitted to the 108 rows that they share" in app.text
    assert "Every model is fitted" not in app.text
    on_compare = app.click("Use the same rows").tables["Regression of score"]
    in_report = app.visit("report").tables["Regression of score"]
    assert in_report.headings == ("Term", "Long", "Short (same rows)")
    assert in_report.rows == on_compare.rows


def test_new_rows_may_spell_levels_and_groups_in_their_own_way():
    frame = pupils().assign(size=["1-1.5l", "25-29", "II", "Aa", "aa"] * 24)
    model = fit(frame, "score", ["size"], group="school")
    rows = ["II,s1", "ii,S1", "1-1.5L,s1", "25 - 29,s1", "AA,new"]
    scored = score_file(model, "\n".join(["Size,school", *rows]).encode(), "new.csv", ReadOptions(), 0.95)
    meant = pd.DataFrame({"size": ["II", "II", "1-1.5l", "25-29"], "school": "s1"})
    assert list(scored.predictions.iloc[:4, 0]) == pytest.approx(list(model.predict(meant).estimate))
    assert np.isnan(scored.predictions.iloc[4, 0])
    assert "typical group" not in scored.notes.iloc[4]


def test_a_threshold_that_no_row_reaches_is_explained():
    frame = pupils().assign(expelled=(np.arange(120) % 11 == 0).astype(int))
    app = App("logistic", frame, y="expelled", xs=["hrs", "score"])
    assert "No row reaches this threshold" in app.text
    assert "No row reaches" not in app.set(threshold=0.05).text


def test_every_unknown_of_a_large_plate_is_read():
    plate = pd.DataFrame(
        {"dose": [1, 2, 3, 4, 5, *[None] * 101], "signal": [2.1, 3.9, 6.2, 7.9, 10, *[5] * 101]}
    )
    app = App("simple", plate, y="signal", x="dose", calibration=True, tab="unknowns")
    assert len(app.tables["Unknowns"]) == 101


def test_a_forecast_whose_trend_has_changed_offers_the_recent_rows():
    at = np.arange(300)
    sales = (
        1000
        + 9 * np.minimum(at, 180)
        + at
        + 30 * np.sin(at * np.pi / 6)
        + np.random.default_rng(0).normal(size=300)
    )
    app = App("forecast", monthly(sales), trend="straight")
    truth = 1000 + 9 * 180 + 300
    assert app.tables["Forecast"].Forecast.iloc[0] > truth + 100
    app.click("Use the last 72 months")
    assert app.tables["Forecast"].Forecast.iloc[0] == pytest.approx(truth, abs=2)
    assert "no better than" not in app.text


def test_an_abridged_equation_is_given_whole_under_the_maths():
    app = App("multiple", pupils(), y="score", xs=["hrs", "school"], tab="the_maths")
    assert all(f"× school[s{at}]" in app.text for at in range(1, 12))


def test_an_axis_title_of_any_usual_length_is_drawn_whole():
    titles = [
        "Mean depth of each trawl below the surface"[:letters].strip() for letters in (5, 12, 15, 19, 31)
    ]
    drawn = images.pictures([categories.bars("Bars", ["a"], [1], title) for title in titles], "svg", Look())
    assert all(title in words_of(svg) for title, svg in zip(titles, drawn, strict=True))


def test_the_c_of_a_ridge_counts_the_cases_of_frequency_weights():
    frame = pupils(40).assign(passed=np.arange(40) % 3 == 0, cases=np.arange(40) % 5 + 1)
    choices = {"y": "passed", "xs": ["hrs", "score"], "ridge": True, "standardise": False, "c": 0.01}
    counted = App("logistic", frame, frequencies="cases", **choices)
    repeated = App("logistic", frame.loc[frame.index.repeat(frame.cases)], **choices)
    assert "C=0.01," in counted.text
    assert counted.equation == repeated.equation


def test_a_formula_that_is_not_yet_right_lists_the_columns_as_it_spells_them():
    app = App("data", pupils().rename(columns={"hrs": "study hours"}), tab="new_column")
    assert "The columns are school, [study hours], inc and score." in app.text


def test_a_control_that_loads_late_still_shows_the_model():
    """Only the first run tells the browser to set a value. After that it has just the default to go by."""
    test = App("multiple", pupils(), y="score", xs=["inc", "school"], scale="raw").run().test
    [response, *_], [predictors, *_] = test.selectbox, test.multiselect
    assert response.options[response.proto.default] == "score"
    assert [predictors.options[at] for at in predictors.proto.default] == ["inc", "school"]
    assert list(test.segmented_control[0].proto.default) == [1]


def test_separate_fits_draw_their_points_on_the_scale_of_the_curve():
    random = np.random.default_rng(0)
    frame = pupils(400).assign(shift=["am", "pm"] * 200, days=random.uniform(500, 1500, 400).round())
    frame = frame.assign(
        absences=random.poisson(frame.days / 100), passed=random.random(400) < frame.score / 25
    )
    choices = {"xs": ["hrs", "score"], "tab": "by_group", "separately": "shift"}
    rates = App("counts", frame, y="absences", exposure="days", **choices).charts["shift = am"].layers[0]
    assert list(rates.table["y"]) == pytest.approx([0.01] * len(rates.table["y"]), rel=0.5)
    classes = App("logistic", frame, y="passed", **choices).charts["shift = am"].layers[0]
    assert set(classes.table["y"]) == {0, 1}


def test_a_picture_of_odds_ratios_names_its_reference_categories():
    app = App("logistic", "penguins", y="sex", xs=["species", "body_mass_g"])
    assert "The reference category is species = Adelie." in app.charts["Odds ratios"].conditions


def test_a_links_interaction_may_name_its_parts_in_any_order():
    app = App("multiple", "penguins", xs=["species", "sex"], interactions=[["species", "sex"]])
    assert len(app.state.drawn.spec.terms) == 3


@pytest.mark.parametrize("choices", [{}, {"group": "school"}])
def test_a_model_without_predictors_tests_the_mean_and_can_be_handed_in(choices):
    app = App("multiple", pupils(), y="score", xs=[], **choices)
    if not choices:
        assert f"t(119) = {stats.ttest_1samp(pupils().score, 0).statistic:.2f}" in app.text
    for each in app.each_tab():
        assert not each.refused
    app.keep("Empty")
    for address in ("compare", "predict", "report"):
        assert not app.visit(address).refused, app.text


def test_work_with_a_renamed_term_opens_again():
    app = App("multiple", pupils(), y="score", xs=["hrs"]).keep("Short").visit("compare")
    [box] = (each for each in app.open_menu("table_names").test.text_input if each.placeholder == "hrs")
    box.set_value("Hours of study")
    saved = File("work.fitline", save(app.open_menu("table_names").document))
    assert "Hours of study" in App("compare").do(opening.open_file, saved, "upload").visit("compare").text


def test_a_workbook_of_predictions_holds_the_numbers_as_they_were_read():
    source, options = b"code;hrs\n007;2.000\n008;150,5\n", ReadOptions(decimal=",")
    scored = score_file(fit(pupils(), "score", ["hrs"]), source, "new.csv", options, 0.95)
    sheet = pd.read_excel(
        io.BytesIO(to_xlsx(with_numbers_as_read(scored, read_table(source, options)))),
        dtype=object,
        engine="openpyxl",
    )
    assert (list(sheet.code), list(sheet.hrs)) == (["007", "008"], [2000, 150.5])


def test_a_forecast_holds_other_predictors_at_their_latest_values():
    law = (np.arange(60) >= 45).astype(int)
    frame = monthly(100 - 30 * law + np.random.default_rng(0).normal(0, 0.2, 60)).assign(law=law)
    app = App("forecast", frame, y="sales", xs=["law"], trend="straight", season=False)
    assert app.tables["Forecast"].Forecast.iloc[0] == pytest.approx(70, abs=1)
    assert [each.value for each in app.test.selectbox if each.label == "law"] == ["1"]


def test_an_axis_that_holds_still_never_cuts_off_its_data():
    before = axis_over("Date", [0, 200], margin=0.015)
    for end in range(200, 230):
        assert held_still(axis_over("Date", [0, end], margin=0.015), before).high >= end
