"""Inference against dense numpy and brute force, on random mixes of terms and on every awkward model."""

from contextlib import suppress
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from core import FitlineError, Interaction, Log, Poly, fit
from core.inference import (
    added_variable,
    bootstrap,
    leave_one_out,
    pairwise,
    shares,
    standardized,
    variance_inflation,
    variance_shares,
)
from core.inference.tukey import adjusted_p
from core.model.fitting import fit_rows
from core.specs.families.gaussian import Gaussian
from tests.models.tables import KINDS, mixed_table, model_of

DATA = mixed_table()


def dense(model, frame=DATA):
    def values(variable):
        return np.log(frame[variable.column]) if isinstance(variable, Log) else frame[variable]

    columns = [
        [np.ones(len(frame))]
        + [values(variable) ** power for variable, power in column.powers.items()]
        + [frame[code.column] == code.levels[0] for code in column.codes]
        for column in model.design.columns
    ]
    return np.column_stack([np.prod(parts, axis=0) for parts in columns])


def random_model(seed, **options):
    rng = np.random.default_rng(seed)
    pool = [Poly("x", int(rng.integers(1, 4))), [Log("z"), "z"][seed % 2], "g", "h", "wide"]
    terms = [pool[at] for at in rng.permutation(5)[: rng.integers(2, 6)]]
    if "wide" not in terms[:2]:
        terms.append(Interaction(*terms[:2]))
    return fit(DATA, "y", terms, weights="w" if seed % 3 else None, intercept=seed % 5 > 0, **options)


def weighted(model):
    root = np.sqrt(DATA.w.to_numpy()) if model.spec.weights else np.ones(len(DATA))
    return dense(model) * root[:, None], DATA.y.to_numpy() * root, root


def residual(x, y):
    return y - x @ np.linalg.lstsq(x, y)[0]


@pytest.mark.parametrize("seed", range(20))
def test_random_terms_match_dense_algebra(seed):
    model = random_model(seed)
    x, y, root = weighted(model)
    inverse, e = np.linalg.pinv(x), residual(x, y)
    hat, (n, p) = np.einsum("ij,ji->i", x, inverse), x.shape
    assert_allclose(model.coefficients.estimate, inverse @ y, rtol=1e-7)
    assert_allclose(model.rows.leverage, hat, rtol=1e-7)
    sums = pd.DataFrame(inverse.T * e[:, None]).groupby(DATA.year.to_numpy()).sum().to_numpy()
    for options, variances in [
        ({}, (inverse**2).sum(axis=1) * (e @ e) / (n - p)),
        ({"errors": "HC1"}, inverse**2 @ e**2 * n / (n - p)),
        ({"errors": "HC3"}, inverse**2 @ (e / (1 - hat)) ** 2),
        ({"cluster": "year"}, (sums**2).sum(axis=0) * len(sums) / (len(sums) - 1) * (n - 1) / (n - p)),
    ]:
        assert_allclose(random_model(seed, **options).coefficients.std_error ** 2, variances, rtol=1e-7)

    first = int(model.spec.intercept)
    covariance = (inverse @ inverse.T)[first:, first:]
    for term, found in zip(model.design.terms, variance_inflation(model).vif, strict=True):
        own = np.isin(np.arange(first, p), term.span)
        logs = [np.linalg.slogdet(covariance[np.ix_(part, part)])[1] for part in (own, ~own, own | ~own)]
        assert_allclose(found, np.exp(logs[0] + logs[1] - logs[2]), rtol=1e-6)

    others = np.delete(x, p - 1, axis=1)
    points = added_variable(model, p - 1, np.arange(n)).points
    assert_allclose(points.x * root, residual(others, x[:, -1]), atol=1e-7)
    assert_allclose(points.y * root, residual(others, y), atol=1e-7)
    assert_allclose(variance_shares(model).share.sum(), model.summary.r_squared)


def test_shares_average_the_orders_in_which_an_interaction_follows_its_parts(monkeypatch):
    terms = ["x", "twin", "g", "z", Interaction("x", "g")]
    orders = [o for o in permutations(range(5)) if o.index(4) > max(o.index(0), o.index(2))]
    subsets = {frozenset(order[:size]) for order in orders for size in range(6)}
    r2 = {subset: fit(DATA, "y", [terms[at] for at in subset]).summary.r_squared for subset in subsets}
    gains = [
        [r2[frozenset(o[: o.index(at) + 1])] - r2[frozenset(o[: o.index(at)])] for at in range(5)]
        for o in orders
    ]
    assert_allclose(variance_shares(fit(DATA, "y", terms)).share, np.mean(gains, axis=0))
    monkeypatch.setattr(shares, "_MOST_EXACT_TERMS", 0)
    sampled = variance_shares(fit(DATA, "y", terms))
    assert sampled.attrs["orders"] == 2000
    assert_allclose(sampled.share, np.mean(gains, axis=0), atol=0.01)


def test_inflation_survives_high_powers_of_years_and_marks_exact_copies():
    shifted = fit(DATA.assign(year=(DATA.year - 1985) / 35), "y", [Poly("year", 8), "g"])
    assert_allclose(variance_inflation(model_of("years")).vif, variance_inflation(shifted).vif)
    without = variance_inflation(fit(DATA, "y", ["x", "z", "g"])).vif
    expected = [np.inf, np.inf, without[1], np.nan, np.nan, without[2]]
    assert_allclose(variance_inflation(model_of("redundant")).vif, expected)


