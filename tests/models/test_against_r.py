"""Inference on real tables. r_reference.R holds the commands that made r_reference.json."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from core import Factor, Interaction, Log, Poly, fit
from core.inference import (
    added_variable,
    leave_one_out,
    pairwise,
    standardized,
    variance_inflation,
    variance_shares,
)
from tests.models.tables import bundled, textbook

R = json.loads(Path(__file__).with_name("r_reference.json").read_text())
ORIGIN, AREA, LOGISTIC = Factor("origin"), "Gr Liv Area", {"family": "binomial"}
SHELF_PRICE = Interaction("Price", "ShelveLoc")
MODELS = {
    "plain": ("Advertising", "Sales", ["TV", "Radio", "Newspaper"], {}),
    "interaction": (
        "Advertising",
        "Sales",
        [Poly("TV", 3), "Radio", "Newspaper", Interaction("Radio", "Newspaper")],
        {},
    ),
    "no_intercept": ("Advertising", "Sales", ["TV", "Radio"], {"intercept": False}),
    "weighted": (
        "Auto",
        Log("mpg"),
        [Log("horsepower"), "year", ORIGIN, Interaction("year", ORIGIN)],
        {"weights": "acceleration"},
    ),
    "cell_means": ("Auto", "mpg", [ORIGIN, "weight"], {"intercept": False}),
    "nested": ("Auto", "mpg", [ORIGIN, Interaction(ORIGIN, "weight")], {}),
    "wide": ("Ames", Log("SalePrice"), [AREA, "Neighborhood", "Central Air"], {}),
    "wide_slopes": ("Ames", "SalePrice", [AREA, "Neighborhood", Interaction(AREA, "Neighborhood")], {}),
    "logistic": ("Default", "default", ["balance", "income", "student"], LOGISTIC),
    "logistic_curved": (
        "Default",
        "default",
        [Poly("balance", 2), "income", "student", Interaction("income", "student")],
        LOGISTIC,
    ),
    "logistic_weighted": (
        "Auto",
        "origin",
        ["mpg", "weight"],
        LOGISTIC | {"event": 1, "weights": "cylinders"},
    ),
    "logistic_wide": ("Ames", "late", [AREA, "kept up", Factor("odd"), Factor("batch")], LOGISTIC),
    # These are on the bundled samples, and need no outside file.
    "carseats": ("carseats", "Sales", ["Price", "Advertising", "ShelveLoc", "US", SHELF_PRICE], {}),
    "carseats_weighted": (
        "carseats",
        "Sales",
        [Poly("Price", 3), Log("Income"), "Urban"],
        {"weights": "Population"},
    ),
    "carseats_logistic": ("carseats", "US", ["Advertising", "Price", "ShelveLoc", SHELF_PRICE], LOGISTIC),
    "diabetes": (
        "diabetes",
        "progression",
        ["age", "sex", "bmi", "bp", *(f"s{at}" for at in range(1, 7))],
        {},
    ),
    "diabetes_no_intercept": ("diabetes", "progression", ["bmi", "bp"], {"intercept": False}),
    "penguins": (
        "penguins",
        Log("body_mass_g"),
        ["flipper_length_mm", "species", "sex", Interaction("species", "sex")],
        {},
    ),
    "cancer": ("breast_cancer", "diagnosis", ["mean radius", "mean texture", "mean smoothness"], LOGISTIC),
}
each_model = pytest.mark.parametrize("name", MODELS)


def table(name):
    frame = bundled(name) if name.islower() else textbook(name)
    if name == "Ames":
        frame = frame[~frame.Neighborhood.isin(["Landmrk", "GrnHill"])]
        frame = frame.assign(
            late=frame["Mo Sold"] > 6, odd=frame["TotRms AbvGrd"] % 2, batch=frame.Order % 15
        )
        return frame.assign(**{"kept up": frame["Overall Cond"] > 5, "cluster": frame.Order // 100})
    size = {"Auto": None, "Default": 250}.get(name, 7)
    return frame.assign(cluster=np.arange(1, len(frame) + 1) // size if size else frame.year)


def fitted(name, **more):
    data, response, terms, options = MODELS[name]
    return fit(table(data), response, terms, **options, **more)


def agree(found, expected, rtol=1e-6):
    assert_allclose(np.asarray(found, float), expected, rtol=rtol, atol=1e-250)


def agree_p(found, expected):
    """A p-value of 1e-200 magnifies its statistic's ninth digit into its own sixth."""
    agree(np.log(np.maximum(found, 1e-250)), np.log(np.maximum(expected, 1e-250)))


