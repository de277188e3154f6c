"""Type II tests against their definition: two refits for each term."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from core import Interaction, fit

NUMBERS = ["a", "b", "c", "a + b"]


def table(seed, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)) * [1, 1e-4, 1e4], columns=list("abc"))
    frame = frame.assign(g=rng.choice(list("pqrs"), rows), h=rng.choice(list("uv"), rows))
    frame["a + b"], frame["half"] = frame.a + 1e4 * frame.b, frame.g.isin(["p", "q"])
    # A strong effect takes the logistic test too far for the full fit's curvature.
    frame["gaussian"] = frame.a * [0.3, 4][seed % 2] + (frame.g == "q") + rng.logistic(size=rows)
    return frame.assign(binomial=frame.gaussian > 0, w=rng.uniform(1, 3, rows))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("seed", range(12))
def test_each_term_loses_what_a_refit_without_it_loses(seed, family):
    frame, product = table(seed, 400), Interaction("g", "h")
    terms = [*NUMBERS[: 3 + (seed % 4 > 1)], "g", "h", *["half"] * (seed % 3 == 0), product]

    def without(*dropped):
        return fit(frame, family, [term for term in terms if term not in dropped], family=family, weights="w")

    found = without().anova.set_index("term")
    for term in terms:
        outer = [product] * (term in ("g", "h"))
        larger, smaller = without(*outer).solution, without(term, *outer).solution
        if term == "half":  # the levels of g make up for it
            assert found.df[term] == 0
            continue
        assert found.df[str(term)] == larger.df - smaller.df
        lost = smaller.deviance - larger.deviance if larger.df > smaller.df else np.nan
        assert found.sum_sq[str(term)] == approx(lost, rel=1e-7, nan_ok=True)


def test_with_more_columns_than_rows_no_term_can_be_tested():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 401))).add_prefix("x")
    tests = fit(frame, "x0", frame.columns[1:]).anova
    assert (tests.df == 0).all()
    assert tests.p_value.isna().all()
