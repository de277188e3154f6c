import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import Factor, FitlineError
from core.inference.separate import fit_separately
from core.specs.spec import Spec
from tests.time.tables import AUTO, R, table_of

SPEC = Spec("mpg", ("weight", "year"))


def test_each_group_and_the_test_of_slopes_equal_r():
    fits = fit_separately(AUTO, SPEC, "origin")
    for group, expected in R["separate"]["tables"].items():
        assert_allclose(table_of(fits.models[group]), expected, rtol=1e-8)
    assert_allclose(fits.slope_test[1:], R["separate"]["test"], rtol=1e-7)
    assert fits.coefficients.group.tolist() == list("111222333")


def test_the_dividing_column_leaves_the_terms():
    fits = fit_separately(AUTO, Spec("mpg", ("weight", "year", Factor("origin"))), "origin")
    assert fits.spec == SPEC


def test_a_group_that_cannot_be_fitted_is_named_and_left_out_of_the_test():
    frame = AUTO.assign(origin=np.where(AUTO.index == AUTO.index[0], 9, AUTO.origin))
    fits = fit_separately(frame, SPEC, "origin")
    assert "only one row" in fits.refusals["9"]
    assert fits.slope_test == fit_separately(AUTO[1:], SPEC, "origin").slope_test


@pytest.mark.parametrize(("by", "cause"), [("mpg", "is the response"), ("horsepower", "Up to 30 groups")])
def test_refusals(by, cause):
    with pytest.raises(FitlineError, match=cause):
        fit_separately(AUTO, SPEC, by)
