"""Robust and clustered errors where a variance vanishes, and the test of all terms together."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx  # noqa: PT013
from scipy import signal

from core import fit
from core.inference import bootstrap
from tests.models.tables import mixed_table

DATA = pd.DataFrame({"x": range(1, 7), "y": [1, 3, 2, 5, 4, 6], "b": [0, 0, 1, 0, 1, 1], "g": list("aaabbb")})
ROBUST = [{"errors": "HC1"}, {"errors": "HC3"}, {"cluster": "wide"}]
RESPONSES = [("y", "gaussian"), ("b", "binomial")]


def kinds(model):
    return [note.kind for note in model.notes]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("response", "family"), RESPONSES)
@pytest.mark.parametrize(
    "table", [DATA.assign(w=1), mixed_table(), mixed_table(70_000).eval("y = y + 1e6 * (g == 'b')")]
)
def test_clustering_on_the_only_predictor_leaves_no_errors(table, response, family, intercept):
    model = fit(table, response, ["g"], family=family, intercept=intercept, cluster="g", weights="w")
    assert model.coefficients.estimate.notna().all()
    assert model.coefficients[["std_error", "p_value", "conf_low"]].isna().all(axis=None)
    assert np.isnan(
        [*model.anova.p_value, model.summary.p_value, model.predict(table[:1]).conf_low.iloc[0]]
    ).all()
    assert "zero_variance" in kinds(model)


def test_only_the_groups_of_one_cluster_lose_their_errors():
    frame = mixed_table().assign(c=lambda table: table.wide.where(table.g != "b", table.g))
    model = fit(frame, "y", ["g"], cluster="c")
    assert model.coefficients.std_error.isna().tolist() == [False, True, False]
    assert "for “g[b]”: a single cluster" in model.notes[0].text


def test_a_slope_within_clusters_keeps_its_error_and_the_levels_have_none():
    model = fit(mixed_table(), "y", ["x", "wide"], cluster="wide")
    assert model.anova.p_value.notna().tolist() == [True, False]
    assert model.coefficients.std_error.notna().tolist() == [name == "x" for name in model.coefficient_names]
    assert kinds(model) == ["zero_variance"]


@pytest.mark.parametrize("n", [300, 14_000])
@pytest.mark.parametrize(("response", "family"), RESPONSES)
def test_a_treatment_given_to_one_cluster_has_no_error(response, family, n):
    frame = mixed_table(n).eval("treated = (g == 'b') * (z > z.median()) * 1.0")
    model = fit(frame, response, ["x", "treated"], family=family, cluster="g")
    assert model.coefficients.std_error.isna().tolist() == [False, False, True]


def test_a_slope_within_clusters_keeps_the_usual_error():
    frame = mixed_table()
    peer = smf.ols("y ~ x + g", frame).fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(frame.g)[0]})
    errors = fit(frame, "y", ["x", "g"], cluster="g").coefficients.std_error
    assert errors.tolist() == approx([np.nan, peer.bse["x"], np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("errors", ["HC1", "HC3", "HAC"])
def test_a_level_of_one_row_has_no_robust_error(errors):
    model = fit(DATA.assign(g=list("aaaaab")), "y", ["x", "g"], errors=errors)
    assert model.coefficients.std_error.isna().tolist() == [False, False, True]
    assert len(model.notes) == 1


@pytest.mark.parametrize("errors", ["HC1", "HC3"])
def test_a_group_without_residuals_has_no_robust_error(errors):
    model = fit(DATA.assign(y=[0.1, 0.1, 0.1, 5, 4, 6]), "y", ["g"], errors=errors)
    assert model.coefficients.std_error.isna().tolist() == [True, False]
    assert kinds(model) == ["zero_variance"]


def test_a_small_variance_is_not_a_zero_one():
    model = fit(DATA.assign(y=DATA.y * np.where(DATA.g == "a", 1e-6, 1)), "y", ["g"], errors="HC3")
    assert model.coefficients.std_error[0] == approx(0.7071068e-6)  # √(Σ residual² / (2/3)²) / 3


def test_the_overall_f_under_hc3():
    # car::linearHypothesis(lm(y ~ x), "x = 0", white.adjust = "hc3")
    assert fit(DATA, "y", ["x"], errors="HC3").summary.f_statistic == approx(20.795626)


@pytest.mark.parametrize("options", ROBUST)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("response", "family"), RESPONSES)
def test_the_overall_test_of_one_slope_is_that_slopes_test(response, family, intercept, options):
    model = fit(mixed_table(), response, ["z"], family=family, intercept=intercept, weights="w", **options)
    assert model.summary.p_value == approx(model.coefficients.p_value.iloc[-1], rel=1e-8, abs=0)


@pytest.mark.parametrize("options", ROBUST)
@pytest.mark.parametrize(("response", "family"), RESPONSES)
def test_the_overall_test_counts_a_full_set_of_dummies_as_an_intercept(response, family, options):
    with_one, without = (
        fit(mixed_table(), response, ["x", "g"], family=family, intercept=intercept, **options).summary
        for intercept in (True, False)
    )
    assert without.p_value == approx(with_one.p_value, rel=1e-4, abs=0)


def test_the_bootstrap_keeps_neighbours_in_time_together():
    noise = signal.lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=2000))
    frame = pd.DataFrame({"t": np.arange(2000), "y": noise}).sample(frac=1, random_state=0)
    model = fit(frame, "y", ["t"], errors="HAC", time="t")
    result = bootstrap(model)
    assert result.method.startswith("Runs of 13 consecutive rows")
    assert result.intervals.std_error.tolist() == approx(model.coefficients.std_error.tolist(), rel=0.2)


@pytest.mark.parametrize("options", [{}, {"group": "wide"}])
def test_the_unit_of_the_weights_does_not_change_a_new_rows_interval(options):
    frame = mixed_table()
    plain, scaled = (
        fit(frame.assign(w=frame.w * unit), "y", ["x"], weights="w", **options) for unit in (1, 1e4)
    )
    expected = plain.predict(frame[["x"]][:3].assign(w=frame.w.median())).pred_high
    assert scaled.predict(frame[["x"]][:3]).pred_high.tolist() == approx(expected.tolist())
