"""Ill-conditioned tables, made here, against exact rational arithmetic."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import FitlineError, Interaction, Penalty, Poly, fit
from tests.models.rational import ExactFit, fractions

seeds = pytest.mark.parametrize("seed", range(3))


def assert_digits(model, exact, digits=13):
    assert_allclose(model.coefficients.estimate, exact.estimates, rtol=10.0**-digits)
    assert_allclose(model.coefficients.std_error, exact.errors, rtol=1e-7)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("low", "high", "degree", "noise"),
    [(0, 20, 5, 1e-6), (0, 20, 5, 1e7), (-9, -3, 10, 1e-3), (1950, 2020, 6, 1), (1.7e9, 1.7e9 + 1e5, 3, 1)],
)
def test_polynomials(low, high, degree, noise, intercept, weighted):
    rng = np.random.default_rng(degree)
    x, weights = rng.uniform(low, high, 25), rng.integers(1, 90, 25) / 7 if weighted else None
    y = np.polyval(np.ones(degree + 1), (x - low) / (high - low) * 20) + rng.normal(0, noise, 25)
    frame = pd.DataFrame({"x": x, "y": y, "w": weights})
    model = fit(frame, "y", [Poly("x", degree)], intercept=intercept, weights="w" if weighted else None)
    powers = [fractions(x) ** power for power in range(0 if intercept else 1, degree + 1)]
    assert_digits(model, ExactFit(powers, y, weights))


@seeds
@pytest.mark.parametrize("gap", [1, 1e-1, 1e-2, 1e-4, 1e-6])
def test_nearly_collinear_columns_in_mixed_units(gap, seed):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(30, 1)) + gap * rng.normal(size=(30, 4)) + [0, 5, -40, 300]) * [1, 1e9, 1e-9, 3]
    y = x @ [2, 1e-9, -3e9, 1] + rng.normal(size=30)
    frame = pd.DataFrame(x).add_prefix("x")
    assert_digits(fit(frame.assign(y=y), "y", frame.columns), ExactFit(fractions([np.ones(30), *x.T]), y))


@seeds
def test_interactions_far_from_zero(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(1e6, 1, 30), "z": rng.normal(2e4, 1, 30), "g": np.arange(30) < 12})
    frame["y"] = frame.x * frame.z * 1e-4 + frame.g + rng.normal(size=30)
    model = fit(frame, "y", [Poly("x", 2), "z", "g", Interaction("x", "z"), Interaction("x", "g")])
    x, z, g = map(fractions, (frame.x, frame.z, frame.g))
    assert_digits(model, ExactFit([x**0, x, x**2, z, g, x * z, x * g], frame.y))


def with_far_row(far, seed, on_the_line):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, 15))
    y = x + z + rng.normal(size=15)
    x[4] = far
    y[4] += far if on_the_line else 0
    frame = pd.DataFrame({"x": x, "z": z, "y": y, "w": rng.uniform(1, 3, 15)})
    exact = ExactFit(fractions([np.ones(15), x, z]), y, frame.w)
    return fit(frame, "y", ["x", "z"], weights="w", errors="HC3"), exact


@seeds
@pytest.mark.parametrize("on_the_line", [False, True])
@pytest.mark.parametrize("far", [1e2, 1e3, 4e4, 1e6, 1e8, 1e10, 1e12])
def test_hc3_near_leverage_one_is_right_or_blank(far, on_the_line, seed):
    model, exact = with_far_row(far, seed, on_the_line)
    errors = model.coefficients.std_error.to_numpy()
    shown = ~np.isnan(errors)
    assert_allclose(errors[shown], exact.hc3_errors()[shown], rtol=1e-5)
    assert shown.all() or (far > 1e8 and "leverage" in [note.kind for note in model.notes])


@seeds
@pytest.mark.parametrize("on_the_line", [False, True])
def test_cooks_distance_near_leverage_one(on_the_line, seed):
    model, exact = with_far_row(1e5, seed, on_the_line)
    assert_allclose(model.rows.cooks_distance, exact.cooks_distances(), rtol=1e-6)


@seeds
@pytest.mark.parametrize("gap", [1e-1, 3e-3, 1e-5])
def test_hc3_where_one_row_almost_alone_tells_two_columns_apart(gap, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, 20))
    z = x + gap * ((np.arange(20) == 7) + 2e-5 * rng.normal(size=20))
    model = fit(pd.DataFrame({"x": x, "z": z, "y": y}), "y", ["x", "z"], errors="HC3")
    errors, exact = model.coefficients.std_error.to_numpy(), ExactFit(fractions([np.ones(20), x, z]), y)
    shown = ~np.isnan(errors)
    assert_allclose(errors[shown], exact.hc3_errors()[shown], rtol=1e-5)
    assert shown.all() or gap < 1e-3


SHAPES = {
    "line": (["x"], {}, [0, 1]),
    "cubic": ([Poly("x", 3)], {}, [0, 1, 2, 3]),
    "cubic through zero": ([Poly("x", 3)], {"intercept": False}, [1, 2, 3]),
    "product": (["x", "z", Interaction("x", "z")], {}, [0, 1, 1, 2]),
    "product alone": ([Interaction("x", "z")], {}, [0, 2]),
    "robust square": ([Poly("x", 2)], {"errors": "HC3"}, [0, 1, 2]),
    "weighted": (["x"], {"weights": "w"}, [0, 1]),
    "weighted and clustered": ([Poly("x", 2)], {"weights": "w", "cluster": "c"}, [0, 1, 2]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_extreme_units_give_the_same_table_or_a_refusal(shape):
    terms, options, powers = SHAPES[shape]
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (12, 4)), columns=list("xzyw"))
    frame["c"] = np.arange(12) % 6
    figures = ["estimate", "std_error", "conf_low", "conf_high"]
    plain = fit(frame, "y", terms, **options).coefficients
    for x_size in (-119, -100, -60, -20, 0, 20, 60, 100, 119):
        for y_size in (-119, 0, 119):
            x, y = 10.0**x_size, 10.0**y_size
            scaled = frame.assign(x=frame.x * x, z=frame.z * x, w=frame.w * x, y=frame.y * y)
            try:
                found = fit(scaled, "y", terms, **options).coefficients
            except FitlineError:
                assert abs(x_size) > 20
                continue
            units = 10.0 ** (y_size - x_size * np.array(powers))
            assert_allclose(found[figures] / units[:, None], plain[figures], rtol=1e-8)
            assert_allclose(found.p_value, plain.p_value, rtol=1e-8)


@pytest.mark.parametrize("options", [{}, {"penalty": Penalty(0.1, 0)}, {"family": "binomial"}])
@pytest.mark.parametrize(("unit", "cause"), [(1e119, "too large"), (1e-119, "too small")])
def test_a_cubic_beyond_float64_is_refused_by_name(unit, cause, options):
    frame = pd.DataFrame({"x": np.arange(1, 9) * unit, "y": [0, 1, 0, 1, 1, 0, 1, 0]})
    with pytest.raises(FitlineError, match=f"x.* is {cause} to fit"):
        fit(frame, "y", [Poly("x", 3)], **options)
