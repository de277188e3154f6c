"""Counts, Firth, Huber and the random intercept against R. methods_reference.R made the table and answers."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import FitlineError, Penalty, fit
from core.checks import run_checks
from core.comparison import compare
from core.folds import Folds
from core.model.fitting import fit_spec
from core.validation import cross_validate
from core.work.encoding import spec_from_json, spec_to_json

REFERENCE = json.loads(Path(__file__).with_name("methods_reference.json").read_text())
TABLE = pd.DataFrame(REFERENCE["table"])
POISSON, OVERDISPERSED = {"family": "poisson"}, {"family": "negative_binomial"}
FIRTH, HUBER, GROUPED = {"family": "binomial", "method": "firth"}, {"method": "huber"}, {"group": "site"}
WEIGHTED, EXPOSED = {"weights": "w"}, {"exposure": "years"}
MODELS = {
    "poisson": ("calls", "x z g", POISSON | EXPOSED),
    "poisson_wide": ("calls", "x wide", POISSON),
    "poisson_weighted": ("calls", "x g", POISSON | EXPOSED | WEIGHTED),
    "poisson_millions": ("visits", "x z", POISSON),
    "negative_binomial": ("claims", "x z g", OVERDISPERSED | EXPOSED),
    "negative_binomial_weighted": ("claims", "x wide", OVERDISPERSED | WEIGHTED),
    "negative_binomial_millions": ("visits", "x z", OVERDISPERSED),
    "firth_rare": ("rare", "x z g", FIRTH),
    "firth_separated": ("high", "x g", FIRTH),
    "firth_level": ("never_c", "x g wide", FIRTH),
    "firth_weighted": ("rare", "x g", FIRTH | WEIGHTED),
    "huber": ("y", "x z g", HUBER),
    "huber_wide": ("y", "x wide", HUBER),
    "huber_weighted": ("y", "x g", HUBER | WEIGHTED),
    "grouped": ("score", "x area g", GROUPED),
    "grouped_wide": ("score", "x wide", GROUPED),
    "grouped_weighted": ("score", "x area", GROUPED | WEIGHTED),
    "grouped_far_apart": ("exact", "x area", GROUPED),
    "grouped_alike": ("level", "x area", GROUPED),
}
ANSWERS = {
    "estimate": lambda model: model.coefficients.estimate,
    "std_error": lambda model: model.coefficients.std_error,
    "df": lambda model: model.coefficients.df,
    "p_value": lambda model: model.coefficients.p_value,
    "scale": lambda model: model.summary.sigma,
    "predicted": lambda model: model.predict(TABLE[:6]).estimate,
    "conf_low": lambda model: model.predict(TABLE[:6]).conf_low,
    "common": lambda model: model.predict(TABLE[:6].drop(columns="site")).estimate,
    "fitted": lambda model: model.rows.fitted[:6],
    "leverage": lambda model: model.rows.leverage[:6],
    "cooks_distance": lambda model: model.rows.cooks_distance[:6],
    "weight": lambda model: model.rows.weight[:20],
    "effects": lambda model: model.groups.effect,
    "drop": lambda model: model.anova.p_value,
    "f": lambda model: model.anova.statistic,
    "f_p_value": lambda model: model.anova.p_value,
    "hc1": lambda model: refit(model, errors="HC1").coefficients.std_error,
    "clustered": lambda model: refit(model, cluster="site").coefficients.std_error,
}


def model_of(name, table=TABLE, **changes):
    response, terms, options = MODELS[name]
    return fit(table, response, terms.split(), **options | changes)


def refit(model, **changes):
    return fit_spec(TABLE, replace(model.spec, **changes))


@pytest.mark.parametrize("name", MODELS)
def test_against_r(name):
    model = model_of(name)
    for key, expected in REFERENCE["models"][name].items():
        found = ANSWERS[key](model) if key in ANSWERS else getattr(model.summary, key)
        # lmerTest takes its df from numerical derivatives.
        rtol = 1e-3 if key in ("df", "p_value", "f_p_value") and "far" in name else 1e-5
        assert_allclose(found, np.array(expected, float), rtol, atol=1e-7, err_msg=key)
    assert spec_from_json(json.loads(json.dumps(spec_to_json(model.spec)))) == model.spec


@pytest.mark.parametrize("name", ["poisson", "negative_binomial", "huber"])
def test_repeating_every_row_changes_no_estimate(name):
    """A table this large starts from a subsample."""
    large = pd.concat([TABLE] * 200, ignore_index=True)
    assert_allclose(model_of(name, large).estimates, model_of(name).estimates, 1e-5)


@pytest.mark.parametrize("name", ["negative_binomial", "firth_level"])
def test_frequencies_are_repeated_rows(name):
    repeated = model_of(name, TABLE.loc[TABLE.index.repeat(TABLE.w)])
    weighted = model_of(name, frequencies="w")
    assert_allclose(weighted.coefficients.iloc[:, 1:3], repeated.coefficients.iloc[:, 1:3], 1e-5)
    assert weighted.summary.aic == pytest.approx(repeated.summary.aic)


@pytest.mark.parametrize(
    ("name", "changed", "options", "reason"),
    [
        ("poisson", {"calls": TABLE.calls - 1}, {}, "negative or fractional"),
        ("negative_binomial", {"claims": TABLE.claims / 2}, {}, "negative or fractional"),
        ("poisson", {"years": TABLE.years - 1}, {}, "exposure “years” is negative"),
        ("poisson", {}, {"exposure": "calls"}, "cannot be the exposure"),
        ("poisson", {}, HUBER, "does not apply to a Poisson model"),
        ("negative_binomial", {}, {"penalty": Penalty(0.1, 0)}, "takes no penalty"),
        ("firth_rare", {}, GROUPED, "cannot be combined"),
        ("huber", {}, {"method": "firth"}, "does not apply to a linear model"),
        ("huber", {}, {"method": "lad"}, "no choice of method"),
        ("huber", {}, {"errors": "HC3"}, "its own standard errors"),
        ("huber", {}, {"frequencies": "w"}, "no frequency weights"),
        ("huber", {"y": TABLE.x + 9 * (TABLE.index % 7 == 0)}, {}, "More than half of the rows"),
        ("grouped", {"site": TABLE.index}, {}, "has one row"),
        ("grouped", {"site": "all"}, {}, "two or more groups"),
        ("grouped", {}, {"group": "g"}, "already give each group"),
        ("grouped", {"score": TABLE.groupby("site").score.transform("mean")}, {}, "do not vary"),
    ],
)
def test_plain_reasons(name, changed, options, reason):
    with pytest.raises(FitlineError, match=reason):
        model_of(name, TABLE.assign(**changed), **options)


def notes_of(model):
    return " ".join(map(str, model.notes))


def test_rows_without_exposure_are_left_out_and_counted():
    model = model_of("poisson", TABLE.assign(years=TABLE.years.mask(TABLE.index < 4, 0)))
    assert "“years” is zero in 4 rows" in notes_of(model)
    assert_allclose(model.estimates, model_of("poisson", TABLE[4:]).estimates)


@pytest.mark.parametrize("family", [POISSON, OVERDISPERSED])
def test_a_level_of_zeros_is_named_and_leaves_the_rest_right(family):
    model = fit(TABLE, "none_in_c", ["x", "g"], **family)
    others = fit(TABLE[TABLE.g != "c"], "none_in_c", ["x", "g"], **family)
    assert "every row with “g” = “c”" in notes_of(model)
    assert model.coefficients.iloc[3, 1:].isna().all()
    assert_allclose(model.coefficients.iloc[:3, 1:3], others.coefficients.iloc[:, 1:3], 1e-5, 1e-6)


@pytest.mark.parametrize(
    ("response", "options", "plain", "figure", "value"),
    [("steady", OVERDISPERSED, POISSON, "theta", np.inf), ("level", GROUPED, {}, "group_sd", 0)],
)
def test_a_variance_of_zero_gives_the_plain_fit_and_says_so(response, options, plain, figure, value):
    model, expected = (fit(TABLE, response, ["x"], **each) for each in (options, plain))
    assert getattr(model.summary, figure) == value
    assert [note.kind for note in model.notes] == ["no_variance"]
    assert_allclose(model.coefficients.iloc[:, 1:7], expected.coefficients.iloc[:, 1:7], 1e-7)


def test_groups_are_ranked_and_tested_by_the_ordinary_likelihood():
    large, expected = model_of("grouped").spec, REFERENCE["comparisons"]
    specs = {"large": large, "small": replace(large, terms=("x",)), "plain": replace(large, group=None)}
    comparison = compare(TABLE, specs)
    assert_allclose(comparison.table.aic[:3], expected["aic"], 1e-7)
    tests = comparison.tests.set_index("smaller")
    assert_allclose(tests.loc["small", "statistic"], expected["f"], 1e-5)
    assert_allclose(tests.loc["plain", "statistic"], expected["groups"], 1e-5)


def test_poisson_and_negative_binomial_rank_together():
    large, expected = model_of("negative_binomial").spec, REFERENCE["comparisons"]
    specs = {"large": large, "small": replace(large, terms=("x",)), "plain": replace(large, **POISSON)}
    tests = compare(TABLE, specs).tests.set_index("smaller")
    assert_allclose(tests.statistic[["small", "plain"]], expected["counts"], 1e-6)


def test_held_out_rows_use_their_group_only_if_other_rows_show_it():
    model = model_of("grouped")
    known, new = (cross_validate(model, folds) for folds in (Folds(), Folds(10, "group", "site")))
    assert known.error == pytest.approx(np.sqrt(np.mean(model.rows.loo_residual**2)), rel=0.05)
    assert new.error > 1.4 * known.error


def test_intervals_cover_rows_of_known_and_new_groups():
    random, hits = np.random.default_rng(0), []
    for _ in range(60):
        group, x = np.repeat(np.arange(24), 8), random.normal(size=192)
        table = pd.DataFrame({"group": group, "x": x, "y": x + random.normal(0, 2, 24)[group]})
        table["y"] += random.normal(size=192)
        seen = (group < 12) & (table.index % 8 < 4)
        model = fit(table[seen], "y", ["x"], group="group")
        ends = model.predict(table[~seen])
        inside = table.y[~seen].between(ends.pred_low, ends.pred_high)
        hits.append(inside.groupby(ends.note.str.contains("typical group")).mean())
    assert_allclose(np.mean(hits, axis=0), 0.95, atol=0.025)


def offers(model):
    return {remedy.label: remedy for check in run_checks(model) for remedy in check.remedies}


def test_an_exposure_with_zeros_is_still_found():
    idle = TABLE.index < 5
    table = pd.concat([TABLE.assign(years=TABLE.years.mask(idle, 0), calls=TABLE.calls.mask(idle, 0))] * 2)
    model = fit(
        table[["calls", "x", "z", "years"]].reset_index(drop=True), "calls", ["x", "years"], **POISSON
    )
    assert offers(model)["Use “years” as the exposure"].spec.terms == ("x",)


def test_rare_events_are_offered_firth_and_common_ones_are_not():
    x = np.random.default_rng(0).normal(size=(600, 2))
    for n, offered in ((600, True), (60, False)):
        table = pd.DataFrame(x[:n], columns=["x", "z"]).assign(y=np.arange(n) % (n // 15) == 0)
        assert ("Use Firth's method" in offers(fit(table, "y", ["x", "z"], family="binomial"))) == offered
