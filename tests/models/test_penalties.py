"""Penalised fits are true optima: by the KKT conditions, and against scikit-learn at a tight tolerance."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import expit
from sklearn import linear_model
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import FitlineError, Interaction, Penalty, Poly, fit, penalty_path
from core.design.matrix import DesignMatrix
from core.equivalent import sklearn_equivalent
from core.folds import Folds, split_rows
from core.progress import watching

DIABETES = load_diabetes(as_frame=True).frame
CANCER = load_breast_cancer(as_frame=True).frame


def predictors(frame):
    return [name for name in frame if name not in ("target", "w")]


def simulated(seed, n, p, family="gaussian"):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + rng.uniform(0, 2) * rng.normal(size=(n, 1))
    signal = x[:, :3] @ rng.normal(size=min(p, 3)) + rng.logistic(size=n)
    frame = pd.DataFrame((x + rng.normal(size=p)) * 10 ** rng.uniform(-1, 1, p)).add_prefix("x")
    target = signal if family == "gaussian" else (signal > np.quantile(signal, 0.6)).astype(int)
    return frame.assign(target=target, w=rng.uniform(0.2, 3, n))


def kkt_gap(x, y, weights, estimates, penalty, family="gaussian", intercept=True):
    """The largest breach of the optimality conditions, for columns of unit spread."""
    shares = weights / weights.sum()
    spreads = np.sqrt(shares @ (x - shares @ x) ** 2)
    spreads[np.ptp(x, axis=0) == 0] = 1
    factors = spreads if penalty.standardize else 1
    slopes = estimates[int(intercept) :]
    linear = x @ slopes + intercept * estimates[0]
    residual = shares * (y - (linear if family == "gaussian" else expit(linear)))
    centred = x - intercept * (shares @ x)
    pull = residual @ centred - penalty.alpha * (1 - penalty.l1_ratio) * factors**2 * slopes
    l1 = penalty.alpha * penalty.l1_ratio * factors
    gaps = np.where(slopes == 0, np.maximum(np.abs(pull) - l1, 0), np.abs(pull - l1 * np.sign(slopes)))
    return max((gaps / spreads).max(), intercept * abs(residual.sum()))


@pytest.mark.parametrize(("seed", "unit"), [(0, 1e-60), (1, 1), (2, 1e60)])
@pytest.mark.parametrize("l1_ratio", [0.9, 1])
def test_a_wide_path_is_exact_although_it_screens_in_single_precision(seed, unit, l1_ratio):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 300))
    x = np.hstack([x, x + 1e-8 * rng.normal(size=x.shape)])  # twins that single precision cannot tell apart
    y = unit * (x[:, :9].sum(axis=1) + rng.normal(size=40))
    frame = pd.DataFrame(x).add_prefix("x").assign(target=y)
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=l1_ratio)
    for alpha, estimates in zip(path.alphas, path.coefficients.to_numpy(), strict=True):
        assert kkt_gap(x, y, np.ones(40), estimates, Penalty(alpha, l1_ratio)) < 1e-9 * alpha + 1e-13 * unit


@pytest.mark.parametrize(
    ("n", "p", "l1_ratio", "standardize"),
    [(90, 900, 1, True), (90, 900, 0.3, False), (60, 700, 0.02, True), (500, 400, 1, False)],
)
def test_a_path_of_many_columns_is_exact_although_it_watches_only_some(n, p, l1_ratio, standardize):
    frame = simulated(n, n, p)
    x = frame[predictors(frame)].to_numpy()
    y = frame["target"] = frame.target + (x / x.std(axis=0)) @ np.resize([1, -1], p)  # every column matters
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=l1_ratio, standardize=standardize)
    for alpha, estimates in zip(path.alphas, path.coefficients.to_numpy(), strict=True):
        penalty = Penalty(alpha, l1_ratio, standardize)
        assert kkt_gap(x, y.to_numpy(), np.ones(n), estimates, penalty) < 2e-8 * alpha


def test_a_wide_path_is_exact_where_many_indicators_are_twins_or_sums_of_others():
    rng = np.random.default_rng(0)
    x = (rng.random((80, 700)) < 0.03) * 1.0
    y = x[:, :30] @ rng.normal(size=30) + rng.normal(size=80)
    frame = pd.DataFrame(x).add_prefix("x").assign(target=y)
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=1)
    for alpha, estimates in zip(path.alphas, path.coefficients.to_numpy(), strict=True):
        assert kkt_gap(x, y, np.ones(80), estimates, Penalty(alpha, 1)) < 1e-9 * alpha + 1e-12
    assert not path.coefficients.to_numpy()[:, 1:][:, pd.DataFrame(x.T).duplicated()].any()


def test_the_diabetes_lasso():
    model = fit(DIABETES, "target", predictors(DIABETES), penalty=Penalty(1, 1, standardize=False))
    slopes = model.coefficients.set_index("term").estimate[1:]
    # Lasso(alpha=1, tol=1e-14)
    assert slopes[slopes != 0].to_dict() == approx({"bmi": 367.702, "bp": 6.310, "s5": 307.602}, abs=1e-3)
    assert model.coefficients[["std_error", "p_value"]].isna().all(axis=None)
    assert model.summary.df_model == 3
    assert model.predict(DIABETES).estimate.tolist() == approx(model.rows.fitted.tolist())
    assert model.summary.rss == approx((model.rows.residual**2).sum())


@pytest.mark.parametrize(
    ("c", "norm", "accuracy"), [(0.01, 0.2827, 0.9508), (1, 2.6557, 0.9578), (100, 28.8969, 0.9824)]
)
def test_breast_cancer_with_ridge(c, norm, accuracy):
    penalty = Penalty(1 / (569 * c), 0, standardize=False)
    model = fit(CANCER, "target", predictors(CANCER), family="binomial", penalty=penalty)
    # LogisticRegression(C=c, solver="newton-cholesky", tol=1e-12)
    assert np.linalg.norm(model.estimates[1:]) == approx(norm, abs=1e-4)
    assert ((model.rows.fitted > 0.5) == CANCER.target).mean() == approx(accuracy, abs=1e-4)
    assert sklearn_equivalent(model).arguments["C"] == approx(c)
    if c == 1:
        assert model.rows.fitted[215] == approx(0.5123, abs=1e-4)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("seed", range(60))
def test_every_fit_meets_the_optimality_conditions(seed, family):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([8, 30, 200]), rng.choice([1, 5, 29, 60])
    frame = simulated(seed, n, p, family)
    if seed % 3 == 0:
        frame = frame.assign(twin=frame.x0, opposite=1 - 2 * frame.x0, flat=3.0)
    penalty = Penalty(10 ** rng.uniform(-6, 0), rng.choice([0, 0.05, 0.7, 1, 1]), bool(rng.integers(2)))
    intercept, weights = bool(rng.integers(4)), rng.choice([None, "w"])
    names = predictors(frame)
    model = fit(frame, "target", names, family=family, intercept=intercept, weights=weights, penalty=penalty)
    shares = frame.w.to_numpy() if weights else np.ones(n)
    x, y = frame[names].to_numpy(), frame.target.to_numpy()
    assert kkt_gap(x, y, shares, model.estimates, penalty, family, intercept) < 1e-9
    assert 0 <= model.solution.df <= n + 1e-9


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_equivalent_estimator_gives_the_same_fit(family, l1_ratio, intercept):
    frame = simulated(1, 80, 6, family)
    x, penalty = frame[predictors(frame)], Penalty(0.03, l1_ratio)
    model = fit(frame, "target", x.columns, family=family, intercept=intercept, weights="w", penalty=penalty)
    name, arguments = sklearn_equivalent(model)
    scaler = StandardScaler(with_mean=intercept).fit(x, sample_weight=frame.w)
    peer = getattr(linear_model, name)(**arguments, tol=1e-12, max_iter=100_000, random_state=0)
    expected = peer.fit(scaler.transform(x), frame.target, frame.w).coef_.ravel() / scaler.scale_
    assert model.estimates[int(intercept) :] == approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("shape", [(50, 4), (10, 30)])
def test_ridge_has_the_trace_of_its_hat_matrix_for_df(shape):
    frame = simulated(2, *shape)
    model = fit(frame, "target", predictors(frame), penalty=Penalty(0.3, 0))
    squares = np.linalg.svd(StandardScaler().fit_transform(frame[predictors(frame)]))[1] ** 2
    assert model.solution.df == approx(1 + (squares / (squares + 0.3 * len(frame))).sum())


def test_alpha_zero_is_the_ordinary_fit():
    terms = [Poly("bmi", 3), "bp"]
    expected = fit(DIABETES, "target", terms).coefficients
    path = penalty_path(DIABETES, "target", terms, l1_ratio=1)
    for model in fit(DIABETES, "target", terms, penalty=Penalty(0, 1)), path.model_at(0):
        pd.testing.assert_frame_equal(model.coefficients, expected)
    separable = fit(CANCER, "target", predictors(CANCER), family="binomial", penalty=Penalty(0, 0))
    assert separable.solution.separated


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_factors_interactions_and_powers_of_years_are_penalised_as_plain_columns(l1_ratio):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"g": rng.integers(20, size=300).astype(str), "year": rng.uniform(1950, 2020, 300)})
    frame["target"] = np.sin(frame.year / 9) + frame.g.astype(int) / 10 + rng.normal(size=300)
    path = penalty_path(frame, "target", [Poly("year", 8), "g", Interaction("year", "g")], l1_ratio=l1_ratio)
    dummies = pd.get_dummies(frame.g, drop_first=True).to_numpy(float)
    year = frame[["year"]].to_numpy()
    x = np.hstack([year ** np.arange(1, 9), dummies, dummies * year])
    assert path.scales.to_numpy()[1:] == approx(x.std(axis=0))
    for alpha, estimates in path.coefficients.iterrows():
        penalty = Penalty(alpha, l1_ratio)
        assert kkt_gap(x, frame.target.to_numpy(), np.ones(300), estimates.to_numpy(), penalty) < 1e-9


def test_the_earlier_twin_keeps_the_whole_lasso_path():
    frame = DIABETES.assign(twin=DIABETES.bmi)
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=1)
    assert not path.coefficients.twin.any()


@pytest.mark.parametrize(("frame", "family"), [(DIABETES, "gaussian"), (CANCER, "binomial")])
@pytest.mark.parametrize("l1_ratio", [0, 0.3, 1])
def test_a_path_runs_from_nothing_to_nearly_free_and_agrees_with_single_fits(frame, family, l1_ratio):
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=l1_ratio, family=family)
    sizes = path.coefficients * path.scales
    assert len(path.alphas) == 100
    assert sizes.iloc[0].abs().max() <= (0 if l1_ratio else 0.01) * sizes.iloc[-1].abs().max()
    assert sizes.iloc[1].any()
    for alpha in path.alphas[[5, 50, 99]]:
        single = fit(frame, "target", predictors(frame), family=family, penalty=Penalty(alpha, l1_ratio))
        assert path.model_at(alpha).estimates == approx(single.estimates, rel=1e-7, abs=0)
        assert sizes.loc[alpha].to_numpy() == approx(single.estimates * path.scales.to_numpy(), rel=1e-3)
    if family == "gaussian":
        free = fit(frame, "target", predictors(frame)).estimates
        assert path.coefficients.iloc[-1].to_numpy() == approx(free, rel=0.1)


@pytest.mark.parametrize(
    ("n", "p", "family"),
    [(60, 5, "gaussian"), (20, 40, "gaussian"), (30_000, 5, "gaussian"), (90, 4, "binomial")],
)
def test_cross_validation_standardises_inside_each_fold(n, p, family):
    frame = simulated(4, n, p, family)
    x, y = frame[predictors(frame)], frame.target
    path = penalty_path(
        frame, "target", x.columns, l1_ratio=float(family == "gaussian"), folds=5, family=family
    )
    split, row = split_rows(path.matrix, Folds(5)), path.errors.iloc[40]
    losses = []
    for part in range(5):
        test = split.labels == part
        if family == "gaussian":
            peer = linear_model.Lasso(row.alpha, tol=1e-12, max_iter=100_000)
        else:
            peer = linear_model.LogisticRegression(C=1 / row.alpha / (~test).sum(), tol=1e-10)
        peer = make_pipeline(StandardScaler(), peer).fit(x[~test], y[~test])
        losses.append(
            mean_squared_error(y[test], peer.predict(x[test]))
            if family == "gaussian"
            else log_loss(y[test], peer.predict_proba(x[test]))
        )
    assert [row.error, row.std_error] == approx([np.mean(losses), pd.Series(losses).sem()], rel=1e-5)
    assert path.one_se_alpha >= path.best_alpha
    assert path.tuned_model("one_se").spec.penalty.alpha == path.one_se_alpha


@pytest.mark.parametrize(
    ("family", "l1_ratio", "scheme", "intercept"),
    [
        ("binomial", 1, "random", True),
        ("binomial", 0.5, "time", True),
        ("binomial", 0, "random", False),
        ("poisson", 1, "random", True),
    ],
)
def test_folds_that_start_from_the_whole_path_reach_their_own_optimum(family, l1_ratio, scheme, intercept):
    frame = simulated(5, 3000, 4, "binomial")
    frame["rare"] = (frame.index % 700 == 5) * 1.0
    frame.loc[2999, "x0"] *= 300  # it bends the whole path, and must not bend that of a fold without it
    options = {"family": family, "intercept": intercept, "weights": "w"}
    path = penalty_path(
        frame, "target", predictors(frame), l1_ratio=l1_ratio, folds=Folds(3, scheme), **options
    )
    split = split_rows(path.matrix, path.folds)
    for row in path.errors.iloc[[0, 15, 40, 99]].itertuples():
        total = weight = 0
        for part in split.tested:
            training, test = frame.iloc[split.training_rows(part)], frame.iloc[split.test_rows(part)]
            own = fit(training, "target", predictors(frame), penalty=Penalty(row.alpha, l1_ratio), **options)
            linear = test[predictors(frame)] @ own.estimates[intercept:] + intercept * own.estimates[0]
            total += test.w @ own.family.losses(test.target.to_numpy(), linear.to_numpy())
            weight += test.w.sum()
        assert row.error == approx(total / weight, rel=1e-5)


def test_the_held_out_rows_of_a_rare_level_leave_no_trace_at_a_large_table_s_tolerance():
    frame = simulated(6, 40_000, 25, "binomial").assign(rare=lambda rows: (rows.index < 4) * 1.0)
    frame.loc[:3, "target"] = [0, 1, 1, 1]
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=1, folds=2, family="binomial")
    split, row, total = split_rows(path.matrix, path.folds), path.errors.iloc[90], 0
    for part in split.tested:
        training, test = frame[split.labels != part], frame[split.labels == part]
        own = fit(training, "target", predictors(frame), family="binomial", penalty=Penalty(row.alpha, 1))
        total += log_loss(test.target, own.predict(test).estimate, normalize=False)
    assert row.error * len(frame) == approx(total, abs=0.1)


def test_long_work_stops_at_once_when_its_watcher_says_so():
    frame, heard = simulated(7, 4000, 10, "binomial"), []
    path = penalty_path(frame, "target", predictors(frame), l1_ratio=1, family="binomial")

    def listen(job):
        heard.append(job.words)
        if (job.done or 0) > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watching(listen):
        path.validate()
    assert set(heard) == {"Testing each alpha on held-out rows"}
    assert path.errors.error.notna().all()


def test_a_least_squares_slider_reads_no_rows(monkeypatch):
    path = penalty_path(DIABETES, "target", predictors(DIABETES), l1_ratio=0.5)
    monkeypatch.delattr(DesignMatrix, "block")
    assert path.model_at(0.123).coefficients.estimate.notna().all()


def test_progress_rises_to_one():
    seen = []
    penalty_path(CANCER, "target", ["mean radius"], l1_ratio=1, family="binomial", folds=2).validate(
        seen.append
    )
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_a_path_without_predictors_is_refused():
    with pytest.raises(FitlineError, match="at least one predictor"):
        penalty_path(DIABETES, "target", [], l1_ratio=1)