@pytest.mark.parametrize("kind", ["nested", "no intercept", "ridge", "lasso", "ridge through zero"])
def test_standardising_keeps_the_fit(kind):
    model = model_of(kind)
    centred = kind in ("ridge", "lasso")
    scaled = DATA.assign(**{c: (DATA[c] - centred * DATA[c].mean()) / DATA[c].std() for c in "xzw"})
    found = dense(model, scaled) @ standardized(model).estimate * DATA.y.std()
    assert_allclose(found + model.spec.intercept * DATA.y.mean(), model.rows.fitted)


@pytest.mark.parametrize(("levels", "df"), [(3, 1), (3, 12), (6, 200), (40, 5), (300, 3000), (5, np.inf)])
def test_the_studentised_range(levels, df):
    t = np.array([0.3, 1.5, 2.5, 4, 5])
    expected = stats.studentized_range.sf(t * np.sqrt(2), levels, df)
    assert_allclose(adjusted_p(levels, df)(t), expected, rtol=1e-6, atol=1e-10)


def test_pairs_average_over_what_the_factor_interacts_with():
    model = fit(DATA, "y", ["x", "g", "h", Interaction("g", "h"), Interaction("g", "x")])
    grid = pd.DataFrame({"g": list("aabbcc"), "h": list("uvuvuv"), "x": DATA.x.mean()})
    a, b, c = model.predict(grid).estimate.groupby(grid.g).mean()
    assert_allclose(pairwise(model, "g").estimate, [b - a, c - a, c - b])


def test_pairs_that_the_data_cannot_tell_are_blank():
    assert (
        pairwise(model_of("quasi-separated"), "lone").query("estimate.isna()").level.tolist() == ["rare"] * 3
    )
    model = fit(DATA[(DATA.g != "c") | (DATA.h != "v")], "y", ["g", "h", Interaction("g", "h")])
    assert pairwise(model, "g").estimate.isna().tolist() == [False, True, True]


def test_many_levels_list_the_clearest_pairs():
    frame = pd.DataFrame({"g": np.repeat(np.arange(300), 4).astype(str)})
    frame["y"] = np.random.default_rng(0).normal(size=1200) + 20 * (frame.g == "7")
    table = pairwise(fit(frame, "y", ["g"]), "g")
    assert (len(table), table.attrs["pairs"]) == (500, 44_850)
    assert ((table.level == "7") | (table.versus == "7")).equals(table.p_value < 0.01)
    assert (table.p_value < 0.01).sum() == 299


@pytest.mark.parametrize("kind", ["rich", "clustered", "logistic", "logistic weighted", "years"])
def test_each_bootstrap_draw_is_a_refit(kind):
    model, fractions = model_of(kind), []
    found = bootstrap(model, 20, seed=3, progress=fractions.append)
    units = pd.factorize(DATA.wide)[0] if model.spec.cluster else np.arange(len(DATA))
    picks = np.random.default_rng(3).integers(units.max() + 1, size=(20, units.max() + 1))
    for draw in (0, 19):
        positions = np.concatenate([np.flatnonzero(units == unit) for unit in picks[draw]])
        refit = fit_rows(model.spec, model.matrix.rows.subset(positions))
        assert_allclose(found.draws.iloc[draw], refit.estimates, rtol=1e-6)
    assert fractions[-1] == 1


@pytest.mark.parametrize("limits", [(20_000, 3e7), (0, 0)])
def test_a_level_with_one_row_gets_no_bootstrap_interval(limits, monkeypatch):
    monkeypatch.setattr(Gaussian, "refit_limits", limits)
    assert bootstrap(model_of("lone row")).intervals.conf_low.isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("options", [{"errors": "HC1"}, {"cluster": "year"}])
def test_a_large_sorted_table_bootstraps_to_its_robust_errors(options):
    frame = mixed_table(50_000)
    model = fit(frame.assign(y=frame.y * frame.z).sort_values("y"), "y", ["x", "z", "g"], **options)
    assert_allclose(bootstrap(model).intervals.std_error, model.coefficients.std_error, rtol=0.1)


def test_leave_one_out_is_close_to_refitting_a_logistic_model():
    frame = DATA.head(80)
    chances = [
        fit(frame.drop(row), "b", ["x"], family="binomial").predict(frame.loc[[row]]).estimate[row]
        for row in frame.index
    ]
    found = leave_one_out(fit(frame, "b", ["x"], family="binomial")).set_index("measure")
    assert_allclose(found.left_out["Brier score"], np.mean(((frame.b == "yes") - chances) ** 2), rtol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_gets_an_answer_or_a_reason(kind):
    model = model_of(kind)
    assert not (variance_inflation(model).vif < 1).any()
    assert standardized(model).estimate.isna().equals(model.coefficients.estimate.isna())
    assert len(model.anova) == len(model.spec.terms)
    with suppress(FitlineError):
        assert_allclose(variance_shares(model).share.sum(), model.summary.r_squared, atol=1e-12)
    with suppress(FitlineError):
        assert not (pairwise(model, "g").p_value > 1).any()
    with suppress(FitlineError):
        assert bootstrap(model, 20).draws.shape == (20, model.design.width)
    with suppress(FitlineError):
        assert added_variable(model, 0, np.arange(3)).points.row.tolist() == [2, 3, 4]
    with suppress(FitlineError):
        assert leave_one_out(model).eval("left_out >= fitted").all()
