import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import FitlineError, fit
from core.checks import run_checks
from core.model.fitting import fit_spec
from core.solvers.serial import usual_lag
from tests.time.tables import SERIES, R

DATED = SERIES.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(SERIES.t, "D"), high=SERIES.y > 2.5)
MODELS = {
    "as_they_stand": ("y", {}),
    "in_order": ("y", {"time": "day"}),
    "weighted": ("y", {"time": "t", "weights": "w"}),
    "logistic": ("high", {"time": "t", "family": "binomial"}),
}


def order_check(model):
    return next(check for check in run_checks(model) if check.key == "order")


@pytest.mark.parametrize("name", MODELS)
def test_errors_equal_sandwich(name):
    response, options = MODELS[name]
    model = fit(DATED, response, ["x", "t"], errors="HAC", **options)
    assert_allclose(model.coefficients.std_error, R["hac"][name], rtol=1e-7)


def test_the_overall_test_uses_them():
    model = fit(DATED, "y", ["x", "t"], errors="HAC", time="t")
    assert model.summary.f_statistic == pytest.approx(R["hac"]["f_statistic"])


def test_many_blocks_give_the_sum_as_it_is_defined():
    n, random = 140_000, np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n, 2)), columns=["x", "y"]).rolling(3, min_periods=1).mean()
    model, lag = fit(frame, "y", ["x"], errors="HAC"), usual_lag(n)
    x = np.column_stack([np.ones(n), frame.x])
    scores = x * model.rows.residual.to_numpy()[:, None] @ np.linalg.inv(x.T @ x)
    variances = sum(
        (1 - abs(gap) / (lag + 1)) * (scores[abs(gap) :] * scores[: n - abs(gap)]).sum(axis=0)
        for gap in range(-lag, lag + 1)
    )
    assert_allclose(model.coefficients.std_error, np.sqrt(variances * n / (n - 2)), rtol=1e-9)


@pytest.mark.parametrize("frame", [DATED, DATED.sort_values("t")], ids=["shuffled", "sorted"])
def test_the_check_finds_correlation_in_time_and_its_remedy_settles_it(frame):
    (remedy,) = order_check(fit(frame, "y", ["x", "t"])).remedies
    assert (remedy.spec.errors, remedy.spec.time) == ("HAC", "day")
    after = order_check(fit_spec(frame, remedy.spec))
    assert (after.verdict, after.remedies) == ("ok", ())


def test_without_a_date_the_rows_stand_for_time():
    (remedy,) = order_check(fit(SERIES.sort_values("t"), "y", ["x", "t"])).remedies
    assert (remedy.spec.errors, remedy.spec.time) == ("HAC", None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"time": "t"}, "belongs to Newey-West"),
        ({"errors": "HAC", "cluster": "w"}, "cannot be combined"),
        ({"errors": "HAC", "frequencies": "w"}, "no frequency weights"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(FitlineError, match=cause):
        fit(DATED, "y", ["x"], **options)
