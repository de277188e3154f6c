"""Counts, Firth, Huber and groups on screen: found through a check, and whole on every page."""

import pytest

from tests.app.driver import App
from ui.widgets.controls import ALL


def spec_of(app):
    return app.document.page(app.state.page).spec


def test_checks_lead_from_least_squares_to_a_negative_binomial_rate():
    app = App("multiple", "claims", tab="checks")
    app.click("Fit a Poisson model of the rate per")
    app.address = app.state.page
    assert (app.address, spec_of(app).family, spec_of(app).exposure) == ("counts", "poisson", "years")
    app.visit("counts").click("Fit a negative binomial model")
    assert spec_of(app).family == "negative_binomial"
    assert app.equation.startswith("log(expected claims / years)")


@pytest.mark.parametrize(
    ("address", "data", "choices", "button", "field", "value"),
    [
        ("multiple", "schools", {}, "Add a random intercept", "group", "school"),
        ("simple", "anscombe", {}, "Resist outliers", "method", "huber"),
        ("logistic", "breast_cancer", {"xs": ALL}, "Use Firth", "method", "firth"),
        ("counts", "claims", {"exposure": "(none)"}, "as the exposure", "exposure", "years"),
    ],
)
def test_one_click_on_the_same_page(address, data, choices, button, field, value):
    app = App(address, data, tab="checks", **choices)
    app.click(button)
    assert app.state.page == address
    assert getattr(spec_of(app), field) == value
    assert not app.refused


@pytest.mark.parametrize(
    ("address", "data", "choices"),
    [
        ("counts", "claims", {"family": "negative_binomial"}),
        ("multiple", "schools", {"group": "school"}),
        ("multiple", "houses", {"huber": True}),
        ("logistic", "breast_cancer", {"firth": True}),
    ],
)
def test_every_tab_and_every_later_page_takes_the_model(address, data, choices):
    app = App(address, data, **choices)
    for page in (address, "predict", "compare", "report"):
        app.visit(page)
        for _ in app.each_tab():
            assert not app.refused, app.where
            assert page == "compare" or "does not give" not in app.text, app.where
            app.assert_no_empty_chart()


def test_predict_takes_an_exposure_and_a_group():
    app = App("counts", "claims").visit("predict")
    app.set(exposure=1)
    once = float(app.equation.partition("=")[2])
    app.set(exposure=3)
    assert float(app.equation.partition("=")[2]) == pytest.approx(3 * once, rel=1e-3)

    app = App("multiple", "schools", group="school").visit("predict")
    typical = app.equation
    app.set(group="School C")
    assert app.equation != typical
