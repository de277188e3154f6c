"""Whatever is asked of a model, with any two choices, gives R's answer or a reason."""

import numpy as np
import pytest

from core import FitlineError, Folds, adjusted_means, open_work, simple_slopes
from core.inference.separate import fit_separately
from core.model.fitting import fit_spec
from core.work.archive import save
from core.work.document import Kept, document_of
from core.work.ranking import rank_models
from tests.crossing.cases import CASES, Case, assert_close, fitted, new_rows, table

each_case = pytest.mark.parametrize("case", CASES, ids=str)


@each_case
def test_estimates_and_predictions(case, in_r):
    model, expected = fitted(case)[2], in_r[case]
    link = np.log if model.predicts_median else model.family.link
    predicted = link(model.predict(new_rows(case))[["estimate", "conf_high"]].to_numpy())
    assert_close(model.estimates, expected["estimate"])
    assert_close(predicted[:, 0], expected["linear"])
    if model.has_tests:
        assert_close(model.coefficients.std_error, expected["std_error"])
    if model.has_tests and model.spec.group is None:  # a group's own interval is not lme4's
        margins = predicted[:, 1] - predicted[:, 0]
        assert_close(margins / model.covariance.critical_value(0.95), expected["linear_error"])


@each_case
def test_means_and_slopes(case, in_r):
    model, expected = fitted(case)[2], in_r[case]
    for name, ask in (
        ("mean", lambda: adjusted_means(model, "g")),
        ("slope", lambda: simple_slopes(model, case.number, "g")),
    ):
        if model.has_tests:
            found = ask()
            assert_close(found.estimate, expected[f"{name}s"])
            assert_close(found.std_error, expected[f"{name}_errors"])
        else:
            with pytest.raises(FitlineError, match="Remove the penalty"):
                ask()


@each_case
def test_fitting_by_group(case, in_r):
    found = fit_separately(fitted(case)[1].frame, case.spec, "h")
    for group, expected in in_r[case]["by_group"].items():
        assert_close(found.models[group].estimates, expected)


@each_case
def test_comparison(case, in_r):
    _, data, model = fitted(case)
    entries = [("smaller", data, fit_spec(data.frame, case.smaller)), ("larger", data, model)]
    comparison = rank_models(entries, Folds(2, "group", "h")).comparison
    if model.has_tests:
        test = comparison.tests.iloc[0]
        assert_close(test.statistic * (test.df if model.has_sums_of_squares else 1), in_r[case]["chi_square"])
    if not case.spline:  # whose knots the folds keep, where a fit to one half would place them anew
        assert_close(comparison.table.cv_error[1], held_out_by_hand(model))


def held_out_by_hand(model):
    rows = model.cells(model.table.columns)
    predicted = np.empty(model.n)
    for half in (rows.h == "east", rows.h == "west"):
        predicted[half] = fit_spec(rows[~half], model.spec).predict(rows[half]).estimate
    losses = model.family.baseline_losses(model.observed(), predicted)
    mean = np.average(losses, weights=model.matrix.weights())
    return np.sqrt(mean) if model.loss.rooted else mean


def test_models_of_counts_are_ranked_together_and_other_weights_are_set_apart():
    cases = Case("Poisson", weights="frequency"), Case("Poisson"), Case("negative binomial")
    ranking = rank_models([(str(case), *fitted(case)[1:]) for case in cases])
    assert ranking.comparison.tests.test.tolist() == ["likelihood ratio, one-sided"]
    assert "weight the rows differently: “Poisson, frequency”" in " ".join(map(str, ranking.notes))


@pytest.fixture(scope="module")
def reopened():
    document = document_of(table())
    for case in CASES:
        document = document.keeping(Kept(str(case), case.spec, fitted(case)[0]))
    return open_work(save(document))


@each_case
def test_saving_and_reopening(case, reopened):
    model, again = fitted(case)[2], reopened.fit(str(case))
    assert again.coefficients.equals(model.coefficients)
    assert again.predict(new_rows(case)).equals(model.predict(new_rows(case)))
