"""Frequency weights give what the table with its rows repeated gives."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import Factor, FitlineError, Log, Penalty, fit
from core.checks import run_checks
from core.comparison import compare
from core.design.cases import quantiles
from core.inference import bootstrap, leave_one_out, standardized
from core.model.classification import rank
from tests.time.tables import AUTO, BAND, R, table_of

COUNTED = AUTO.assign(thrifty=AUTO.mpg > 23)
REPEATED = COUNTED.loc[COUNTED.index.repeat(COUNTED["count"])]
TERMS = ["weight", Factor("origin")]
MODELS = {
    "linear": ("mpg", TERMS, {}),
    "weighted": ("mpg", TERMS, {"weights": "acceleration"}),
    "logistic": ("thrifty", TERMS, {"family": "binomial"}),
}
OTHERS = {
    "logged": (Log("mpg"), TERMS, {}),
    "counts": ("cylinders", TERMS, {"family": "poisson", "exposure": "acceleration"}),
}


def pair(name, **more):
    response, terms, options = (MODELS | OTHERS)[name]
    return (
        fit(COUNTED, response, terms, frequencies="count", **options, **more),
        fit(REPEATED, response, terms, **options, **more),
    )


@pytest.mark.parametrize("name", MODELS)
def test_equal_to_r_on_the_repeated_rows(name):
    expected, model = R["frequencies"][name], pair(name)[0]
    assert_allclose(table_of(model), expected["table"], rtol=1e-7)
    summary = model.summary
    assert_allclose([summary.n, summary.aic, summary.bic], [expected[key] for key in ("n", "aic", "bic")])
    for key, options in {
        "HC1": {"errors": "HC1"},
        "HC3": {"errors": "HC3"},
        "cluster": {"cluster": "year"},
    }.items():
        assert_allclose(pair(name, **options)[0].coefficients.std_error, expected[key], rtol=1e-6)


@pytest.mark.parametrize("name", MODELS | OTHERS)
def test_every_table_is_that_of_the_repeated_rows(name):
    counted, repeated = pair(name)
    for table in (
        lambda model: pd.DataFrame([asdict(replace(model.summary, n_offered=0))]),
        lambda model: model.anova,
        lambda model: model.rows.groupby(level=0).first(),
        lambda model: model.predict(COUNTED)[BAND],
        lambda model: leave_one_out(model).drop(columns="rows"),
        standardized,
        lambda model: compare(model.matrix.rows.columns.frame, {"a": model.spec}).table.iloc[:, :7],
    ):
        pd.testing.assert_frame_equal(table(counted), table(repeated), rtol=1e-6, atol=1e-9)


def test_a_penalty_counts_the_cases():
    counted, repeated = pair("linear", penalty=Penalty(0.3, 0.5))
    assert_allclose(counted.estimates, repeated.estimates, rtol=1e-6)


def test_classification_counts_the_cases():
    counted, repeated = (
        rank(each.linear, each.matrix.observed(), each.matrix.frequencies()) for each in pair("logistic")
    )
    assert counted.confusion(0) == repeated.confusion(0)
    assert counted.auc == pytest.approx(repeated.auc)


def test_the_checks_judge_the_cases_and_their_remedies_keep_the_weights():
    counted, repeated = ({check.key: check for check in run_checks(model)} for model in pair("linear"))
    assert "order" not in counted
    for key in ("curvature", "variance", "normality"):
        assert counted[key].finding == repeated[key].finding
    assert {remedy.spec.frequencies for check in counted.values() for remedy in check.remedies} == {"count"}


def test_a_table_of_four_counts_gives_the_textbook_odds_ratio_and_bootstraps_its_cases():
    cells = pd.DataFrame({"ill": [1, 0, 1, 0], "exposed": [1, 1, 0, 0], "n": [300, 700, 100, 900]})
    model = fit(cells, "ill", ["exposed"], family="binomial", frequencies="n")
    woolf = np.sqrt((1 / cells.n).sum())
    assert_allclose(table_of(model).iloc[1], [np.log(300 * 900 / (700 * 100)), woolf])
    assert bootstrap(model).intervals.std_error[1] == pytest.approx(woolf, rel=0.1)
    assert {check.verdict for check in run_checks(model)} == {"ok"}


def test_fractional_and_huge_weights_need_no_repeating():
    model = fit(COUNTED.assign(count=COUNTED["count"] * 1e9 + 0.25), "mpg", TERMS, frequencies="count")
    assert model.summary.n == COUNTED["count"].sum() * 1e9 + 98
    assert_allclose(model.estimates, pair("linear")[0].estimates, rtol=1e-6)
    assert run_checks(model)


def test_quantiles_are_those_of_the_repeated_values():
    random, shares = np.random.default_rng(0), np.linspace(0, 1, 8)
    for size in range(1, 30):
        values, counts = random.normal(size=size), random.integers(1, 5, size)
        assert_allclose(quantiles(values, counts, shares), np.quantile(values.repeat(counts), shares))


def test_negative_weights_are_refused():
    with pytest.raises(FitlineError, match="A number of cases is zero or more"):
        fit(COUNTED.assign(count=COUNTED["count"] - 1), "mpg", TERMS, frequencies="count")