@each_model
def test_coefficients_and_summary(name):
    model, r = fitted(name), R["models"][name]
    found, expected = model.coefficients_at(0.9), np.array(r["coefficients"])
    agree(found[["estimate", "std_error", "statistic"]], expected[:, :3])
    agree_p(found.p_value, expected[:, 3])
    agree(found[["conf_low", "conf_high"]], r["intervals"])
    # R measures a full set of indicators against zero; here it counts as an intercept.
    apart = {"r_squared", "adj_r_squared", "f_statistic"} if name == "cell_means" else set()
    for figure in r["summary"].keys() - apart:
        agree(getattr(model.summary, figure), r["summary"][figure])


@each_model
def test_term_tests_and_inflation(name):
    model, r = fitted(name), R["models"][name]
    assert model.anova.df.tolist() == r["anova"]["df"]
    agree(model.anova.statistic, r["anova"]["statistic"])
    agree_p(model.anova.p_value, r["anova"]["p_value"])
    agree(variance_inflation(model).vif, r["vif"])


@each_model
@pytest.mark.parametrize("errors", ["HC1", "HC3", "cluster"])
def test_robust_errors(name, errors):
    model = fitted(name, **({"cluster": "cluster"} if errors == "cluster" else {"errors": errors}))
    r = R["models"][name]
    agree(model.coefficients.std_error, r["errors"][errors])
    # 30 clusters cannot test 50 coefficients.
    if (name, errors) == ("wide_slopes", "cluster"):
        assert np.isnan(model.anova.statistic[1])
    else:
        agree(model.anova.statistic, r["wald"][errors])
        if name != "cell_means":  # R tests its means against zero
            count, df = model.summary.df_model, model.covariance.df
            chi_square = r["overall"][errors]
            expected = (
                stats.chi2.sf(chi_square, count)
                if np.isinf(df)
                else stats.f.sf(chi_square / count, count, df)
            )
            agree_p(model.summary.p_value, expected)


@each_model
def test_rows_and_predictions(name):
    model, r = fitted(name), R["models"][name]
    for column, expected in r["rows"].items():
        agree(model.rows[column].iloc[r["positions"]], expected)
    expected = np.exp(r["predict"]) if isinstance(model.spec.response, Log) else np.array(r["predict"])
    agree(model.predict(table(MODELS[name][0]).iloc[r["positions"]]).iloc[:, : expected.shape[1]], expected)
    if "loo_rmse" in r:
        agree(leave_one_out(model).left_out[0], r["loo_rmse"])


def test_standardized():
    power = Log("horsepower")
    model = fit(table("Auto"), Log("mpg"), [Poly("weight", 2), power, ORIGIN, Interaction(power, ORIGIN)])
    agree(standardized(model).iloc[:, 1:5], R["standardized"])
    terms = ["balance", "income", "student", Interaction("balance", "income")]
    agree(
        standardized(fit(table("Default"), "default", terms, **LOGISTIC)).estimate, R["standardized_logistic"]
    )


def test_shares():
    agree(variance_shares(fitted("plain")).share, R["shares"])


def test_tukey():
    found = pairwise(fit(table("Auto"), "acceleration", [Factor("cylinders")]), "cylinders", 0.9)
    expected = np.array(R["tukey"])
    agree(found.estimate, expected[:, 0])
    # R's qtukey promises four digits and its ptukey eight decimals.
    assert_allclose(found[["conf_low", "conf_high"]], expected[:, 1:3], atol=1e-5)
    assert_allclose(found.p_value, expected[:, 3], atol=1e-7)


def test_added_variable():
    agree(added_variable(fitted("weighted"), 1, np.arange(5)).points[["x", "y"]], R["added_variable"])
