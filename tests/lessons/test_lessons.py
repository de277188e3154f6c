"""The teaching computations against numpy, scipy and scikit-learn doing it the long way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import datasets, linear_model, metrics, pipeline, preprocessing

from core import Factor, Interaction, Log, Penalty, Poly, cross_validate, fit
from core.data.samples import load_sample
from core.data.simulation import SIMULATIONS, Flaws, simulate
from core.lessons import likelihood
from core.lessons.boundary import probability_field
from core.lessons.coding import Coded, coded_terms
from core.lessons.degrees import best_degree, errors_by_degree, of_degree
from core.lessons.descent import landscape
from core.lessons.line import Line, line_sums
from core.lessons.penalty_geometry import budget_outline, loss_grid
from core.lessons.routes import three_routes, with_near_copy
from core.lessons.sampling import error_parts, resample
from core.model.classification import rank
from core.model.curves import adjusted_points, contributions, mean_columns

approx = pytest.approx
AUTO, HOUSES, CANCER = (load_sample(name).frame for name in ("auto", "houses", "breast_cancer"))


def test_the_seed_42_preset():
    estimates = fit(simulate(SIMULATIONS["line42"]).frame, "y", "x").coefficients.estimate
    assert estimates.tolist() == approx([4.21509616, 2.77011339], abs=1e-8)  # np.linalg.lstsq on that recipe


def test_a_larger_simulation_extends_a_smaller_one():
    small, large = (simulate(replace(SIMULATIONS["plane"], size=size)).frame for size in (30, 250))
    pd.testing.assert_frame_equal(small, large[:30])


def test_samples_are_as_their_makers_ship_them():
    for name, load in (("diabetes", datasets.load_diabetes), ("breast_cancer", datasets.load_breast_cancer)):
        np.testing.assert_allclose(load_sample(name).frame.iloc[:, :-1], load().data, rtol=1e-15)
    quartet = load_sample("anscombe").frame
    for number in "1234":  # Anscombe (1973): y = 3 + 0.5x
        assert fit(quartet, f"y{number}", f"x{number}").estimates == approx([3, 0.5], abs=0.003)


@pytest.mark.parametrize("predictor", ["weight", "year"])
def test_any_lines_sse_and_likelihood_follow_from_five_sums(predictor):
    sums, x, y = line_sums(fit(AUTO, "mpg", predictor)), AUTO[predictor].to_numpy(), AUTO.mpg.to_numpy()
    assert (sums.mean_x, sums.sxy) == approx((x.mean(), np.cov(x, y)[0, 1] * (len(x) - 1)))

    def long_way(point):
        return stats.norm.logpdf(y, Line(point[0], point[1], sums.anchor).at(x), point[2]).sum()

    point = np.array([0.9 * sums.best.slope, sums.best.height + 1, 5])
    line = Line(*point[:2], sums.anchor)
    assert likelihood.log_likelihood(sums.n, sums.sse(*point[:2]), 5) == approx(long_way(point))
    slopes = [
        (long_way(point + step) - long_way(point - step)) / (2 * step.sum()) for step in np.diag(point * 1e-6)
    ]
    assert likelihood.derivatives(sums, line, 5)[0] == approx(slopes, rel=1e-5)
    flat, hessian = likelihood.derivatives(sums, sums.best, likelihood.best_sigma(sums))
    assert flat == approx(0, abs=1e-8)
    assert (likelihood.eigenvalues(hessian) < 0).all()
    rings = sums.sse_contours()
    assert sums.sse(rings["x"], rings["y"]) == approx(sums.sse_levels()[rings["series"]])


def test_the_product_underflows_where_the_logs_do_not():
    running = likelihood.running_product(np.log([0.1]), 400)
    assert running["logs"][-1] == approx(-400)
    assert np.isnan(running["product"]).argmax() == 323


def test_the_routes_agree_on_good_data_and_part_on_bad():
    model = fit(AUTO, "mpg", ["weight", "year"])
    x = np.column_stack([np.ones(len(AUTO)), AUTO.weight, AUTO.year])
    good, cut = three_routes(model, 1e-15), three_routes(model, 1e-4)
    assert good.singular_values == approx(np.linalg.svd(x, compute_uv=False))
    for route in ("Normal equation", "QR", "SVD"):
        assert good.coefficients[route].tolist() == approx(np.linalg.lstsq(x, AUTO.mpg)[0])
    assert cut.coefficients.SVD.tolist() == approx(np.linalg.pinv(x, 1e-4) @ AUTO.mpg)
    bad = three_routes(with_near_copy(model, 1e-8), 1e-15).coefficients
    assert bad.QR.tolist() == approx(bad.Fitline.tolist(), rel=1e-5)
    assert bad["Normal equation"].tolist() != approx(bad.Fitline.tolist(), rel=0.01)


def test_a_lower_degree_read_off_a_large_fit_equals_its_own_fit():
    frame = simulate(replace(SIMULATIONS["curve"], size=60_000)).frame
    derived = of_degree(fit(frame, "y", Poly("x", 15)), 4)
    pd.testing.assert_frame_equal(derived.coefficients, fit(frame, "y", Poly("x", 4)).coefficients, rtol=1e-9)


def test_errors_by_degree_equal_separate_fits():
    frame = simulate(SIMULATIONS["curve"]).frame
    errors = errors_by_degree(fit(frame, "y", Poly("x", 15)))
    assert best_degree(errors) == 3
    for degree in (1, 3, 9):
        model = fit(frame, "y", Poly("x", degree))
        assert errors.iloc[degree - 1, 1:].tolist() == approx(
            [model.summary.rmse, cross_validate(model).error]
        )


@pytest.mark.parametrize(
    "x", [np.arange(1900, 2025), 1.7e9 + 3600.0 * np.arange(125), pd.date_range("2024", periods=125)]
)
def test_degree_fifteen_is_stable_on_years_and_timestamps(x):
    unit = np.linspace(-1, 1, 125)
    y = np.sin(5 * unit) + np.random.default_rng(0).normal(0, 0.1, 125)
    model = fit(pd.DataFrame({"x": x, "y": y}), "y", Poly("x", 15))
    assert model.rows.fitted.tolist() == approx(np.polynomial.Legendre.fit(unit, y, 15)(unit), abs=1e-10)
    assert model.coefficients.std_error.gt(0).all()


@pytest.mark.parametrize("separate", [False, True])
def test_codings(separate):
    def heights(coding, intercept=True):
        terms = coded_terms(Factor("type", coding=coding), "rooms", separate=separate, intercept=intercept)
        model = fit(HOUSES, "price", terms, intercept=intercept)
        return Coded(model, "type", "rooms").predict(np.array([3.0])).estimate.to_numpy()

    assert heights("one_hot", False) == approx(heights("dummy"))
    assert heights("one_hot") == approx(heights("dummy"))
    assert np.diff(heights("integer"), 2) == approx(0, abs=1e-9)
    assert abs(np.diff(heights("dummy"), 2)[0]) > 50
    assert heights("binary")[1] == approx(heights("binary")[2])


@pytest.mark.parametrize("standardize", [False, True])
def test_descent_converges_just_below_the_stable_rate_and_diverges_just_above(standardize):
    model = fit(simulate(SIMULATIONS["line42"]).frame, "y", "x")
    land = landscape(model, standardize)
    assert land.in_user_units(land.path(0.95 * land.stable_rate, None)[-1]) == approx(model.estimates)
    assert land.loss(land.path(1.02 * land.stable_rate, None)[-1]) > 1e6
    assert land.loss(land.path(0.05 * land.stable_rate, 8)[-1]) == approx(model.summary.rmse**2, rel=0.1)
    assert (land.narrowness == approx(1)) == standardize


def test_resampling_matches_theory_and_ridge():
    samples = resample(SIMULATIONS["line"])
    slopes, spread = samples.estimates()[1], samples.theory_spread(1)
    parts = error_parts(slopes, 3)
    assert spread == approx(4 / np.sqrt(len(samples.x) * samples.x.var()))
    assert parts["mse"] == approx(parts["bias"] ** 2 + parts["variance"])
    assert abs(parts["bias"]) < 3 * spread / np.sqrt(len(slopes))
    assert samples.intervals(1, 1000).covers.mean() == approx(0.95, abs=0.02)
    ridge = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge(0.3 * len(samples.x)))
    assert samples.estimates(0.3)[1, 7] == approx(
        ridge.fit(samples.x, samples.responses[:, 7])[1].coef_[0] / samples.x.std()
    )
    assert samples.by_degree(1000).variance.tolist() == approx(16 * np.arange(1, 12) / 50, rel=0.1)


@pytest.mark.parametrize("flaw", ["unequal_variance", "correlated_errors", "omitted_variable"])
def test_a_broken_assumption_costs_coverage_and_only_omission_brings_bias(flaw):
    samples = resample(replace(SIMULATIONS["line"], flaws=Flaws(**{flaw: 0.9})))
    assert samples.intervals(1, 1000).covers.mean() < 0.91
    assert (abs(error_parts(samples.estimates()[1], 3)["bias"]) > 0.2) == (flaw == "omitted_variable")


@pytest.mark.parametrize("mix", [0, 0.5, 1])
@pytest.mark.parametrize(
    ("frame", "response", "family"), [(AUTO, "mpg", "gaussian"), (CANCER, "diagnosis", "binomial")]
)
def test_the_penalised_fit_is_the_lowest_point_on_its_outline(frame, response, family, mix):
    terms = ["weight", "year"] if family == "gaussian" else ["mean radius", "mean texture"]
    grid = loss_grid(fit(frame, response, terms, family=family), True)
    held = fit(frame, response, terms, family=family, penalty=Penalty(0.1, mix)).estimates[1:] * grid.scales
    outline = budget_outline(held, mix)
    least, own = grid.loss(np.array([outline["x"], outline["y"]])).min(), grid.loss(held[:, None])[0]
    assert own - 1e-9 <= least < own + 0.01


def test_the_decision_boundary_is_where_the_probability_is_the_threshold():
    model = fit(CANCER, "diagnosis", ["mean radius", "mean texture"], family="binomial")
    line = probability_field(model, (7, 28), (10, 40)).boundary(0.3)
    on_it = model.predict(pd.DataFrame({"mean radius": line["x"], "mean texture": line["y"]}))
    assert len(on_it) > 50
    assert on_it.estimate.tolist() == approx([0.3] * len(on_it))


def test_roc_has_a_point_for_every_score_and_handles_ties():
    small = rank(np.arange(1.0, 7), np.array([0, 0, 1, 0, 1, 1]))
    assert (small.auc, len(small.roc())) == (approx(8 / 9), 7)
    random = np.random.default_rng(0)
    scores = random.random(300).round(1)
    outcomes = random.random(300) < scores
    ranking, (false, recall, _) = (
        rank(scores, outcomes),
        metrics.roc_curve(outcomes, scores, drop_intermediate=False),
    )
    assert ranking.auc == approx(metrics.roc_auc_score(outcomes, scores))
    np.testing.assert_allclose(
        ranking.roc()[["false_positive_rate", "recall"]].T, [false, recall], atol=1e-12
    )
    confusion = ranking.confusion(0.5)
    expected = [
        score(outcomes, scores >= 0.5)
        for score in (metrics.accuracy_score, metrics.precision_score, metrics.recall_score)
    ]
    assert [confusion.accuracy, confusion.precision, confusion.recall] == approx(expected)


def test_contributions_add_up_and_adjusted_points_keep_their_residuals():
    model, held = (
        fit(HOUSES, Log("price"), ["rooms", "type", Interaction("rooms", "type")]),
        {"rooms": 2, "type": "Studio"},
    )
    average, table = contributions(model, held, mean_columns(model))
    assert np.exp(average + table.contribution.sum()) == approx(
        model.predict(pd.DataFrame([held])).estimate[0]
    )
    studios = np.flatnonzero(HOUSES.type == "Studio")
    assert adjusted_points(model, "rooms", held, studios) == approx(HOUSES.price.iloc[studios].to_numpy())
