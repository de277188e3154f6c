"""What a page says agrees with the numbers beside it."""

import re

import numpy as np
import pandas as pd
import pytest

from core.formatting import digits_to_tell_apart, number
from core.lessons.coding import Coded, read_out
from core.lessons.descent import landscape
from core.model.fitting import fit_spec
from core.reporting.frames import tabulated
from core.specs.spec import Spec
from core.specs.terms import CODINGS, Factor
from core.wording import explain_coefficients
from tests.app.driver import App
from ui.render import tables
from ui.state.steps import take_step

RANDOM = np.random.default_rng


@pytest.mark.parametrize("degree", [5, 15])
def test_a_polynomial_stops_at_the_degree_that_the_data_determine(degree):
    app = App("polynomial", "auto", x="cylinders", degree=degree)
    assert "The degree stops at 4" in app.text
    assert app.tables["Coefficients"].Term.iloc[-1] == "cylinders⁴"
    assert np.isfinite(app.charts["Points and curve"].layers[-1].table["y"]).all()


def test_descent_has_arrived_only_where_its_coefficients_print_as_the_formulas():
    kinds = set()
    for seed in range(40):
        random = RANDOM(seed)
        x = random.normal(random.uniform(0, 3), 10 ** random.uniform(-0.5, 2), 30)
        model = fit_spec(pd.DataFrame({"x": x, "y": 1 + x + random.normal(size=30)}), Spec("y", ("x",)))
        land = landscape(model, seed % 2 == 0)
        for share in (0.001, 0.4, 0.999, 1.1):
            path = land.path(share * land.stable_rate, None)
            outcome = land.outcome(path, share * land.stable_rate, None)
            kinds.add(outcome.kind)
            printed = list(map(number, land.in_user_units(path[min(outcome.step, len(path) - 1)])))
            assert (printed == list(map(number, model.estimates))) == (outcome.kind == "arrives")
            if outcome.kind in ("small_rate", "large_rate"):
                assert land.agrees(land.path(outcome.better_rate, None)[-1])
            if seed % 2 == 0:
                assert outcome.kind != "narrow_valley"
    assert kinds == {"arrives", "diverges", "small_rate", "large_rate", "narrow_valley"}


def test_descents_verdict_is_about_the_step_on_screen():
    app = App("gradient_descent")
    step = int(re.search(r"Still on its way\. It arrives at step (\d+)", app.text)[1])
    assert "Arrived" in app.set(step=step).text
    assert "the rate is too small" in app.set(rate=0.001).text
    assert "Slow" not in app.click("Use a better rate").text
    assert "the valley is" in App("gradient_descent", link={"try": "2"}).text
    assert "jitters" in App("gradient_descent", link={"try": "3"}).text


@pytest.mark.parametrize("coding", CODINGS)
def test_only_a_groups_mean_is_called_its_average(coding):
    frame = pd.DataFrame({"g": list("aabbcc"), "y": [1.0, 3, 20, 22, 6, 8]})
    coded = Coded(
        fit_spec(frame, Spec("y", (Factor("g", coding=coding),), intercept=coding != "one_hot")), "g", None
    )
    first = read_out(coded)[0]
    assert ("the fitted “y” is 7.5 for “a”" if coding == "integer" else "“y” averages 2 for “a”") in first


def test_an_estimate_and_its_limits_never_print_alike():
    random = RANDOM(0)
    for _ in range(500):
        value = random.choice([-1, 1]) * 10 ** random.uniform(-9, 14)
        below, above = abs(value) * 10 ** random.uniform(-11, 1, 2)
        values = value - below, value, value + above
        assert len({number(each, digits_to_tell_apart(values)) for each in values}) == 3
    assert digits_to_tell_apart([2 - 4e-16, 2, 2 + 4e-16, np.nan]) == 4


def test_an_odds_ratio_near_one_and_a_precise_slope_keep_their_digits():
    random = RANDOM(0)
    x = random.normal(0, 50_000, 400)
    frame = pd.DataFrame({"x": x, "event": x / 50_000 > random.logistic(size=400)})
    table = tables.coefficient_table(fit_spec(frame, Spec("event", ("x",), family="binomial")), 0.95)
    printed = [float(cell) for cell in tabulated("", table).frame.iloc[-1, 1:4]]
    assert 1 < printed[1] < printed[0] < printed[2]
    assert np.log(printed[0]) == pytest.approx(table.Estimate[1], rel=0.1)

    precise = fit_spec(frame.assign(y=2e-4 * x + random.normal(0, 1e-3, 400)), Spec("y", ("x",)))
    figures = re.search(
        r"being (\S+) higher \(95% interval (\S+) to (\S+)\)", explain_coefficients(precise)[0]
    )
    assert float(figures[2]) < float(figures[1]) < float(figures[3])


def predicting(frame, spec, **choices):
    app = App("predict", frame)
    app.do(take_step, "Build", lambda old: old.with_model("multiple", spec))
    return app.set(**choices)


def test_a_value_far_past_the_slider_is_predicted_as_an_extrapolation():
    frame = pd.DataFrame({"x": [1, 2, 3, 5], "y": [3, 5, 7, 11]})
    text = predicting(frame, Spec("y", ("x",)), **{"at:x": 1000}).text
    assert "y = 2,001" in text
    assert "Extrapolation" in text


def test_a_hidden_predictor_keeps_its_value_and_is_stated():
    frame = pd.DataFrame(RANDOM(0).normal(size=(40, 14))).add_prefix("x")
    spec = Spec("y", tuple(frame.columns))
    text = predicting(frame.assign(y=10 * frame.x13), spec, **{"at:x13": 0.5}).text
    assert "y = 5 " in text
    assert "as you set them: x13 = 0.5." in text
    assert f"x12 = {frame.x12.median():.6g}" in text


def test_a_case_that_cannot_be_predicted_has_no_contributions():
    frame = pd.DataFrame({"a": [1, 2, 3, 5, 9], "b": [2, 4, 6, 10, 18], "y": [3, 4, 8, 11, 12]})
    app = predicting(frame, Spec("y", ("a", "b")), **{"at:a": 2, "at:b": 15})
    assert "y cannot be predicted" in app.text
    assert "no contributions" in app.text
    assert "Contributions" not in app.charts
