import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import Factor, FitlineError, Interaction, Log, Penalty, Season, Spline, fit
from core.checks import run_checks
from core.model.fitting import fit_spec
from core.specs.spec import Spec
from core.wording import explain_coefficients
from core.work.encoding import spec_from_json, spec_to_json
from tests.time.tables import AUTO, BAND, R, table_of

BEYOND = pd.DataFrame({"horsepower": [20, 46, 100, 230, 300], "weight": 3000, "origin": [1, 2, 3, 1, 2]})
TWO, ORIGIN = Spline("horsepower", 2), Factor("origin")
MODELS = {
    "plain": ([Spline("horsepower", 4)], {}),
    "one": ([Spline("horsepower", 1)], {}),
    "logged": ([Spline(Log("horsepower"), 3), "weight"], {}),
    "crossed": ([TWO, ORIGIN, Interaction(TWO, ORIGIN)], {}),
    "no_intercept": ([Spline("horsepower", 3)], {"intercept": False}),
}


@pytest.mark.parametrize("name", MODELS)
def test_equal_to_ns_within_the_knots_and_beyond(name):
    terms, options = MODELS[name]
    model, expected = fit(AUTO, "mpg", terms, **options), R["splines"][name]
    assert_allclose(table_of(model), expected["table"], rtol=1e-8)
    assert_allclose(model.predict(BEYOND)[BAND], expected["band"], rtol=1e-8)
    assert model.summary.aic == pytest.approx(expected["aic"])


def test_in_a_logistic_model_and_with_counted_rows():
    logistic = fit(AUTO.assign(late=AUTO.year > 76), "late", [Spline("mpg", 3)], family="binomial")
    assert_allclose(table_of(logistic), R["splines"]["logistic"]["table"], rtol=1e-7)
    counted = fit(AUTO, "mpg", [Spline("weight", 4)], frequencies="count")
    assert_allclose(table_of(counted), R["frequencies"]["spline"]["table"], rtol=1e-8)


@pytest.mark.parametrize(("scale", "shift"), [(1e-60, 0), (1e60, 0), (1, 1.7e9)])
def test_units_change_nothing(scale, shift):
    moved = fit(AUTO.assign(horsepower=AUTO.horsepower * scale + shift), "mpg", [Spline("horsepower", 4)])
    assert_allclose(table_of(moved), R["splines"]["plain"]["table"], rtol=1e-7)


def test_a_slight_penalty_changes_little():
    model = fit(AUTO, "mpg", [Spline("horsepower", 4)], penalty=Penalty(1e-9, 0))
    assert_allclose(model.estimates, np.array(R["splines"]["plain"]["table"])[:, 0], rtol=1e-5)


def test_knots_at_an_end_are_dropped_with_a_note():
    model = fit(AUTO.assign(extra=(AUTO.horsepower - 110).clip(lower=0)), "mpg", [Spline("extra", 4)])
    assert "has 2 df, not 4" in model.notes[0].text


def test_the_curvature_check_offers_one_that_removes_the_bend():
    def curvature(model):
        return next(check for check in run_checks(model) if check.key == "curvature")

    spec = curvature(fit(AUTO, "mpg", ["horsepower"])).remedies[1].spec
    assert spec.terms == (Spline("horsepower", 4),)
    assert curvature(fit_spec(AUTO, spec)).verdict == "ok"
    assert "follows a curve" in explain_coefficients(fit_spec(AUTO, spec))[0]


def test_new_terms_and_options_are_saved():
    terms = (Spline(Log("x"), 3), Season("day", "month"))
    for options in (
        {"errors": "HAC", "time": "day"},
        {"frequencies": "n", "weights": "x", "weight_power": -2},
    ):
        assert spec_from_json(spec_to_json(spec := Spec("y", terms, **options))) == spec


@pytest.mark.parametrize("df", [0, 21, 2.5])
def test_a_wrong_df_is_refused(df):
    with pytest.raises(FitlineError, match="whole number from 1 to 20"):
        Spline("x", df)
