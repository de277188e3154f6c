"""Means, slopes and marginal effects against R's emmeans. r_reference.R made the values."""

import re

import numpy as np
import pytest
from scipy import stats

from core import (
    FitlineError,
    Interaction,
    Log,
    Penalty,
    Season,
    adjusted_means,
    fit,
    johnson_neyman,
    marginal_effects,
    simple_slopes,
)
from core.inference import pairwise
from core.inference.diagnostics import breusch_pagan, durbin_watson, normality_test
from tests.models import tables
from tests.reporting.cases import CASES, R, model_of, seats


def assert_same(table, expected, tolerance=1e-7):
    for name in set(expected) & set(table.columns):
        slack = (
            {"rel": 1e-3, "abs": 1e-8} if name == "p_value" else {"rel": tolerance, "abs": tolerance / 1e3}
        )
        assert table[name].tolist() == pytest.approx(expected[name], **slack), name


@pytest.mark.parametrize("case", CASES)
def test_adjusted_means(case):
    means = adjusted_means(model_of(case), "ShelveLoc")
    assert list(means.columns[:5]) == ["level", "estimate", "std_error", "conf_low", "conf_high"]
    assert means.level.tolist() == ["Bad", "Good", "Medium"]
    assert_same(means, R[case]["means"])
    assert_same(adjusted_means(model_of(case), "ShelveLoc", scale="response"), R[case]["response_means"])
    assert_same(pairwise(model_of(case), "ShelveLoc"), R[case]["pairs"], 1e-4)


@pytest.mark.parametrize("case", CASES)
def test_simple_slopes(case):
    model = model_of(case)
    assert_same(simple_slopes(model, "Price", by="ShelveLoc"), R[case]["by_level"], 1e-5)
    assert_same(simple_slopes(model, "Price", by="Advertising"), R[case]["by_number"], 1e-5)
    levels = simple_slopes(model, "ShelveLoc", by="Price").sort_values(["at", "term"])
    assert levels.term.tolist()[:2] == ["Good - Bad", "Medium - Bad"]
    assert_same(levels, R[case]["of_levels"])


@pytest.mark.parametrize("case", CASES)
def test_marginal_effects(case):
    effects = marginal_effects(model_of(case)).set_index("term")[["estimate", "std_error"]]
    for term, expected in R[case]["marginal"].items():
        if term != "City" or case != "curved":
            assert effects.loc[term].tolist() == pytest.approx(expected, rel=1e-4), term


def test_a_plain_number_has_its_coefficient_times_the_mean_slope():
    model = fit(seats(), "High", ["Price", "Age"], family="binomial")
    columns = np.column_stack([np.ones(400), seats()[["Price", "Age"]]])
    chance = model.predict(seats()).estimate.to_numpy()
    slope, b = chance * (1 - chance), model.estimates[1]
    gradient = b * (slope * (1 - 2 * chance)) @ columns / 400 + slope.mean() * np.eye(3)[1]
    error = np.sqrt(gradient @ np.linalg.solve(columns.T * slope @ columns, gradient))
    found = marginal_effects(model).iloc[0]
    assert [found.estimate, found.std_error] == pytest.approx([b * slope.mean(), error], rel=1e-6)


def test_the_johnson_neyman_limits_solve_the_textbook_quadratic():
    rng = np.random.default_rng(1)
    frame = tables.mixed_table().assign(m=rng.normal(size=240))
    frame["y"] = 0.3 * frame.x * frame.m + rng.normal(size=240)
    model = fit(frame, "y", ["x", "m", Interaction("x", "m")])
    columns = np.column_stack([np.ones(240), frame.x, frame.m, frame.x * frame.m])
    v = np.linalg.inv(columns.T @ columns) * model.summary.sigma**2 * stats.t.ppf(0.975, 236) ** 2
    _, b, _, d = model.estimates
    roots = np.sort(np.roots([d * d - v[3, 3], 2 * (b * d - v[1, 3]), b * b - v[1, 1]]))
    regions = johnson_neyman(model, "x", by="m")
    assert regions.sign.tolist() == [-1, 0, 1]
    assert regions.high[:2].tolist() == pytest.approx(roots, rel=1e-8)
    assert regions.share.sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", tables.KINDS)
def test_an_awkward_model_gets_an_answer_or_a_reason(kind):
    model = tables.model_of(kind)
    names = model.spec.predictors
    questions = [
        lambda name=name: adjusted_means(model, name, scale="response") for name in model.design.levels
    ]
    questions += [lambda: marginal_effects(model)]
    if len(names) > 1:
        questions += [lambda: simple_slopes(model, *names[:2]), lambda: johnson_neyman(model, *names[1::-1])]
    reasons = []
    for question in questions:
        try:
            answer = question()
        except FitlineError as error:
            reasons.append(str(error))
        else:
            assert not np.isinf(answer.select_dtypes("number")).any(axis=None)
    assert all(re.search("penalty|Separation|only levels", reason) for reason in reasons)


def test_a_mean_that_needs_an_empty_cell_is_not_estimated():
    frame = seats().query("ShelveLoc != 'Good' or US == 'Yes'")
    model = fit(frame, "Sales", ["ShelveLoc", "US", Interaction("ShelveLoc", "US")])
    assert adjusted_means(model, "ShelveLoc").estimate.isna().tolist() == [False, True, False]


def test_a_season_counts_as_a_category():
    frame = tables.mixed_table().assign(month=lambda table: table.day.dt.month_name())
    seasonal, by_hand = (
        fit(frame, "b", ["g", "day", each], family="binomial") for each in (Season("day", "month"), "month")
    )
    assert_same(
        adjusted_means(seasonal, "g"), adjusted_means(by_hand, "g").drop(columns="level").to_dict("list")
    )
    assert marginal_effects(seasonal).estimate.tolist() == pytest.approx(
        marginal_effects(by_hand).estimate[:3]
    )


def test_the_slope_of_a_logarithm_is_its_coefficient():
    model = model_of("plain")
    expected = model.coefficients.set_index("term").estimate["log(Income)"]
    assert simple_slopes(model, Log("Income"), by="City").estimate.tolist() == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        (lambda model: adjusted_means(model, "Price"), "not in the model as a category"),
        (lambda model: simple_slopes(model, "Price", by="Age"), "not a predictor"),
        (lambda model: simple_slopes(model, "Price", by="Price"), "two different"),
        (lambda model: simple_slopes(model, "Price", by="US", at=["Perhaps"]), "No row used"),
        (lambda model: simple_slopes(model, "Price", by="Income", at=[0]), "above zero"),
        (lambda model: simple_slopes(model, "Price", by="Income", at=["many"]), "must be numbers"),
        (lambda _: adjusted_means(fit(seats(), "Sales", ["US"], penalty=Penalty(1, 0)), "US"), "penalty"),
    ],
)
def test_refusals_name_their_cause(question, cause):
    with pytest.raises(FitlineError, match=cause):
        question(model_of("plain"))


def test_named_statistics():
    model = fit(seats(), "Sales", ["Price", "Advertising", "ShelveLoc", "Age"])
    residuals = model.rows.residual.to_numpy()
    assert breusch_pagan(model, residuals)[2:4] == pytest.approx((R["breusch_pagan"], 5))
    assert durbin_watson(residuals).value == pytest.approx(R["durbin_watson"])
    assert normality_test(residuals)[2::2] == pytest.approx(R["shapiro_wilk"], rel=1e-5)
    many = np.random.default_rng(0).standard_t(40, 6_000)
    assert normality_test(many)[2::2] == pytest.approx(tuple(stats.jarque_bera(many)))
