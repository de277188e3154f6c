"""Validation, comparison and suggestion. Values are R 4.2's, by the call named beside each."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx  # noqa: PT013

from core import Factor, FitlineError, Interaction, Log, Penalty, Poly, fit, penalty_path
from core.comparison import compare
from core.data.dataset import Dataset
from core.folds import Folds, split_rows
from core.model.fitting import fit_spec
from core.specs.spec import Spec
from core.suggestion import suggest
from core.validation import cross_validate
from core.work.ranking import rank_models
from tests.models.computed import with_formulas

SMALL = pd.DataFrame(
    {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 6], "z": [2, 1, 4, 3, 6, 8], "b": [0, 0, 1, 0, 1, 1]}
)


def simulated(n=200, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("uvst"), index=np.arange(n) + 2)
    return frame.assign(
        g=rng.choice(list("abc"), n),
        site=rng.integers(15, size=n),
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(40, size=n), "D"),
        w=rng.uniform(0.5, 2, n),
        y=np.exp(1 + 0.5 * frame.u - 0.3 * frame.v + 0.3 * rng.normal(size=n)),
        b=(2 * frame.u + rng.logistic(size=n) > 0).astype(int),
    )


def noise(seed, columns=500):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, columns + 1))).add_prefix("x")
    return frame, Spec("x0", tuple(frame.columns[1:]))


DATA = simulated()


@pytest.mark.parametrize("folds", [Folds(4), Folds(4, "group", "site"), Folds(3, "time", "day")])
@pytest.mark.parametrize(
    ("spec", "n"),
    [
        (Spec("y", ("u", "g", Interaction("u", "g")), weights="w"), 200),
        (Spec("y", (Poly("u", 4), Factor("day")), weights="w", penalty=Penalty(0.01, 0.5)), 5_000),
        (Spec(Log("y"), ("u", Poly("v", 3)), intercept=False), 40_000),
        (Spec("y", ("u", "v"), intercept=False, penalty=Penalty(0.1, 0)), 200),
        (Spec("b", ("u", "g"), "binomial"), 200),
        (Spec("b", ("u", "g"), "binomial", penalty=Penalty(0.02, 1)), 200),
    ],
)
def test_held_out_predictions_are_those_of_refitting_by_hand(spec, n, folds):
    if folds.scheme == "time" and Factor("day") in spec.terms:
        spec = replace(spec, terms=(Poly("u", 4), Factor("site")))
    frame = simulated(n)
    model = fit_spec(frame, spec)
    found, split = cross_validate(model, folds), split_rows(model.matrix, folds)
    expected = pd.concat(
        fit_spec(frame.iloc[split.training_rows(part)], spec).predict(frame[split.labels == part]).estimate
        for part in split.tested
    ).reindex(frame.index)
    assert found.predictions.to_numpy() == approx(expected.to_numpy(), nan_ok=True, abs=1e-7)
    tested = frame.assign(p=expected).dropna()
    if spec.family == "gaussian":
        error = np.average((tested.y - tested.p) ** 2, weights=tested.w if spec.weights else None) ** 0.5
    else:
        error = -np.log(np.where(tested.b, tested.p, 1 - tested.p)).mean()
    assert found.error == approx(error)


def test_a_predictor_made_of_the_responses_group_means_finds_nothing_in_noise():
    frame = pd.DataFrame({"g": np.arange(120) % 30, "y": np.random.default_rng(0).normal(size=120)})
    means = ", ".join(f"{level}, mean(if(g = {level}, y, missing()))" for level in range(30))
    frame = with_formulas(frame, coded=f"recode(g, {means})", twice="2 * coded")
    spec, frozen = Spec("y", ("twice",)), frame.copy()
    frozen.attrs = {}
    assert cross_validate(fit_spec(frozen, spec)).r_squared > 0.1  # what the held-out rows give away
    by_level = cross_validate(fit(frame, "y", [Factor("g")]))
    assert cross_validate(fit_spec(frame, spec)).error == approx(by_level.error)
    other = Dataset("other", frame[["g", "y"]][1:].assign(x=np.arange(119.0)))
    entries = [
        ("coded", Dataset("own", frame), fit_spec(frame, spec)),
        ("x", other, fit(other.frame, "y", "x")),
    ]
    assert rank_models(entries).comparison.validations["coded"].r_squared < 0
    namesake = Dataset("namesake", with_formulas(other.frame, twice="2 * x"))  # so ranking renames ours
    entries[1] = "x", namesake, fit(namesake.frame, "y", "twice")
    assert rank_models(entries).comparison.validations["coded"].r_squared < 0
    assert suggest(frame, spec).validation.r_squared < 0
    assert penalty_path(frame, "y", ["twice"], l1_ratio=1).errors.error.iloc[-1] == approx(
        by_level.error**2, 1e-3
    )
    with pytest.raises(FitlineError, match="“coded” is computed from the response"):
        cross_validate(fit_spec(frame, spec), Folds(5, "group", "g"))


def test_cut_points_and_centres_come_from_the_training_rows():
    frame = with_formulas(
        DATA, band="quantile_bins(u, 3)", far="abs(v - mean(v))", low="log(s - min(s) + 0.01)"
    )
    model = fit(frame, "y", ["band", "far"])
    found, split = cross_validate(model, Folds(4)), split_rows(model.matrix, Folds(4))
    for part in split.tested:
        training = with_formulas(
            DATA[split.labels != part], band="quantile_bins(u, 3)", far="abs(v - mean(v))"
        )
        expected = fit(training, "y", ["band", "far"]).predict(DATA[split.labels == part]).estimate
        assert found.predictions[expected.index].to_numpy() == approx(expected.to_numpy())
    assert cross_validate(fit(frame, "y", ["low"])).predictions.notna().all()


def test_many_rows_are_dealt_evenly_and_at_random():
    frame = pd.DataFrame({"y": np.arange(250_003.0)})
    labels = split_rows(fit(frame, "y", []).matrix, Folds()).labels
    assert sorted(np.bincount(labels)) == [25_000] * 7 + [25_001] * 3
    assert (labels[1:] == labels[:-1]).mean() == approx(0.1, abs=0.003)
    assert frame.y.groupby(labels).mean().to_numpy() == approx(125_001, rel=0.015)


def test_the_baseline_does_not_depend_on_the_order_of_the_models():
    frame = DATA.assign(y=DATA.y.round())
    specs = [("rate", Spec("y", ("u",), "poisson", exposure="w")), ("count", Spec("y", ("u",), "poisson"))]
    first, second = (compare(frame, dict(specs[::order])).table.set_index("model") for order in (1, -1))
    pd.testing.assert_frame_equal(first.sort_index(), second.sort_index())


@pytest.mark.parametrize("response", ["y", "b"])
def test_a_search_scores_a_large_factor_as_its_own_fit_does(response):
    frame, rng = simulated(4000), np.random.default_rng(1)
    codes = rng.integers(70, size=4000)
    signal = frame.u + 1.6 * np.sin(codes) + rng.logistic(size=4000)
    frame = frame.assign(
        many=codes.astype(str), idle=rng.permutation(codes).astype(str), y=signal, b=signal > 0
    )
    family = "gaussian" if response == "y" else "binomial"
    found = suggest(frame, Spec(response, ("u", "v", "many"), family), Folds(2))
    assert found.spec.terms == ("u", "many")
    gain = fit(frame, response, [], family=family).summary.bic - found.model.summary.bic
    assert found.steps.score.iloc[0] - found.steps.score.iloc[-1] == approx(gain, abs=1e-3)
    assert suggest(frame, Spec(response, ("u", "idle"), family), Folds(2)).spec.terms == ("u",)


def test_leave_one_out_is_press_even_for_nearly_equal_columns():
    frame = DATA[:50].assign(twin=lambda rows: rows.u + 1e-7 * rows.s)
    model = fit(frame, "y", ["u", "twin"])
    assert cross_validate(model, Folds(50)).error == approx((model.rows.loo_residual**2).mean() ** 0.5)


def test_groups_stay_together_and_time_runs_forward():
    matrix = fit(DATA, "y", ["u"]).matrix
    assert DATA.groupby("site").w.count().size == len(
        set(zip(DATA.site, split_rows(matrix, Folds(5, "group", "site")).labels, strict=True))
    )
    split = split_rows(matrix, Folds(5, "time", "day"))
    assert len(split.tested) == 5
    for part in split.tested:
        assert DATA.day.iloc[split.training_rows(part)].max() < DATA.day.iloc[split.test_rows(part)].min()


@pytest.mark.parametrize(
    ("frame", "folds", "message"),
    [
        (DATA.assign(site=1), Folds(5, "group", "site"), "at least 2 different values of “site”"),
        (DATA.assign(site=DATA.site.where(DATA.u > -2)), Folds(5, "group", "site"), "“site” is missing in"),
        (DATA, Folds(5, "time", "g"), "no order in time"),
        (DATA.assign(b=DATA.index == 5), Folds(), "without any row that is “True”"),
    ],
)
def test_folds_that_cannot_work_are_refused(frame, folds, message):
    with pytest.raises(FitlineError, match=message):
        cross_validate(fit(frame, "b", ["u"], family="binomial"), folds)


def test_a_level_unseen_in_training_is_noted():
    found = cross_validate(fit(DATA.assign(g=DATA.g.mask(DATA.index == 5, "rare")), "y", ["u", "g"]))
    assert found.predictions.notna().all()
    assert "In 1 of 10 folds" in str(found.notes[0])


@pytest.mark.parametrize("order", [1, -1])
def test_models_are_refitted_on_shared_rows_and_ordered_for_the_test(order):
    frame = SMALL.assign(z=[2, 1, 4, 3, 6, None])
    specs = dict([("x", Spec("y", ("x",))), ("both", Spec("y", ("x", "z")))][::order])
    found = compare(frame, specs)
    (test,) = found.tests.itertuples()  # anova(lm(y ~ x, d[1:5, ]), lm(y ~ x + z, d[1:5, ]))
    assert (test.smaller, test.larger, test.statistic) == ("x", "both", approx(25))
    assert test.p_value == approx(0.03775, abs=1e-5)
    pd.testing.assert_frame_equal(found.table, compare(frame[:5], specs).table)
    assert "same 5 of 6 rows" in str(found.notes[0])
    assert found.coefficients.loc["z"].isna().tolist() == [True, False][::order]


@pytest.mark.parametrize(
    ("small", "large", "nested"),
    [
        (Spec("y", ("u",)), Spec("y", ("v", "s")), False),
        (Spec("y", ("u",)), Spec(Log("y"), ("u", "v")), False),
        (Spec("y", ("u",)), Spec("y", ("u", "v"), penalty=Penalty(0.01, 0)), False),
        (Spec("y", ("u",)), Spec("y", ("u", "v", "s"), intercept=False), False),
        (Spec("y", (Poly("w", 2),)), Spec("y", (Poly(Log("w"), 5),)), False),
        (Spec("y", (Poly("u", 2),)), Spec("y", (Poly("u", 5),)), True),
        (Spec("y", ("site",)), Spec("y", (Factor("site"),)), True),
        (Spec("y", (Factor("g", "b"),)), Spec("y", ("g", "u"), intercept=False), True),
    ],
)
def test_nesting_goes_by_what_the_models_can_fit(small, large, nested):
    assert len(compare(DATA, {"small": small, "large": large}).tests) == nested


def test_the_likelihood_ratio():
    specs = {"u": Spec("b", ("u",), "binomial"), "more": Spec("b", ("u", "g"), "binomial")}
    small, large = (smf.logit(formula, DATA).fit(disp=0) for formula in ("b ~ u", "b ~ u + g"))
    found = compare(DATA, specs)
    assert found.tests.statistic[0] == approx(2 * (large.llf - small.llf))
    assert found.table.aic[:2].tolist() == approx([small.aic, large.aic])
    assert found.table.r_squared.tolist() == approx([small.prsquared, large.prsquared, 0])


@pytest.mark.parametrize(("intercept", "tested"), [(True, "v = 0, s = 0"), (False, "Intercept, v, s")])
def test_robust_errors_carry_into_the_test(intercept, tested):
    specs = {"u": Spec("y", ("u",), intercept=intercept), "more": Spec("y", ("u", "v", "s"), errors="HC3")}
    expected = smf.ols("y ~ u + v + s", DATA).fit(cov_type="HC3").f_test(tested)
    assert compare(DATA, specs).tests.statistic[0] == approx(expected.fvalue)


def test_logged_and_uncentred_models_rank_on_one_scale():
    specs = {"log": Spec(Log("y"), ("x",)), "origin": Spec("y", ("x",), intercept=False)}
    table = compare(SMALL, specs).table.set_index("model")
    logged = smf.ols("np.log(y) ~ x", SMALL).fit()
    assert table.aic["log"] == approx(logged.aic + 2 + 2 * np.log(SMALL.y).sum())  # R counts σ too
    assert table.r_squared["log"] == approx(1 - ((SMALL.y - np.exp(logged.fittedvalues)) ** 2).sum() / 17.5)
    assert table.r_squared["origin"] == approx(1 - smf.ols("y ~ 0 + x", SMALL).fit().ssr / 17.5)
    assert table.loc["Mean only", ["r_squared", "cv_r_squared"]].tolist() == approx([0, 0])


def test_differences_are_paired():
    found = compare(DATA, {"good": Spec(Log("y"), ("u", "v")), "idle": Spec(Log("y"), ("u", "v", "s", "t"))})
    table = found.table.set_index("model")
    assert table.difference.tolist() == approx((table.cv_error - table.cv_error[found.best]).tolist())
    assert table.difference_std_error[:2].max() < table.cv_std_error.min() / 3


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (Spec("g", ("u",), "binomial"), "different responses"),
        (Spec("b", ("u",)), "different families"),
        (Spec("b", ("u",), "binomial", event=0), "different events"),
        (Spec("b", ("u",), "binomial", weights="w"), "different weights"),
        (Spec("b", ("gone",), "binomial"), "Model “other”: The table has no column “gone”"),
    ],
)
def test_unlike_models_are_refused(other, message):
    with pytest.raises(FitlineError, match=message):
        compare(DATA, {"first": Spec("b", ("u",), "binomial"), "other": other})


def test_selection_and_tuning_find_nothing_in_noise():
    searched, tuned = [], []
    for seed in range(4):
        frame, spec = noise(seed)
        searched.append(suggest(frame, spec).validation.r_squared)
        model = penalty_path(frame, spec.response, spec.terms, l1_ratio=1).tuned_model("best")
        tuned.append(cross_validate(model, Folds(5)).r_squared)
    assert max(np.mean(searched), np.mean(tuned)) < 0.02


@pytest.mark.parametrize("method", ["search", "tuning"])
def test_a_held_out_response_never_touches_its_own_prediction(method):
    def predictions(frame):
        if method == "search":
            return suggest(frame, spec, Folds(4)).validation.predictions
        return cross_validate(
            fit_spec(frame, replace(spec, penalty=Penalty(0.1, 1, tuned="best"))), Folds(4)
        ).predictions

    frame, spec = noise(0, 30)
    frame["x0"] += frame.x1
    held_out = split_rows(fit_spec(frame, spec).matrix, Folds(4)).labels == 0
    before, after = predictions(frame), predictions(frame.assign(x0=frame.x0 + 50 * frame.x2 * held_out))
    assert after[held_out].tolist() == approx(before[held_out].tolist())
    assert after[~held_out].tolist() != approx(before[~held_out].tolist())


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (Spec(Log("y"), ("s", "v", "g", "u", "t")), ("v", "u")),
        (Spec("b", tuple("svgut"), "binomial"), ("u",)),
    ],
)
def test_the_search_finds_the_true_terms(spec, expected):
    seen = []
    found = suggest(DATA, spec, progress=seen.append)
    assert found.spec.terms == expected
    assert found.validation.error < found.validation.baseline_error
    assert found.steps.score.is_monotonic_decreasing
    assert seen[-1] == 1


def test_the_search_keeps_hierarchy_finds_pairs_and_drops_what_is_superseded():
    rng = np.random.default_rng(1)
    frame = DATA.assign(twin=DATA.s + 0.02 * rng.normal(size=200))
    frame["y"] = frame.u * frame.v + 30 * (frame.s - frame.twin) + 0.3 * rng.normal(size=200)
    terms = ("u", "v", "s", "twin", "t", Interaction("u", "v"), Interaction("u", "t"))
    assert suggest(frame, Spec("y", terms)).spec.terms == ("u", "v", "s", "twin", Interaction("u", "v"))
    curved = DATA.assign(y=3 * DATA.u + 0.3 * DATA.u**2 + DATA.s / 5)
    assert suggest(curved, Spec("y", ("u", Poly("u", 2)))).spec.terms == (Poly("u", 2),)


def test_a_long_logistic_search_starts_from_the_full_model_and_still_finds_one_of_two_twins():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(12_000, 4)), columns=list("uvst"))
    frame["b"] = (frame.u - frame.s + rng.logistic(size=len(frame)) > 0).astype(int)
    frame["twin"] = frame.s + 1e-3 * rng.normal(size=len(frame))
    found = suggest(frame, Spec("b", ("u", "v", "s", "t", "twin"), "binomial"), Folds(3))
    assert found.steps.terms[0] == "u"
    assert found.spec.terms in (("u", "s"), ("u", "twin"))
    assert found.validation.error == approx(cross_validate(found.model, Folds(3)).error, rel=1e-3)


def test_the_search_names_a_separating_term():
    found = suggest(DATA.assign(leak=DATA.b + DATA.s / 100), Spec("b", ("u", "leak"), "binomial"))
    assert found.spec.terms == ("u",)
    assert "left out “leak”" in str(found.notes[0])
