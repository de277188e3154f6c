"""Penalised paths. All start from a data frame with the same alphas and folds, and none standardises."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LogisticRegression, lasso_path
from sklearn.model_selection import PredefinedSplit

from core import penalty_path
from core.folds import split_rows
from core.path import PenaltyPath

from .harness import Line, Run, case, in_r, race, versus
from .tables import MILLION, numbers, predictors

_GLMNET = "suppressMessages(library(glmnet))"
_FROM_FRAME = "as.matrix(frame[names(frame) != 'y']), frame$y"
# At their default tolerances the peers stop this far short of the optimum.
_TOLERANCE = 3e-2


def fitline(frame: pd.DataFrame, l1_ratio: float = 1, family: str = "gaussian") -> PenaltyPath:
    return penalty_path(frame, "y", predictors(frame), l1_ratio=l1_ratio, family=family, standardize=False)


def slopes(path: PenaltyPath) -> Any:
    return path.coefficients.to_numpy()[:, 1:]


def _same_penalty(l1_ratio: float, family: str) -> str:
    """Under least squares, glmnet divides the ridge part alone by the response's standard deviation."""
    spread = "sqrt(mean((frame$y - mean(frame$y))^2))" if family == "gaussian" and l1_ratio < 1 else 1
    total = f"({l1_ratio} + {1 - l1_ratio} * {spread})"
    return (
        f"family = '{family}', alpha = {l1_ratio} / {total}, lambda = alphas * {total}, standardize = FALSE"
    )


def glmnet_path(frame: pd.DataFrame, alphas: Any, l1_ratio: float, family: str, more: str = "") -> Run | None:
    call = f"glmnet({_FROM_FRAME}, {_same_penalty(l1_ratio, family)}{more})$beta"
    return in_r(frame, _GLMNET, call, repeats=5, alphas=alphas)


def _against_cv_glmnet(
    job: str,
    frame: pd.DataFrame,
    target: float,
    l1_ratio: float = 1,
    family: str = "gaussian",
    converged: bool = False,
) -> Iterator[Line]:
    path, is_wide = fitline(frame, l1_ratio, family), frame.shape[1] > len(frame)
    labels = split_rows(path.matrix, path.folds).labels
    (ours,) = race(lambda: fitline(frame, l1_ratio, family).errors["error"] / path.loss.per_deviance)

    def cv_glmnet(repeats: int, more: str = "") -> Run | None:
        options = f"{_same_penalty(l1_ratio, family)}, foldid = labels + 1{more}"
        call = f"cv.glmnet({_FROM_FRAME}, {options})$cvm"
        return in_r(frame, _GLMNET, call, repeats, alphas=path.alphas, labels=labels)

    job = f"{job}, 10 folds"
    yield versus(job, ours, "cv.glmnet", cv_glmnet(3 if is_wide else 1), target, _TOLERANCE)
    if converged:  # its default stops furthest from the optimum where the table is wide
        yield versus(job, ours, "cv.glmnet run to convergence", cv_glmnet(1, ", thresh = 1e-12"), None, 1e-2)


def _against_lasso_cv(job: str, frame: pd.DataFrame, target: float) -> Line:
    path = fitline(frame)
    labels = split_rows(path.matrix, path.folds).labels

    def scikit_learn() -> Any:
        model = LassoCV(alphas=path.alphas, cv=PredefinedSplit(labels))
        return model.fit(frame.drop(columns="y"), frame["y"]).mse_path_.mean(axis=1)

    ours, peer = race(lambda: fitline(frame).errors["error"], scikit_learn)
    return versus(f"{job}, 10 folds", ours, "LassoCV", peer, target, _TOLERANCE)


@case
def lasso() -> Iterator[Line]:
    frame = numbers(MILLION, 50)
    yield _against_lasso_cv("1M × 50", frame, 15)
    yield from _against_cv_glmnet("1M × 50", frame, 15)


@case
def logistic_lasso() -> Iterator[Line]:
    yield from _against_cv_glmnet("200,000 × 20", numbers(200_000, 20, binary=True), 5, family="binomial")


@case
def wide_lasso_shapes() -> Iterator[Line]:
    yield from _against_cv_glmnet("100 × 1,000", numbers(100, 1000), 2)
    yield from _against_cv_glmnet("500 × 2,000", numbers(500, 2000), 2)
    yield from _against_cv_glmnet("200 × 2,000, correlated by 0.8", numbers(200, 2000, correlation=0.8), 2)
    yield from _against_cv_glmnet("200 × 2,000, elastic net", numbers(200, 2000), 2, l1_ratio=0.5)


@case
def wide_lasso() -> Iterator[Line]:
    frame, job = numbers(200, 2000), "200 × 2,000, the path alone"
    yield _against_lasso_cv("200 × 2,000", frame, 1)
    yield from _against_cv_glmnet("200 × 2,000", frame, 2, converged=True)
    alphas = fitline(frame).alphas

    def scikit_learn() -> Any:
        centred = frame - frame.mean()
        return lasso_path(centred.drop(columns="y"), centred["y"], alphas=alphas)[1].T

    ours, peer = race(lambda: slopes(fitline(frame)), scikit_learn)
    yield versus(job, ours, "lasso_path", peer, 1, 0.2)
    yield versus(job, ours, "glmnet", glmnet_path(frame, alphas, 1, "gaussian"), 1, 0.2)
    converged = glmnet_path(frame, alphas, 1, "gaussian", ", thresh = 1e-12")
    yield versus(job, ours, "glmnet run to convergence", converged, 1, 3e-3)


@case
def logistic_path() -> Iterator[Line]:
    frame = numbers(100_000, 30, binary=True)
    yield from _logistic_path("100,000 × 30, lasso", frame, 1, "saga", 10)  # all 100 take it a minute
    yield from _logistic_path("100,000 × 30, ridge", frame, 0, "lbfgs", 100)


def _logistic_path(job: str, frame: pd.DataFrame, l1_ratio: float, solver: str, count: int) -> Iterator[Line]:
    alphas = fitline(frame, l1_ratio, "binomial").alphas

    def scikit_learn() -> Any:
        x, y = np.ascontiguousarray(frame.drop(columns="y")), frame["y"].to_numpy()
        model = LogisticRegression(l1_ratio=l1_ratio, solver=solver, warm_start=True)
        return [model.set_params(C=1 / alpha / len(y)).fit(x, y).coef_.copy() for alpha in alphas[:count]]

    ours, peer = race(lambda: slopes(fitline(frame, l1_ratio, "binomial")), scikit_learn)
    first = replace(ours, answer=ours.answer[:count])
    yield versus(job, first, f"scikit-learn's {solver} on {count} of the alphas", peer, 2, _TOLERANCE)
    yield versus(job, ours, "glmnet", glmnet_path(frame, alphas, l1_ratio, "binomial"), 2, _TOLERANCE)
