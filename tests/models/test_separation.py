"""Newton's verdict on separation, against the linear program of Konis (2007)."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit

from core import fit
from core.solvers.separation import is_separated

KINDS = ["normal", "ties", "dummies", "heavy tails", "barely", "weighted"]


def separable(x, y):
    """Whether some direction puts no row on the wrong side and at least one on the right side."""
    signed = x * (2 * y - 1)[:, None]
    signed = signed / np.maximum(np.linalg.norm(signed, axis=1, keepdims=True), 1e-300)
    tolerances = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    best = linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1), options=tolerances)
    return -best.fun > 1e-7


def problem(kind, seed):
    rng = np.random.default_rng([KINDS.index(kind), seed])
    n, p = rng.choice([6, 12, 30, 100, 400]), rng.integers(1, 7)
    x = rng.normal(size=(n, p))
    if kind in ("ties", "weighted"):
        x = x.round()
    elif kind == "dummies":
        x[:, : p // 2 + 1] = x[:, : p // 2 + 1] > 1.3
    elif kind == "heavy tails":
        x = rng.standard_cauchy((n, p)) * rng.lognormal(0, 1.5, (n, p))
    linear = x @ rng.normal(size=p) * rng.choice([0.5, 3, 20])
    y = (rng.random(n) < expit(linear)).astype(float)
    if kind == "barely":  # a clean split, but for a pair of rows just either side of the boundary
        y = (x[:, 0] > 0).astype(float)
        x[:2, 0], y[:2] = np.array([1, -1]) * 10 ** rng.uniform(-5, -1) * rng.choice([-1, 1]), [0, 1]
        x[1, 1:] = x[0, 1:]
    if y.min() == y.max():
        y[0] = 1 - y[0]
    weights = 10 ** (rng.uniform(-9, 9) + rng.uniform(-2, 2, n)) if kind == "weighted" else np.ones(n)
    return x, y, weights, bool(rng.integers(4))


def verdicts(kind, seed):
    x, y, weights, intercept = problem(kind, seed)
    units = 10.0 ** np.random.default_rng(seed).integers(-6, 7, x.shape[1])
    frame = pd.DataFrame(x * units).add_prefix("x")
    table = frame.assign(y=y, w=weights)
    model = fit(table, "y", frame.columns, family="binomial", intercept=intercept, weights="w")
    return model, separable(np.column_stack([np.ones(len(y)), x]) if intercept else x, y)


@pytest.mark.parametrize("kind", KINDS)
def test_separation_is_found_exactly_when_it_exists(kind):
    seen = set()
    for seed in range(100):
        model, expected = verdicts(kind, seed)
        assert model.solution.separated == expected, seed
        assert model.unbounded.any() == expected, seed
        seen.add(expected)
    assert seen == {True, False}


@pytest.mark.parametrize("seed", [127, 206, 653])
def test_a_maximum_too_far_out_for_the_deviance_to_show_is_not_separation(seed):
    model, expected = verdicts("dummies", seed)
    assert not expected
    assert not model.solution.separated
    assert model.coefficients.estimate.notna().all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_exact_verdict_needs_no_hint_from_the_fit(kind):
    for seed in range(25):
        model, expected = verdicts(kind, seed)
        signs = 2 * model.matrix.observed() - 1
        assert is_separated(model.matrix, model.solution.kept, signs, signs == 0, ()) == expected, seed


@pytest.mark.parametrize("seed", [447, 871])
def test_a_step_that_rounding_shortens_does_not_hide_separation(seed):
    rng = np.random.default_rng([99, seed])
    n = rng.choice([20, 60, 200])
    x, z = rng.normal(size=n).round(rng.choice([0, 1, 6])), rng.normal(size=n)
    marked = rng.integers(0, rng.choice([3, 16]), n) == 0
    y = rng.random(n) < expit(rng.choice([1, 5, 25]) * (x + 0.3 * z))
    x = (x * 1024).round() / 1024  # so that the nearly equal column below is exact
    frame = pd.DataFrame({"x": x, "near": x + marked / 1024 + 1000, "z": z, "y": y})
    assert separable(np.column_stack([np.ones(n), x, marked, z]), y)
    assert fit(frame, "y", ["x", "near", "z"], family="binomial").solution.separated


@pytest.mark.parametrize("events", [0, 1])
def test_one_rare_level_among_many_rows(events):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=60_000), "rare": np.arange(60_000) < 3})
    frame["y"] = np.where(frame.rare, frame.index < events, rng.random(60_000) < expit(frame.x))
    assert fit(frame, "y", ["x", "rare"], family="binomial").solution.separated == (events == 0)


@pytest.mark.parametrize("far", [1e4, 1e8, 1e11])
@pytest.mark.parametrize("n", [200, 80_000])
def test_a_far_row_on_its_own_side_is_not_separation(n, far):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=n)})
    frame["y"] = rng.random(n) < expit(frame.x)
    expected = fit(frame, "y", ["x"], family="binomial").estimates
    frame.loc[n] = far, True
    assert fit(frame, "y", ["x"], family="binomial").estimates == pytest.approx(expected)
