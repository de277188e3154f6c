"""Poisson regression on R's warpbreaks, with and without an exposure."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import PoissonRegressor

from core import Factor, FitlineError, Folds, Log, Penalty, cross_validate, fit
from core.checks import run_checks
from core.export import python_script, r_script
from core.folds import split_rows
from core.wording import explain_coefficients, explain_fit

approx = pytest.approx
BREAKS = """26 30 54 25 70 52 51 26 67 18 21 29 17 12 18 35 30 36 36 21 24 18 10 43 28 15 26
27 14 29 19 29 31 41 20 44 42 26 19 16 39 28 21 39 29 20 21 24 17 13 15 15 16 28"""
LOOMS = pd.DataFrame(
    {
        "breaks": np.array(BREAKS.split(), int),
        "wool": np.repeat(["A", "B"], 27),
        "tension": pd.Categorical(np.tile(np.repeat(["L", "M", "H"], 9), 2), ["L", "M", "H"]),
        "hours": np.tile([1000, 2000, 5000], 18),
    }
)


def looms(frame=LOOMS, **options):
    return fit(frame, "breaks", ["wool", "tension"], family="poisson", **options)


# m <- glm(breaks ~ wool + tension [+ offset(log(hours))], poisson, warpbreaks)
# summary(m); AIC(m); BIC(m); drop1(m, test = "LRT"); cooks.distance(m)[1]; rstudent(m)[1]; fitted(m)[2]
@pytest.mark.parametrize(
    ("exposure", "intercept", "figures", "rows"),
    [
        (
            None,
            3.6919631449,
            [493.0559664, 501.0119026, 210.3918888, 297.3722118],
            [0.1222251687, -2.476784472, 40.12353801],
        ),
        (
            "hours",
            -4.1966213871,
            [929.7218527, 937.6777889, 647.0577751, 734.0380981],
            [0.06588021196, 2.605773498, 30.09265351],
        ),
    ],
)
def test_against_r(exposure, intercept, figures, rows):
    model = looms(exposure=exposure)
    summary = model.summary
    assert model.estimates == approx([intercept, -0.2059884426, -0.3213204316, -0.5184884965])
    assert model.coefficients.std_error.tolist() == approx(
        [0.04541079434, 0.05157124278, 0.0602659167, 0.0639595194]
    )
    assert [summary.aic, summary.bic, summary.deviance, summary.null_deviance] == approx(figures)
    assert model.anova.statistic.tolist() == approx([16.03875253, 70.94157051])
    assert [model.rows.cooks_distance[0], model.rows.studentized[0], model.rows.fitted[1]] == approx(rows)
    assert model.predict(LOOMS).estimate[1] == approx(rows[2])


def test_counts_are_told_checked_and_exported_as_counts():
    model = looms()
    sentences = explain_coefficients(model)
    assert "“wool” = “B” (rather than “A”) goes with the expected “breaks” being 18.6% lower" in sentences[0]
    assert "the expected “breaks” is 40.12" in sentences[3]
    assert "(mean deviance) is 29% below" in explain_fit(model)
    assert {check.key for check in run_checks(model)} == {
        "dispersion",
        "curvature",
        "order",
        "influence",
        "collinearity",
        "size",
        "leakage",
    }
    assert "glm(breaks ~ wool + tension, poisson" in r_script(model)
    assert "families.Poisson()" in python_script(model)


def test_held_out_rates_are_those_of_refitting_by_hand():
    model, folds = looms(exposure="hours"), Folds(3)
    found, labels = cross_validate(model, folds), split_rows(model.matrix, folds).labels
    own, flat = np.empty((2, len(LOOMS)))
    for part in range(3):
        training, held = LOOMS[labels != part], LOOMS[labels == part]
        own[labels == part] = looms(training, exposure="hours").predict(held).estimate
        flat[labels == part] = held.hours * training.breaks.sum() / training.hours.sum()
    y = LOOMS.breaks
    deviances = [2 * np.mean(y * np.log(y / mean) - y + mean) for mean in (own, flat)]
    assert [found.error, found.baseline_error] == approx(deviances)


def test_ridge_with_an_exposure_is_ridge_on_rates_weighted_by_it():
    model = looms(exposure="hours", penalty=Penalty(2.0, 0, standardize=False))
    x = pd.get_dummies(LOOMS[["wool", "tension"]], drop_first=True)
    peer = PoissonRegressor(alpha=2 / LOOMS.hours.mean(), solver="newton-cholesky", tol=1e-14)
    peer.fit(x, LOOMS.breaks / LOOMS.hours, LOOMS.hours)
    assert model.estimates == approx([peer.intercept_, *peer.coef_])


def test_new_rows_without_an_exposure():
    model = looms(exposure="hours")
    unit = model.predict(LOOMS[["wool", "tension"]]).iloc[0]
    assert (unit.estimate, unit.note) == (approx(np.exp(-4.1966213871)), "The estimate is for “hours” = 1.")
    assert model.predict(LOOMS.assign(hours=np.nan)).estimate.isna().all()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: looms(LOOMS.assign(breaks=LOOMS.breaks / 2)), "negative or fractional"),
        (lambda: looms(LOOMS.assign(breaks=0)), "constant"),
        (lambda: fit(LOOMS, Log("breaks"), Factor("wool"), family="poisson"), "cannot be logged"),
        (lambda: fit(LOOMS, "breaks", "wool", exposure="hours"), "model of counts"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(FitlineError, match=message):
        attempt()
