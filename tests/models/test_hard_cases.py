"""Small inputs that regression tools get wrong. Values are R 4.2's, by the call named beside each."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from core import Factor, FitlineError, Interaction, Log, Poly, fit

DATA = pd.DataFrame(
    {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 6], "z": [2, 1, 4, 3, 6, 8], "b": [0, 0, 1, 0, 1, 1]}
)


def notes(model):
    return " ".join(map(str, model.notes))


def logistic(frame, terms, **options):
    return fit(frame, "b", terms, family="binomial", **options)


@pytest.mark.parametrize(
    ("offset", "unit"), [(0, 1), (1.7e9, 1), (1e15, 1), (0, 1e15), (0, 1e-15), (0, 1e100), (0, 1e-100)]
)
def test_offsets_and_units_change_nothing(offset, unit):
    model = fit(DATA.assign(x=DATA.x * unit + offset), "y", ["x"])  # summary(lm(y ~ x))
    slope = model.coefficients.iloc[1]
    assert [slope.estimate * unit, slope.std_error * unit] == approx([0.8857143, 0.2321154])
    assert model.summary.r_squared == approx(0.7844898)


def test_mixed_units():
    model = fit(DATA.assign(x=DATA.x * 1e6), "y", ["x", "z"])  # summary(lm(y ~ x + z))
    assert [model.coefficients.estimate[2], model.summary.r_squared] == approx([-0.5495495, 0.8939511])


@pytest.mark.parametrize("twin", [2 * DATA.x, 0.1 * DATA.x + 1e6, (DATA.x / 3).astype("float32")])
def test_the_later_of_two_redundant_columns_is_not_estimable(twin):
    model = fit(DATA.assign(twin=twin), "y", ["x", "twin"])
    assert model.coefficients.estimate.tolist() == approx([0.4, 0.8857143, np.nan], nan_ok=True)
    assert model.summary.df_residual == 4
    assert "“twin” cannot be estimated, because it follows exactly from “x”" in notes(model)


def test_an_interaction_with_a_redundant_column_keeps_the_users_units():
    frame = DATA.assign(twin=2 * DATA.x + 1)
    found = fit(frame, "y", ["x", "twin", "z", Interaction("twin", "z")]).coefficients.estimate.dropna()
    plain = np.column_stack([np.ones(6), frame.x, frame.z, frame.twin * frame.z])
    assert found.tolist() == approx(np.linalg.lstsq(plain, frame.y)[0])


def test_no_intercept_is_uncentred():
    model = fit(DATA.assign(y=DATA.y + 100), "y", ["x"], intercept=False)  # summary(lm(y + 100 ~ 0 + x))
    assert model.summary.r_squared == approx(0.8190303)
    assert "uncentred" in notes(model)


@pytest.mark.parametrize("terms", [["x", Factor("b")], ["x", "b", "not_b"]])
def test_a_full_set_of_dummies_counts_as_an_intercept(terms):
    model = fit(DATA.assign(not_b=1 - DATA.b), "y", terms, intercept=False)
    assert model.summary.centred
    assert model.summary.r_squared == approx(fit(DATA, "y", ["x", "b"]).summary.r_squared)


def test_two_points_give_the_exact_line_and_no_tests():
    model = fit(DATA[:2], "y", ["x"])
    assert model.coefficients.estimate.tolist() == approx([-1, 2])
    assert model.coefficients[["std_error", "p_value", "conf_low"]].isna().all(axis=None)
    assert "nothing can be tested" in notes(model)


def test_a_constant_response_is_refused_by_name():
    with pytest.raises(FitlineError, match="“y” is constant"):
        fit(DATA.assign(y=0.1), "y", ["x"])


@pytest.mark.parametrize(("x", "degree"), [(DATA.x * 500_000, 3), ((DATA.x * 800 + 40).astype("int16"), 2)])
@pytest.mark.parametrize("intercept", [True, False])
def test_integers_do_not_overflow(x, degree, intercept):
    model = fit(
        pd.DataFrame({"x": x, "y": x.astype(float) ** degree}), "y", [Poly("x", degree)], intercept=intercept
    )
    assert model.coefficients.estimate.iloc[-1] == approx(1)


def test_logs_of_zero_and_infinite_cells_are_named():
    with pytest.raises(FitlineError, match="“x” is zero or less in 2 rows"):
        fit(DATA.assign(x=DATA.x - 2), "y", [Log("x")])
    model = fit(DATA.assign(x=[1, 2, 3, 4, np.nan, np.inf]), "y", ["x"])
    assert notes(model) == "4 of 6 rows used: “x” is infinite in 1 row and “x” is missing in 1 row."


def test_leverage_one_with_hc3():
    model = fit(DATA.assign(g=list("aaabbc")).set_axis(range(2, 8)), "y", ["g"], errors="HC3")
    assert model.coefficients.std_error.tolist() == approx([0.7071068, 1, np.nan], nan_ok=True)
    assert "Row 7 has leverage 1" in notes(model)


def test_zero_weights_delete_rows_and_negative_ones_are_refused():
    model = fit(DATA.assign(w=[1, 1, 1, 1, 0, 0]), "y", ["x"], weights="w")  # lm(y ~ x, weights = w)
    assert (model.summary.df_residual, model.coefficients.std_error[1]) == (2, approx(0.5196152))
    with pytest.raises(FitlineError, match="negative in 1 row"):
        fit(DATA.assign(w=[1, 1, 1, 1, 1, -1]), "y", ["x"], weights="w")


def test_weighted_influence():
    model = fit(DATA.assign(w=[1, 2, 3, 1, 2, 3]), "y", ["x"], weights="w")
    expected = [0.0024723, 0.4827583, 0.4518117, 0.0382898, 0.1228091, 0.7218861]  # cooks.distance(fit)
    assert model.rows.cooks_distance.tolist() == approx(expected, abs=1e-7)


def test_rows_keep_their_numbers():
    frame = pd.DataFrame({"x": range(1, 9), "y": [1, None, None, 4, 5, 60, 7, 8]}, index=range(2, 10))
    assert fit(frame, "y", ["x"]).rows.residual.idxmax() == 7


def test_one_mask_covers_predictors_and_clusters():
    frame = DATA.assign(z=[2, 1, None, 3, 6, 8], c=[1, 1, 2, 2, 3, 3])
    with_gap, without = (fit(each, "y", ["x", "z"], cluster="c") for each in (frame, frame.dropna()))
    pd.testing.assert_frame_equal(with_gap.coefficients, without.coefficients)


def test_an_emptied_baseline_moves():
    model = fit(DATA.assign(g=list("bbbccc")), "y", [Factor("g", baseline="a")])
    assert model.coefficients.estimate[1] == approx(3)
    assert "the baseline is now “b”" in notes(model)


def test_an_unseen_level_costs_only_its_own_row():
    predicted = fit(DATA.assign(g=list("aaabbb")), "y", ["g"]).predict(pd.DataFrame({"g": ["b", "q", None]}))
    assert predicted.estimate.tolist() == approx([5, np.nan, np.nan], nan_ok=True)
    assert predicted.note.tolist() == ["", "“g” is “q”, which the model has not seen.", "“g” is missing."]


@pytest.mark.parametrize("baseline", ["a", "b"])
def test_term_tests_do_not_depend_on_coding(baseline):
    frame = pd.DataFrame({"p": list("aaaabbbb"), "q": list("uuvvuuvv"), "y": [1, 3, 5, 7, 5, 7, 1, 3]})
    anova = fit(frame, "y", [Factor("p", baseline), "q", Interaction("p", "q")]).anova  # car::Anova(fit)
    assert anova.sum_sq.tolist() == approx([0, 0, 32], abs=1e-12)


def test_an_empty_cell_is_named_and_not_predicted():
    model = fit(DATA.assign(p=list("aaaabb"), q=list("uuvvuu")), "y", ["p", "q", Interaction("p", "q")])
    assert model.anova.df.tolist() == [1, 1, 0]
    assert "No row has p = “b” with q = “v”" in notes(model)
    predicted = model.predict(pd.DataFrame({"p": ["b", "b"], "q": ["u", "v"]}))
    assert predicted.estimate.tolist() == approx([5, np.nan], nan_ok=True)


def test_separation_names_the_predictor():
    model = logistic(DATA.assign(b=[0, 0, 0, 1, 1, 1]), ["x"])
    assert model.coefficients[["estimate", "p_value"]].isna().all(axis=None)
    assert model.anova.p_value.isna().all()
    assert "“x” can predict every row without error, so no finite estimate exists" in notes(model)


def test_quasi_separation_spares_the_other_terms():
    model = logistic(pd.DataFrame({"b": [0, 1, 0, 1, 1, 1, 1], "d": [0, 0, 0, 0, 1, 1, 1]}), ["d"])
    assert model.coefficients.p_value.tolist() == approx([1, np.nan], nan_ok=True)
    assert "“d” can predict some rows" in notes(model)


def test_newton_recovers_from_overshooting():
    cells = [(0, 0, 40), (0, 1, 1), (0.001, 0, 40), (120, 0, 1), (-1, 0, 4), (-1, 1, 8)]
    model = logistic(
        pd.DataFrame([cell[:2] for cell in cells for _ in range(cell[2])], columns=["x", "b"]), ["x"]
    )
    # optim() on the deviance; glm() diverges here
    assert [*model.coefficients.estimate, model.summary.deviance] == approx([-4.380023, -5.073355, 26.04784])
    assert "Separation" not in notes(model)


@pytest.mark.parametrize(("no", "yes"), [(False, True), ("no", "yes"), (0, 1), (0.0, 1.0)])
def test_the_event_is_the_last_level_and_is_named(no, yes):
    frame = DATA.assign(b=DATA.b.map({0: no, 1: yes}))
    model = logistic(frame, ["x"])  # glm(b ~ x, binomial)
    assert model.coefficients.estimate[1] == approx(1.2140276)
    assert f"“b” is “{yes}”".replace("1.0", "1") in notes(model)
    assert logistic(frame, ["x"], event=no).coefficients.estimate[1] == approx(-1.2140276)


def test_pseudo_r_squared_does_not_underflow():
    summary = logistic(pd.concat([DATA] * 500), ["x"]).summary  # 1 - exp((deviance - null.deviance) / n)
    assert [summary.cox_snell, summary.nagelkerke] == approx([0.4289616, 0.5719487])


def test_too_wide_a_design_is_refused_before_it_takes_memory():
    codes = np.arange(200_000)
    frame = pd.DataFrame({"a": codes % 2000, "b": codes % 400, "y": np.sin(codes)})
    tracemalloc.start()
    with pytest.raises(FitlineError, match="800,000 coefficients, and the limit is 2,500"):
        fit(frame, "y", [Factor("a"), Factor("b"), Interaction(Factor("a"), Factor("b"))])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize(("intercept", "degree"), [(True, 4), (False, 5)])
def test_few_distinct_values_get_one_note_for_all_lost_powers(intercept, degree):
    frame = pd.DataFrame({"x": [3, 4, 5, 6, 8] * 6, "y": np.sin(np.arange(30))})
    model = fit(frame, "y", [Poly("x", 15)], intercept=intercept)
    assert model.coefficients.estimate.notna().sum() == 5
    (note,) = model.notes
    assert f"“x” has 5 distinct values, which support degree {degree} at most." in note.text


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_the_cheap_first_steps_of_a_wide_likelihood_lead_to_the_same_maximum(family):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2500, 520))).add_prefix("x")
    names, linear = list(frame), frame.x0 / 2 - frame.x1 / 3
    frame["y"] = (
        random.poisson(np.exp(linear)) if family == "poisson" else linear > random.logistic(size=2500)
    )
    model = fit(frame, "y", names, family=family)
    x = np.column_stack([np.ones(2500), frame[names]])
    residual, variance, _ = model.family.pointwise(model.observed(), model.linear)
    assert np.abs(residual @ x).max() < 1e-8
    covariance = np.linalg.inv(x.T * variance @ x)
    np.testing.assert_allclose(model.coefficients.std_error, np.sqrt(covariance.diagonal()), rtol=1e-6)
    np.testing.assert_allclose(model.rows.leverage, variance * (x @ covariance * x).sum(axis=1), rtol=1e-6)


@pytest.mark.parametrize("offset", [1e3, 1e4, 1e5])
def test_powers_far_from_zero_that_a_factor_determines_add_nothing_without_an_intercept(offset):
    """The truth is a separate line for each level, in exact arithmetic."""

    def products(first, second):
        first, second = list(map(Fraction, first)), list(map(Fraction, second))
        return np.dot(first, second) - sum(first) * sum(second) / len(first)

    for seed in (4, 10, 13, 88):
        random = np.random.default_rng(seed)
        g = random.integers(23, size=200)
        frame = pd.DataFrame({"g": g.astype(str), "up": (g // 3).astype(str)})
        frame["level"] = random.normal(size=23)[g] + offset
        frame["z"], frame["y"] = random.normal(size=(2, 200))
        model = fit(frame, "y", [Poly("level", 2), "up", "g", Interaction("g", "z")], intercept=False)
        exact = sum(
            products(rows.y, rows.y) - products(rows.y, rows.z) ** 2 / products(rows.z, rows.z)
            for _, rows in frame.groupby("g")
        )
        assert (model.solution.df, model.summary.deviance) == (46, approx(float(exact), rel=1e-5))
