"""Comparison and suggestion, at a usual size and at ten times that."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score

from core import fit
from core.comparison import compare
from core.folds import TEN_FOLDS, split_rows
from core.specs.spec import Spec
from core.suggestion import suggest

from .harness import Line, at_most, case, in_r, race, versus
from .tables import numbers, predictors, with_factor


@case
def comparison() -> Iterator[Line]:
    for family in "gaussian", "binomial":
        for rows in 4_000, 40_000:
            yield _comparison(numbers(rows, 14, binary=family == "binomial"), family)
    frame = with_factor(numbers(50_000, 5), "g", 2_400)
    specs = {"with": Spec("y", tuple(predictors(frame))), "without": Spec("y", ("x0", "x1"))}
    (ours,) = race(lambda: compare(frame, specs))
    yield at_most("Two models, 50,000 rows and 2,400 levels, in seconds", ours.seconds, 1, ours)


def _comparison(frame: pd.DataFrame, family: str) -> Line:
    specs = {str(count): Spec("y", tuple(predictors(frame)[:count]), family) for count in (3, 8, 14)}
    folds = PredefinedSplit(split_rows(fit(frame, "y", [], family=family).matrix, TEN_FOLDS).labels)
    estimator, score, power = {
        "gaussian": (LinearRegression(), "neg_mean_squared_error", 0.5),
        "binomial": (LogisticRegression(C=np.inf, solver="newton-cholesky"), "neg_log_loss", 1),
    }[family]

    def scikit_learn() -> Any:
        tables = (frame[list(spec.terms)].to_numpy() for spec in specs.values())
        scores = (
            cross_val_score(estimator, x, frame["y"].to_numpy(), cv=folds, scoring=score) for x in tables
        )
        return [(-each.mean()) ** power for each in scores]

    ours, peer = race(lambda: compare(frame, specs).table["cv_error"][:-1], scikit_learn)
    job = f"Three {family} models, {len(frame):,} × 14, 10 folds"
    return versus(job, ours, "scikit-learn's errors alone", peer, 2, 1e-4)


@case
def suggestion() -> Iterator[Line]:
    for family, rows in ("gaussian", 2_500), ("gaussian", 25_000), ("binomial", 1_500), ("binomial", 15_000):
        yield _suggestion(numbers(rows, 14, binary=family == "binomial"), family)


def _suggestion(frame: pd.DataFrame, family: str) -> Line:
    """Fitline also repeats the search in each of ten folds, which the peer is spared."""
    names = predictors(frame)
    (ours,) = race(lambda: np.isin(names, suggest(frame, Spec("y", tuple(names), family)).spec.predictors))
    full = "lm(y ~ ., frame)" if family == "gaussian" else "glm(y ~ ., binomial, frame)"
    call = f"head(names(frame), -1) %in% labels(terms(step({full}, k = log(nrow(frame)), trace = 0)))"
    job = f"{family.capitalize()}, {len(frame):,} × 14, eleven searches"
    return versus(job, ours, "one search by R's step", in_r(frame, "", call, 2), target=2)
