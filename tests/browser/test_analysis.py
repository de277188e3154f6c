"""An analyst's hour, on real files."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.reference import reference_file


def first_model(open_app, file):
    """Upload on the home page; the first model is one click away."""
    user = open_app()
    user.main.locator("input[type=file]").set_input_files(reference_file(file))
    user.sees("What do you want to explain?")
    user.settle()
    user.page.locator(".st-key-responses button").first.click()
    user.sees("R²")
    user.settle()
    return user


def add_filter(user, column, test):
    user.visit("data")
    user.tab("Filter rows")
    user.choose("Keep the rows where", column)
    user.choose("Test", test)


@pytest.fixture
def finish(open_app, servers, tmp_path):
    """Compare, predict, report; then save, and open the file on another server. Gives the report's text."""

    def finish_for(user):
        user.visit("compare")
        user.sees("predicts unseen rows best")
        comparison = user.main.locator(".fl-table").first.inner_text()
        user.visit("predict")
        user.sees("interval")
        user.visit("report")
        report = user.download("Report (HTML)", tmp_path)
        saved = user.download("Save", tmp_path)
        again = open_app("compare", servers("plain").url)
        again.upload(saved)
        expect(again.main.locator(".fl-table").first).to_have_text(comparison, use_inner_text=True)
        with again.page.context.new_page() as page:
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(report.as_uri())
            assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") >= 5
            assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
            return page.inner_text("body")

    return finish_for


def test_ames(open_app, finish, tmp_path):
    user = first_model(open_app, "textbook/AmesHousing.txt")
    add_filter(user, "Sale Condition", "is one of")
    user.choose("Values", "Normal")
    user.click("Add the filter")
    user.sees("2,413 of 2,930")

    user.visit("multiple")
    user.choose_only("Predictors", "Gr Liv Area", "Overall Qual", "Bldg Type", "Garage Cars")
    user.keep("Plain")
    user.tab("Checks")
    variance = user.page.locator(".st-key-check-variance")
    expect(variance).to_contain_text(re.compile("Problem|Caution"))
    variance.get_by_role("button", name="robust errors").click()
    user.sees("Applied:")
    expect(variance).to_contain_text("Fine")

    influence = user.page.locator(".st-key-check-influence")
    row = re.search(r"[Rr]ows? (\d+)", influence.inner_text())[1]
    influence.get_by_role("button", name="without").click()
    expect(user.sidebar).to_contain_text(re.compile(f"Excluded: rows?.* {row}"))
    user.settle()
    assert user.figure("Rows used") < 2413
    user.click("Restore all rows")
    assert user.figure("Rows used") == 2413

    user.tab("Coefficients")
    user.click("Terms")
    user.choose("Baseline of Bldg Type", "Duplex")
    user.sees("Bldg Type[1Fam]")
    user.choose("Interactions", "Gr Liv Area × Overall Qual")
    user.escape()
    user.keep("Interaction")
    user.click("Terms")
    user.press("Take the log of the response")
    user.escape()
    user.keep("Logged")
    user.visit("regularization")
    user.keep("Lasso")
    user.visit("compare")
    user.tab("Nested models")
    expect(user.main.locator("tr", has_text=re.compile(r"^PlainInteraction"))).to_be_visible()

    user.visit("predict")
    user.choose("Model", "Plain")
    for label, value in (("Gr Liv Area", 1500), ("Overall Qual", 6), ("Garage Cars", 2)):
        user.type_value(label, value)
    # predict(lm(SalePrice ~ Gr.Liv.Area + Overall.Qual + Bldg.Type + Garage.Cars, subset = Sale.Condition ==
    #   "Normal"), data.frame(Gr.Liv.Area = 1500, Overall.Qual = 6, Bldg.Type = "1Fam", Garage.Cars = 2),
    #   interval = "prediction")
    user.sees("SalePrice = 183,952")
    user.sees("Prediction interval 118,877 to 249,027")
    user.tab("A file of new rows")
    (tmp_path / "new.csv").write_text(
        "gr liv area,Overall Qual,Bldg Type,Garage Cars\n1500,6,1fam ,2\n900,5,Igloo,1\n"
    )
    user.main.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    user.sees("Row 3: “Bldg Type” is “Igloo”, which the model has not seen.")
    scored = pd.read_csv(user.download("Download the predictions", tmp_path))
    assert scored["predicted SalePrice"].tolist() == pytest.approx([183952.112, float("nan")], nan_ok=True)
    user.tab("One row")

    user.tab("One row")

    report = finish(user)
    assert "“Sale Condition” is “Normal”" in report
    assert "Interaction" in report


def test_korean(open_app, finish):
    user = first_model(open_app, "messy/kr_population_seoul.xls")
    assert user.figure("Rows used") == 25
    user.visit("data")
    user.click("Bring the total back")
    user.sees("Rows 26")
    user.click("Leave the total out")
    user.upload(reference_file("messy/kr_crime_seoul_cp949.csv"))
    user.visit("multiple")
    assert user.figure("Rows used") == 31
    user.keep("모형")
    assert "모형" in finish(user)


def test_german(open_app, tmp_path):
    user = first_model(open_app, "messy/de_btw21_strukturdaten.csv")
    assert user.figure("Rows used") == 299
    user.visit("data")
    user.click("Bring the totals back")
    add_filter(user, "Wahlkreis-Name", "does not contain")
    user.page.get_by_role("textbox", name="Text").fill("insgesamt")
    user.click("Add the filter")
    user.visit("multiple")
    assert user.figure("Rows used") == 299
    user.keep("Wahlkreise")
    user.visit("report")
    assert "leaving out 17 rows" in user.download("Report (HTML)", tmp_path).read_text("utf-8")


def test_a_yes_no_response(open_app, tmp_path):
    user = first_model(open_app, "textbook/Default.csv")
    user.visit("logistic")
    user.choose_only("Predictors", "balance", "income", "student")
    # glm(default ~ balance + income + student, binomial)
    user.sees(
        "log-odds(default = Yes) = −10.87 + 0.005737 × balance + 3.033e-6 × income − 0.6468 × student[Yes]"
    )
    user.keep("Three")
    user.choose_only("Predictors", "balance")
    user.keep("One")
    user.visit("compare")
    user.sees("predicts unseen rows best")
    user.visit("report")
    assert "Odds ratio" in user.download("Report (HTML)", tmp_path).read_text("utf-8")


def test_brushed_rows_can_be_excluded_and_restored(open_app):
    user = open_app("simple?data=anscombe")
    box, mouse = user.chart("Points and lines").bounding_box(), user.page.mouse
    mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 35)
    mouse.down()
    mouse.move(box["x"] + box["width"] - 10, box["y"] + 90, steps=5)
    mouse.up()
    user.click("Exclude row 3")
    assert user.figure("R²") == 0.9999931  # summary(lm(y3 ~ x3, anscombe[-3, ]))
    user.visit("polynomial")
    expect(user.sidebar).to_contain_text("Excluded: row 3.")
    user.tab("Rows")
    user.main.get_by_role("button", name="Restore").click()
    user.sees("Rows used 11")
