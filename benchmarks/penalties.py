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


def glmnet_path(frame: pd.DataFrame, alphas: Any, l1_ratio: float, family: str, more: str = "") -> Run | None:
    options = f"alpha = {l1_ratio}, lambda = alphas, standardize = FALSE{more}"
    call = f"glmnet({_FROM_FRAME}, '{family}', {options})$beta"
    return in_r(frame, _GLMNET, call, repeats=5, alphas=alphas)


def _validated_lasso(job: str, frame: pd.DataFrame, target: float, repeats: int) -> Iterator[Line]:
    path = fitline(frame)
    labels = split_rows(path.matrix, path.folds).labels

    def scikit_learn() -> Any:
        model = LassoCV(alphas=path.alphas, cv=PredefinedSplit(labels))
        return model.fit(frame.drop(columns="y"), frame["y"]).mse_path_.mean(axis=1)

    ours, peer = race(lambda: fitline(frame).errors["error"], scikit_learn)
    yield versus(job, ours, "LassoCV", peer, target, _TOLERANCE)
    call = f"cv.glmnet({_FROM_FRAME}, lambda = alphas, foldid = labels + 1, standardize = FALSE)$cvm"
    peer_in_r = in_r(frame, _GLMNET, call, repeats, alphas=path.alphas, labels=labels)
    yield versus(job, ours, "cv.glmnet", peer_in_r, target, _TOLERANCE)
    if frame.shape[1] > len(frame):  # where the default stops furthest from the optimum
        converged = in_r(
            frame, _GLMNET, call.replace(")$", ", thresh = 1e-12)$"), alphas=path.alphas, labels=labels
        )
        yield versus(job, ours, "cv.glmnet run to convergence", converged, tolerance=1e-3)


@case
def lasso() -> Iterator[Line]:
    yield from _validated_lasso("1M × 50, 10 folds", numbers(MILLION, 50), 15, repeats=1)


@case
def wide_lasso() -> Iterator[Line]:
    frame, job = numbers(200, 2000), "200 × 2,000, the path alone"
    yield from _validated_lasso("200 × 2,000, 10 folds", frame, 1, repeats=3)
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
