"""A large factor's diagonal block gives the same answers as the plain matrix."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx  # noqa: PT013

from core import Interaction, fit, marginal_effects
from core.design import matrix
from core.inference import adjusted_means, pairwise, variance_inflation, variance_shares
from core.inference.diagnostics import breusch_pagan
from core.model.nesting import nested_tests

LEVELS = 110  # enough that a term is tested by fitting the others


def table(n=900):
    random = np.random.default_rng(4)
    g, h, x = np.arange(n) % LEVELS, random.integers(15, size=n), random.normal(size=n)
    signal = x / 2 + random.normal(size=LEVELS)[g] / 2
    columns = {"g": g, "h": h, "region": g // 8, "alone": np.where(np.arange(n) < 3, np.arange(n) + 500, g)}
    return pd.DataFrame({name: [f"{code:03}" for code in codes] for name, codes in columns.items()}).assign(
        x=x,
        size=random.normal(size=LEVELS)[g],
        near=x + random.normal(size=n) / 1e4,
        w=random.uniform(0.5, 2, n),
        many=random.integers(300, size=n),
        y=signal + random.normal(size=n) * (1 + (x > 0)),
        b=signal + random.logistic(size=n) > 0,
        c=random.poisson(random.gamma(4, np.exp(1 + signal) / 4)),
    )


TABLE = table()
CASES = {
    "plain": ("y", ["x", "g"], {}),
    "no intercept": ("y", ["x", "g"], {"intercept": False, "errors": "HC1"}),
    "two factors, weighted": ("y", ["h", "x", "g"], {"weights": "w"}),
    "an interaction": ("y", ["x", "g", Interaction("x", "g")], {}),
    "ill conditioned": ("y", ["g", "x", "near"], {}),
    "a number that the levels fix": ("y", ["size", "x", "g"], {}),
    "the same after them": ("y", ["g", "size", "x"], {"errors": "HC3"}),
    "nested factors": ("y", ["region", "g", "x"], {}),
    "levels of one row": ("y", ["x", "alone"], {"errors": "HC3"}),
    "clusters across levels": ("y", ["x", "g"], {"cluster": "many"}),
    "clusters of levels": ("y", ["x", "h", "g"], {"cluster": "region"}),
    "Newey-West": ("y", ["x", "g"], {"errors": "HAC"}),
    "Huber": ("y", ["x", "g"], {"method": "huber"}),
    "separated": ("b", ["x", "g"], {"family": "binomial"}),
    "Firth": ("b", ["x", "g"], {"family": "binomial", "method": "firth"}),
    "Poisson": ("c", ["x", "g"], {"family": "poisson", "errors": "HC3"}),
    "negative binomial": ("c", ["x", "g"], {"family": "negative_binomial"}),
}


def answers(response, terms, options):
    model = fit(TABLE, response, terms, **options)
    tables = {
        "coefficients": model.coefficients,
        "anova": model.anova,
        "summary": pd.DataFrame([vars(model.summary)]),
        "predictions": model.predict(TABLE[:LEVELS]),
        "inflation": variance_inflation(model).drop(columns="vif"),
        "means": adjusted_means(model, next(name for name in ("g", "alone") if name in terms)),
    }
    if not model.is_separated:
        tables["rows"] = model.rows
    if model.has_refits and model.has_sums_of_squares:
        tables["shares"] = variance_shares(model)
    return model, tables


@pytest.mark.parametrize("case", CASES)
def test_absorbing_changes_no_answer(case):
    model, tables = answers(*CASES[case])
    with patch.object(matrix.DesignMatrix, "absorbed", range(0)):
        plain, expected = answers(*CASES[case])
    assert model.root.absorbed >= 90
    assert not plain.root.absorbed
    assert model.is_separated == (case == "separated")
    assert model.notes == plain.notes
    for name, own in tables.items():
        if model.is_separated and name == "predictions":
            own["estimate"], expected[name]["estimate"] = (
                own.estimate.round(6),
                expected[name].estimate.round(6),
            )
        pd.testing.assert_frame_equal(own, expected[name], rtol=2e-6, atol=1e-9, obj=name)


@pytest.mark.parametrize("errors", ["classical", "HC3"])
def test_tests_of_a_large_factor_match_statsmodels(errors):
    model = fit(TABLE, "y", ["x", "g"], errors=errors)
    peer = smf.ols("y ~ x + g", TABLE).fit(
        cov_type="nonrobust" if errors == "classical" else errors, use_t=True
    )
    assert model.summary.f_statistic == approx(peer.fvalue, rel=1e-9)
    terms = peer.wald_test_terms(scalar=True).table
    assert model.anova.statistic.tolist() == approx(terms.statistic[["x", "g"]].tolist(), rel=1e-9)
    assert model.rows.leverage.to_numpy() == approx(peer.get_influence().hat_matrix_diag, rel=1e-10)
    squares = smf.ols("squares ~ x + g", TABLE.assign(squares=peer.resid**2)).fit()
    assert breusch_pagan(model, peer.resid.to_numpy()).value == approx(len(TABLE) * squares.rsquared)


def test_breusch_pagan_ignores_the_weights_and_adds_a_constant():
    residuals = TABLE.y.to_numpy()
    expected = len(TABLE) * smf.ols("squares ~ x + size", TABLE.assign(squares=residuals**2)).fit().rsquared
    model = fit(TABLE, "y", ["x", "size"], weights="w", intercept=False)
    assert breusch_pagan(model, residuals)[2:4] == approx((expected, 2))


def test_shares_from_cross_products_are_those_from_the_root():
    model = fit(TABLE, "y", ["x", "h", "g", "w"])
    with patch("core.inference.shares._NARROW", 0):
        quick = variance_shares(model)
    assert quick.share.tolist() == approx(variance_shares(model).share.tolist(), rel=1e-9)


def test_a_robust_test_between_models_is_that_of_the_added_term():
    small, large = (fit(TABLE, "y", terms, errors="HC1") for terms in (["g"], ["g", "x"]))
    assert nested_tests({"small": small, "large": large}).p_value[0] == approx(large.anova.p_value[1])


def test_the_inflation_of_a_large_factor_is_that_of_the_one_number_beside_it():
    expected = 1 / (1 - smf.ols("x ~ g", TABLE).fit().rsquared)
    assert variance_inflation(fit(TABLE, "y", ["x", "g"])).vif.tolist() == approx([expected] * 2)


def test_the_clearest_pairs_are_found_among_many():
    model = fit(TABLE, "y", ["x", "g"])
    with patch("core.inference.comparisons.MOST_PAIRS", 10):
        few = pairwise(model, "g")
    coefficients = smf.ols("y ~ 0 + g + x", TABLE).fit()
    means, covariance = coefficients.params.to_numpy()[:-1], coefficients.cov_params().to_numpy()[:-1, :-1]
    variances = covariance.diagonal() + covariance.diagonal()[:, None] - 2 * covariance + np.eye(LEVELS)
    clearest = np.sort(np.abs(means - means[:, None]) / np.sqrt(variances), axis=None)[::-2]
    assert np.sort(few.statistic.abs())[::-1] == approx(clearest[:10])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("case", ["plain", "Firth", "Poisson"])
def test_the_marginal_effects_of_many_levels_are_those_of_a_pass_for_each(case, intercept):
    response, terms, options = CASES[case]
    model = fit(TABLE, response, terms, intercept=intercept, **options)
    with patch("core.inference.marginal._FEW_LEVELS", 1000):
        expected = marginal_effects(model)
    pd.testing.assert_frame_equal(marginal_effects(model), expected, rtol=1e-7)


@pytest.mark.parametrize("origin", [0, 1e4])
def test_a_term_is_tested_beside_a_level_of_zeros(origin):
    frame = TABLE.assign(x=TABLE.x + origin, c=TABLE.c * (TABLE.g != "005"))
    full, without = (
        fit(frame, "c", terms, family="poisson", intercept=False) for terms in (["x", "g"], ["g"])
    )
    assert full.is_separated
    assert full.anova.statistic[0] == approx(without.summary.deviance - full.summary.deviance)


def test_a_random_intercept_for_fewer_groups_than_columns():
    frame = TABLE.assign(y=TABLE.y + np.sin(TABLE.h.astype(int)))
    model = fit(frame, "y", ["x", "g"], group="h")
    with patch("core.solvers.random_intercept._MANY", 0):
        by_eigenvalues = model.anova
    with patch("core.solvers.random_intercept._Profile.narrowed", lambda profile: profile):
        plain = fit(frame, "y", ["x", "g"], group="h")
    assert model.summary.group_sd > 0.5
    assert vars(model.summary) == approx(vars(plain.summary), nan_ok=True)
    pd.testing.assert_frame_equal(by_eigenvalues, plain.anova)
