"""From a file to a checked model, and what leads each page."""

import numpy as np
import pandas as pd
import pytest

from core import Penalty, fit, read_table
from core.data.samples import load_sample
from core.wording import explain_finding
from core.work.tables import File
from tests.app.driver import App, plain
from ui.state import opening
from ui.state.course import COURSE
from ui.state.slots import Setting


def survey():
    random = np.random.default_rng(0)
    age, subject = random.uniform(20, 60, 200).round(1), np.repeat(np.arange(301, 351), 4)
    return pd.DataFrame(
        {
            "age": age,
            "wage": (0.3 * age + subject / 10 + random.normal(size=200)).round(2),
            "insured": np.where(random.random(200) < age / 70, "yes", "no"),
            "visits": random.poisson(age / 30),
            "Subject": subject,
            "occupation": random.integers(1, 7, 200),
        }
    )


def uploaded(frame):
    return App("polynomial").do(
        opening.open_file, File("survey.csv", frame.to_csv(index=False).encode()), "upload"
    )


def verdict(app):
    return next(each.label for each in app.test.button if (each.key or "").startswith("verdict"))


@pytest.mark.parametrize(
    ("response", "address"), [("wage", "multiple"), ("insured", "logistic"), ("visits", "counts")]
)
def test_one_answer_leads_from_an_upload_to_a_checked_model(response, address):
    app = uploaded(survey())
    assert (app.address, "What do you want to explain?" in app.text) == ("home", True)
    spec = app.click(f"**{response}**").state.drawn.spec
    assert (app.address, spec.response) == (address, response)
    assert "age" in spec.predictors
    assert not {"Subject", "occupation"} & set(spec.predictors)
    assert "Checks" in [tab.label for tab in app.click(verdict(app)).test.tabs]
    assert app.document.page(address).settings["tab"] == "checks"
    assert "What do you want" not in app.visit("home").text


def test_neither_a_code_nor_an_id_is_the_first_response_on_offer():
    labels = [
        plain(each.label) for each in uploaded(survey()).test.button if (each.key or "").startswith("explain")
    ]
    assert not [label for label in labels[:4] if "Subject" in label or "occupation" in label]


def test_a_first_logistic_model_avoids_a_level_with_only_one_outcome():
    frame = survey()
    frame["plan"] = np.where((frame.insured == "yes") & (frame.index % 3 == 0), "gold", "basic")
    assert "plan" not in uploaded(frame).click("**insured**").state.drawn.spec.predictors


def test_on_the_users_data_simple_opens_as_a_plain_fit():
    app = uploaded(survey()[["age", "wage"]]).click("**wage**")
    assert app.address == "simple"
    assert "Your line" not in [layer.label for layer in app.charts["Points and lines"].layers]


def test_the_main_chart_shows_the_real_points_also_under_an_interaction():
    frame = load_sample("carseats").frame
    for interactions in ([], [["Price", "ShelveLoc"]]):
        points = App("multiple", "carseats", interactions=interactions).charts["Prediction"].rows
        assert points["y"].tolist() == frame.Sales.loc[points["row"]].tolist()


def test_the_verdict_counts_the_checks_and_waits_for_a_drag_to_end(monkeypatch):
    app = App("simple", "anscombe", y="y2", x="x2")
    assert "problem" in verdict(app)
    app = App("simple", "line")
    with monkeypatch.context() as during:
        during.setattr("core.checks.running.collinearity", lambda _: pytest.fail("checked during a drag"))
        app.do(Setting("data.noise").change, 2.0, "Noise", "a drag")
    assert verdict(app) == "Checks pending"
    assert verdict(app.run()).endswith("passed")


def test_the_finding_tells_the_clearest_predictor_or_that_there_is_none():
    frame = load_sample("carseats").frame
    # In summary(lm(Sales ~ Income + Price + Age, Carseats)), Price has the largest |t|.
    assert "“Price”" in explain_finding(fit(frame, "Sales", ["Income", "Price", "Age"]))
    assert "no clear link" in explain_finding(fit(frame, "Sales", ["Population", "Education"]))
    assert "every predictor" in explain_finding(fit(frame, "Sales", ["Price"], penalty=Penalty(50, 1)))


def test_each_step_of_the_course_has_its_place_and_a_copied_link_keeps_the_hint():
    app = App(COURSE[2].address, link={"try": str(COURSE[2].prompt)})
    assert "Step 3 of 9" in app.text
    assert COURSE[2].notice in app.text
    assert App(COURSE[2].address, link=app.link).text == app.text


def test_a_missing_mark_is_no_class_of_a_response_unless_it_is_the_event():
    frame = read_table(b"x,state\n1,well\n2,well\n3,ill\n4,well\n5,ill\n6,ill\n7,NA\n").frame
    model = fit(frame, "state", "x", family="binomial", event="ill")
    # glm(c(0, 0, 1, 0, 1, 1) ~ I(1:6), binomial)
    assert (model.summary.n, model.coefficients.estimate[1]) == (6, pytest.approx(1.2140276))
    assert fit(frame, "state", "x", family="binomial", event="NA").summary.n == 7
