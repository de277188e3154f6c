"""A check's heading agrees with its finding, and sorting is not taken for correlation."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.checks_calibration import drifting, linear, table
from core import Penalty, fit
from core.checks import run_checks
from core.model.fitting import fit_spec

D = table(500, 0).eval("y = x + noise")


def check(model, key):
    return next(each for each in run_checks(model) if each.key == key)


@pytest.mark.parametrize(
    ("key", "columns", "change"),
    [
        ("variance", {"y": D.x + np.exp(D.x / 2) * D.noise}, {"errors": "HC3"}),
        ("order", {"y": D.x + drifting(D.noise, 0.6), "block": D.index // 10}, {"cluster": "block"}),
        ("collinearity", {"z": D.x + D.spare / 9}, {"penalty": Penalty(0.1, 0)}),
    ],
)
def test_a_fault_that_is_allowed_for_is_not_denied(key, columns, change):
    frame = D.assign(**columns)
    model = fit(frame, "y", ["x", "z"])
    raised, settled = check(model, key), check(fit_spec(frame, replace(model.spec, **change)), key)
    assert (raised.heading, settled.verdict) == (raised.title, "ok")
    assert settled.heading.startswith(f"{raised.title}, ")
    assert check(fit(D, "y", ["x", "z"]), key).heading.startswith("No sign of")


SORT_KEYS = {
    "some rows out of place": D.y.where(D.index % 20 > 0, D.spare),
    "descending, with rows added at the end": (-D.y).where(D.index % 10 > 0, 99),
    "by the rounded response": D.y.round(),
    "by last year's response": D.y + 0.3 * D.spare,
    "within groups": D.y + 100 * D.g.cat.codes.astype(float),
}


@pytest.mark.parametrize("name", SORT_KEYS)
def test_rows_nearly_sorted_by_the_response(name):
    found = check(fit(D.loc[SORT_KEYS[name].sort_values(kind="stable").index], "y", ["x"]), "order")
    assert (found.verdict, found.heading) == ("ok", "Row order cannot be judged")


def test_a_response_that_rises_with_time_is_not_taken_for_sorted():
    forgotten_trend = linear(D, D.index / 25 + D.noise)
    two_totals = fit(D.assign(y=(D.noise + 1).cumsum(), x=(D.x + 1).cumsum()), "y", ["x"])
    assert [check(model, "order").verdict for model in (forgotten_trend, two_totals)] == ["problem"] * 2
