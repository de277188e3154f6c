import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import FitlineError, Log, Poly, fit, solve_for
from core.formatting import near_one
from tests.time.tables import STANDARDS, R, table_of

ANSWER = ["estimate", "conf_low", "conf_high"]
MODELS = {
    "line": ("y", "x", {}),
    "origin": ("y", "x", {"intercept": False}),
    "over_x": ("y", "x", {"weights": "x", "weight_power": -1}),
    "over_x2": ("y", "x", {"weights": "x", "weight_power": -2}),
    "quadratic": ("y", Poly("x", 2), {}),
    "logs": (Log("y"), Log("x"), {}),
}


@pytest.mark.parametrize("name", MODELS)
def test_equal_to_roots_of_r_s_prediction_band(name):
    response, term, options = MODELS[name]
    found = solve_for(fit(STANDARDS, response, [term], **options), "x", 25)
    assert_allclose(found[ANSWER].iloc[0], R["calibration"][name], rtol=1e-8)
    assert found.note[0] == ""


def test_weights_of_one_over_x_squared_equal_r():
    model = fit(STANDARDS, "y", ["x"], weights="x", weight_power=-2)
    assert_allclose(table_of(model), R["calibration"]["over_x2_table"], rtol=1e-8)


def test_a_falling_line_gives_the_same_interval():
    found = solve_for(fit(STANDARDS.assign(y=-STANDARDS.y), "y", ["x"]), "x", -25)
    assert_allclose(found[ANSWER].iloc[0], R["calibration"]["line"], rtol=1e-8)


def test_there_is_an_interval_exactly_when_the_slope_is_significant():
    random, seen = np.random.default_rng(0), set()
    for _ in range(12):
        x = np.arange(10.0)
        model = fit(pd.DataFrame({"x": x, "y": 0.25 * x + random.normal(size=10)}), "y", ["x"])
        found, significant = solve_for(model, "x", 1).iloc[0], model.coefficients.p_value[1] < 0.05
        assert np.isfinite(found.conf_low) == significant == ("too uncertain" not in found.note)
        seen.add(significant)
    assert seen == {True, False}


def test_each_value_gets_a_row_and_a_reason():
    x = np.linspace(-3, 3, 30)
    bowl = fit(pd.DataFrame({"x": x, "y": x**2 + 0.1 * np.sin(9 * x)}), "y", [Poly("x", 2)])
    notes = solve_for(bowl, "x", [4, -5, np.nan]).note
    assert [note.split()[1] for note in notes] == ["curve", "fit", "observed"]
    assert "Extrapolation" in solve_for(fit(STANDARDS, "y", ["x"]), "x", 500).note[0]


def test_refusals():
    with pytest.raises(FitlineError, match="not a number predictor"):
        solve_for(fit(STANDARDS, "y", ["x"]), "y", 1)
    with pytest.raises(FitlineError, match="no prediction band"):
        solve_for(fit(STANDARDS.assign(y=[0, 1] * 6), "y", ["x"], family="binomial"), "x", 0.5)


def test_r_squared_tells_near_perfect_fits_apart():
    assert list(map(near_one, (0.5, 0.9991, 0.99987, 1.0))) == ["0.500", "0.99910", "0.99987", "1.000"]
