"""Unpenalised fits. Fitline always starts from the DataFrame and gives its whole coefficient table."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyfixest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression

from core import Interaction, Poly, fit
from core.validation import cross_validate

from .harness import Line, at_most, case, in_r, race, versus
from .tables import MILLION, numbers, predictors, with_factor

warnings.filterwarnings("ignore", "Input array is not contiguous")  # glum, on a table stored by rows


def fitline(frame: pd.DataFrame, terms: Any = None, **options: Any) -> Any:
    return fit(frame, "y", terms or predictors(frame), **options).coefficients["estimate"]


def glum(frame: pd.DataFrame, family: str = "normal") -> Any:
    """Coefficients alone."""
    model = GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True)
    model.fit(frame.drop(columns="y"), frame["y"])
    return [model.intercept_, *model.coef_]


def formula(frame: pd.DataFrame) -> str:
    return f"y ~ {' + '.join(predictors(frame))}"


@case
def least_squares() -> Iterator[Line]:
    frame, job = numbers(MILLION, 50), "1M × 50"

    def statsmodels() -> Any:
        result = sm.OLS(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit()
        return pd.DataFrame({"estimate": result.params, "std_error": result.bse})["estimate"]

    ours, *peers = race(
        lambda: fitline(frame),
        lambda: glum(frame),
        statsmodels,
        lambda: pyfixest.feols(formula(frame), frame, vcov="iid").coef(),
    )
    for name, peer, target in zip(("glum", "statsmodels", "pyfixest"), peers, (2, 15, 15), strict=True):
        yield versus(job, ours, name, peer, target)
    yield versus(job, ours, "R's lm", in_r(frame, "", "coef(summary(lm(y ~ ., frame)))[, 1]"), 15)
    yield at_most(
        "extra memory over the table's size", (ours.peak or np.nan) / frame.memory_usage().sum(), 0.25, ours
    )


@case
def scaling() -> Iterator[Line]:
    for family in ("gaussian", "binomial"):
        tables = (numbers(rows, 50, binary=family == "binomial") for rows in (MILLION // 10, MILLION))
        small, large = race(*(partial(fitline, frame, family=family) for frame in tables))
        yield at_most(
            f"{family}, time for 1M rows over 100,000",
            large.seconds / small.seconds,
            13,
            f"{large} against {small}",
        )


@case
def factor() -> Iterator[Line]:
    frame = with_factor(numbers(MILLION, 10), "g", 200)
    ours, peer = race(lambda: fitline(frame), lambda: glum(frame))
    yield versus("1M rows, 10 numbers and 200 levels", ours, "glum", peer, 2)


@case
def logistic() -> Iterator[Line]:
    frame = numbers(MILLION, 50, binary=True)

    def scikit_learn() -> Any:
        model = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(
            frame.drop(columns="y"), frame["y"]
        )
        return [*model.intercept_, *model.coef_[0]]

    ours, *peers = race(
        lambda: fitline(frame, family="binomial"), scikit_learn, lambda: glum(frame, "binomial")
    )
    for name, peer in zip(("scikit-learn", "glum"), peers, strict=True):
        yield versus("1M × 50", ours, name, peer, 2, tolerance=2e-3)  # the peers stop early by default


@case
def small_fit() -> Iterator[Line]:
    frame = numbers(200, 5)

    def statsmodels() -> Any:
        result = smf.ols(formula(frame), frame).fit()
        return np.column_stack([result.params, result.bse, result.tvalues, result.pvalues, result.conf_int()])

    ours, peer = race(lambda: fit(frame, "y", predictors(frame)).coefficients, statsmodels)
    ours.answer = ours.answer.drop(columns="term")
    yield versus("200 × 5 with its table", ours, "statsmodels' formulas", peer, 3)


@case
def validation() -> Iterator[Line]:
    for job, frame in (
        ("1M × 50", numbers(MILLION, 50)),
        ("1M × 10", numbers(MILLION, 10)),
        ("1M rows, 10 numbers and 200 levels", with_factor(numbers(MILLION, 10), "g", 200)),
    ):
        once, folds = race(
            partial(fitline, frame), partial(cross_validate, fit(frame, "y", predictors(frame)))
        )
        yield at_most(f"{job}, 10 folds in fits", folds.seconds / once.seconds, 4, f"{folds} against {once}")


@case
def scoring() -> Iterator[Line]:
    yield _scoring(50)
    yield _scoring(5)


def _scoring(columns: int) -> Line:
    frame = numbers(MILLION, columns)
    known, new = frame[:20_000], frame.drop(columns="y")
    model = fit(known, "y", predictors(frame))
    result = sm.OLS(known["y"], sm.add_constant(known.drop(columns="y"))).fit()
    design = sm.add_constant(new)
    ours, peer = race(lambda: model.predict(new), lambda: result.get_prediction(design).summary_frame())
    ours.answer, peer.answer = ours.answer.drop(columns="note"), peer.answer.drop(columns="mean_se")
    return versus(f"1M × {columns} with intervals", ours, "statsmodels", peer, 2)


@case
def shapes() -> Iterator[Line]:
    """Each peer gets the same table, and does what its user would have to do first."""
    base = numbers(MILLION // 2, 20)
    x = predictors(base)
    gaps = base.mask(np.random.default_rng(0).random(base.shape[::-1]).T < 0.005)
    text = with_factor(with_factor(base, "town", 60, "str"), "kind", 5, "str")
    products = [*x[1:], Poly("x0", 3), *(Interaction("x1", name) for name in x[2:12])]

    def expanded(frame: pd.DataFrame) -> pd.DataFrame:
        powers = {f"power{power}": frame["x0"] ** power for power in (1, 2, 3)}
        return frame.drop(columns="x0").assign(
            **powers, **{f"x1:{name}": frame["x1"] * frame[name] for name in x[2:12]}
        )

    def as_it_is(frame: pd.DataFrame) -> pd.DataFrame:
        return frame

    jobs: list[tuple[str, pd.DataFrame, Any, Any, float]] = [
        ("wide, 20,000 × 1,000", numbers(20_000, 1000), None, as_it_is, 1e-7),
        (
            "text factors",
            text,
            None,
            lambda frame: frame.astype({"town": "category", "kind": "category"}),
            1e-7,
        ),
        ("missing values", gaps, None, pd.DataFrame.dropna, 1e-7),
        ("ill-conditioned", numbers(MILLION // 2, 20, correlation=1 - 1e-7), None, as_it_is, 1e-4),
        (
            "stored by rows",
            pd.DataFrame(base.to_numpy().copy("C"), columns=base.columns, copy=False),
            None,
            as_it_is,
            1e-7,
        ),
        ("integer", (base * 100).astype("int32"), None, as_it_is, 1e-7),
        ("float32", base.astype("float32"), None, as_it_is, 1e-3),
        ("powers and interactions", base, products, expanded, 1e-7),
    ]
    for job, frame, terms, prepare, tolerance in jobs:
        ours, peer = race(partial(fitline, frame, terms), partial(_prepared_glum, prepare, frame))
        yield versus(job, ours, "glum", peer, 2, tolerance)


def _prepared_glum(prepare: Any, frame: pd.DataFrame) -> Any:
    return glum(prepare(frame))
