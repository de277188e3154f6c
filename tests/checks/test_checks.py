"""Each check finds its fault, stays quiet without it, and offers fixes that work."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.checks_calibration import BROKEN, CORRECT, KEYS, alarm_rates, linear, logistic, table
from core import Factor, Interaction, Log, Penalty, Poly, fit
from core.checks import drawn_positions, run_checks
from core.checks.normality import _misfit, _p_value
from core.checks.residuals import Residuals
from core.model.fitting import fit_spec
from tests.models.tables import KINDS, model_of, textbook

D = table(500, 0)


def checks(model):
    return {check.key: check for check in run_checks(model)}


def applied(model, remedy):
    return fit_spec(model.matrix.rows.columns.frame.drop(list(remedy.exclude)), remedy.spec)


def alarms(model):
    return {key for key, check in checks(model).items() if check.verdict != "ok"}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_gets_plots_and_remedies_that_fit(kind):
    model = model_of(kind)
    for check in run_checks(model):
        plot = check.plot
        assert list(plot.table) == {"points": ["x", "y", "row"], "bars": ["label", "value"]}[plot.kind]
        assert np.isfinite(plot.table.select_dtypes("number")).all(axis=None)
        assert "–" not in check.finding
        for remedy in check.remedies:
            assert applied(model, remedy).summary.n == model.summary.n - len(remedy.exclude)
            assert remedy.exclude or remedy.spec != model.spec


@pytest.mark.parametrize(("key", "name", "make"), BROKEN, ids=[name for _, name, _ in BROKEN])
def test_a_fault_is_found_and_its_first_remedy_clears_it(key, name, make):
    model = make(D)
    check = checks(model)[key]
    assert check.verdict != "ok"
    if check.remedies and key != "size" and "sin" not in name:
        assert key not in alarms(applied(model, check.remedies[0]))


@pytest.mark.parametrize("name", CORRECT)
def test_correct_models_seldom_raise_an_alarm(name):
    assert alarm_rates(CORRECT[name], 100, 30).max() <= 0.1


def test_slight_faults_in_many_rows_are_no_alarm():
    d = table(200_000, 0)
    noise = d.noise * np.exp(0.03 * d.x) + 0.03 * d.noise.shift(fill_value=0) + 0.03 * d.noise**2
    found = checks(linear(d, 0.02 * d.x**2 + noise))
    assert {key: check.verdict for key, check in found.items()} == dict.fromkeys([*KEYS[:8], "groups"], "ok")
    assert found["order"].plot.caption.startswith("1,000 of 200,000 rows")


def test_ames():
    sales = textbook("Ames").query("`Sale Condition` == 'Normal'")
    model = fit(sales, "SalePrice", ["Gr Liv Area", "Overall Qual", "Bldg Type", "Garage Area"])
    found = checks(model)
    robust, logged = found["variance"].remedies
    assert (robust.spec.errors, logged.spec.response) == ("HC3", Log("SalePrice"))
    assert "variance" not in alarms(applied(model, robust))
    assert found["influence"].remedies[0].exclude[0] == sales.SalePrice.idxmax()
    assert found["order"].remedies[0].spec.cluster == "Neighborhood"
    assert "order" not in alarms(applied(model, found["order"].remedies[0]))


def test_a_squared_term_keeps_the_interactions():
    model = fit(
        textbook("Auto"), "mpg", ["horsepower", Factor("origin"), Interaction("horsepower", Factor("origin"))]
    )
    check = checks(model)["curvature"]
    assert check.columns == ("horsepower",)
    assert check.remedies[0].spec.terms == (Poly("horsepower", 2), *model.spec.terms[1:])


def test_a_penalty_is_kept_by_a_remedy_and_settles_collinearity():
    frame = D.assign(u=D.x + D.spare / 10, y=D.x**2 + D.noise)
    found = checks(fit(frame, "y", ["x", "u"], penalty=Penalty(0.1, 0)))
    assert found["curvature"].remedies[0].spec.penalty == Penalty(0.1, 0)
    assert found["collinearity"].verdict == "ok"


def test_the_outlier_goes_by_its_row_in_the_file():
    frame = pd.DataFrame({"x": range(1, 11), "y": [1, None, None, 4, 5, 60, 7, 8, 9.5, 10]}, range(2, 12))
    check = checks(fit(frame, "y", ["x"]))["influence"]
    assert check.remedies[0].exclude == (7,)
    assert check.plot.table.set_index("row").y.idxmax() == 7


def test_the_most_influential_rows_are_always_drawn():
    model = CORRECT["weighted"](table(30_000, 1))
    drawn = drawn_positions(model)
    assert len(drawn) == 1000
    assert (np.diff(drawn) > 0).all()
    assert set(model.rows.cooks_distance.nlargest(50).index) <= set(drawn)


def test_the_layout_of_a_file_is_not_taken_for_correlation():
    assert "order" not in alarms(linear(D.assign(pair=(D.index // 2).astype(str)), D.noise, "pair"))
    assert "order" not in alarms(fit(D.assign(y=D.x + D.noise).sort_values("y"), "y", ["x"]))
    assert "order" in alarms(fit(D.assign(t=D.index, y=D.skewed.cumsum()), "y", ["t"]))


def test_one_fault_is_not_taken_for_another():
    assert "curvature" not in alarms(linear(D, D.noise * np.exp(D.x / 2)))
    assert "collinearity" not in alarms(linear(D.assign(x=D.x + 50), D.noise, Interaction("x", "z")))
    assert "collinearity" not in alarms(model_of("cell means"))
    assert "leakage" not in alarms(linear(D.assign(id=D.index.astype(str)), D.noise, "id"))


@pytest.mark.parametrize(
    "copy", [lambda y: -y, np.square, lambda y: pd.qcut(y, 4).astype(str), lambda y: y > 0]
)
def test_forms_of_the_response(copy):
    y = D.x + D.noise
    assert checks(fit(D.assign(y=y, u=copy(y)), "y", ["z", "u"]))["leakage"].columns == ("u",)


def test_a_sum_and_a_relabelled_outcome_leak():
    assert "leakage" in alarms(linear(D, 0 * D.noise))
    relabelled = D.assign(u=np.where(D.x - 0.5 * D.z + D.chance > 0, D.g, "none"))
    assert checks(logistic(relabelled, D.chance, "u"))["leakage"].columns == ("u",)


def test_the_normality_test_holds_its_level():
    misfits = [_misfit(Residuals(fit(table(60, seed), "noise", []))) for seed in range(300)]
    assert np.mean([_p_value(misfit, 60) < 0.2 for misfit in misfits]) == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("x", [8, 15, 40])
def test_a_far_out_row_is_found_under_hubers_method(x):
    frame = D.assign(y=D.x + D.noise)
    frame.loc[7, ["x", "y"]] = x, -3 * x
    check = checks(fit(frame, "y", ["x"], method="huber"))["influence"]
    assert check.verdict != "ok"
    assert [(remedy.exclude, remedy.spec.method) for remedy in check.remedies] == [((7,), "huber")]


def test_an_outlier_that_hubers_method_resists_is_no_alarm():
    frame = D.assign(y=D.x + D.noise)
    frame.loc[7, ["x", "y"]] = 0.5, 1e4
    assert "influence" not in alarms(fit(frame, "y", ["x"], method="huber"))


def test_far_rows_that_hide_one_another_are_found_together():
    frame = D[:55].assign(y=D.x + D.noise / 3)
    frame.loc[50:, ["x", "y"]] = 10, 0
    model, without = fit(frame, "y", ["x"]), fit(frame[:50], "y", ["x"])
    check = checks(model)["influence"]
    assert (check.verdict, check.remedies[0].exclude) == ("problem", (50, 51, 52, 53, 54))
    moved = np.linalg.norm(without.predict(frame).estimate - model.predicted()) / model.summary.sigma
    assert f"up to {moved:.2g} standard errors" in check.finding
    frame.loc[50:, "y"] = 10 + D.noise / 3
    assert "influence" not in alarms(fit(frame, "y", ["x"]))


def test_groups_are_found_in_a_long_panel_that_is_sorted_by_year():
    d, people = table(50_000, 0), np.random.default_rng(0).normal(size=25_000)
    frame = d[["x"]].assign(person=np.tile(np.arange(25_000), 2), y=d.x + np.tile(people, 2) + d.noise / 2)
    assert checks(fit(frame, "y", ["x"]))["groups"].remedies[0].spec.group == "person"


def test_the_logarithm_of_a_predictor_comes_first_where_it_fits_best():
    frame = D.assign(u=np.exp(D.x), y=3 * D.x + D.noise)
    assert checks(fit(frame, "y", ["u", "z"]))["curvature"].remedies[0].spec.terms == (Log("u"), "z")


def test_faults_are_found_among_many_predictors():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 151))).add_prefix("x")
    names, y = list(frame.columns[:-1]), frame.x150 + frame.x0
    assert not alarms(fit(frame.assign(y=y), "y", names))
    assert checks(fit(frame.assign(y=y + frame.x99**2 / 3), "y", names))["curvature"].columns == ("x99",)
    for copy in (np.exp(y), y**2, (y > y.nlargest(4).iloc[-1]) * 1.0):
        assert checks(fit(frame.assign(y=y, x77=copy), "y", names))["leakage"].columns == ("x77",)
