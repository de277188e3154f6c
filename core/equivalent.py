"""The scikit-learn estimator that minimises the same objective as a model."""

import math
from typing import NamedTuple

from .model.model import Model


class Estimator(NamedTuple):
    name: str
    arguments: dict[str, float | bool | str]

    @property
    def needs_version_1_8(self) -> bool:
        """Earlier versions fit ridge instead, unless they are also given penalty="elasticnet"."""
        return self.name == "LogisticRegression" and bool(self.arguments.get("l1_ratio"))

    def __str__(self) -> str:
        shown = (
            f"{key}={value:.6g}" if isinstance(value, float) else f"{key}={value!r}"
            for key, value in self.arguments.items()
        )
        call = f"{self.name}({', '.join(shown)})"
        return f"{call} in version 1.8 or later" if self.needs_version_1_8 else call


def sklearn_equivalent(model: Model) -> Estimator:
    """If the penalty standardises, it follows a StandardScaler(with_mean=intercept) on the same weights."""
    spec, weights = model.spec, model.matrix.weights()
    alpha, mix = (float(spec.penalty.alpha), float(spec.penalty.l1_ratio)) if spec.penalty else (0.0, 0.0)
    # Ridge and LogisticRegression sum the loss over the rows, where Fitline takes its mean.
    summed = alpha * (model.matrix.n if weights is None else float(weights.sum()))
    if spec.family == "binomial" and not alpha:
        estimator = Estimator("LogisticRegression", {"C": math.inf, "solver": "newton-cholesky"})
    elif spec.family == "binomial":
        solver = "saga" if mix else "newton-cholesky"
        estimator = Estimator("LogisticRegression", {"C": 1 / summed, "l1_ratio": mix, "solver": solver})
    elif not alpha:
        estimator = Estimator("LinearRegression", {})
    elif mix == 0:
        estimator = Estimator("Ridge", {"alpha": summed})
    elif mix == 1:
        estimator = Estimator("Lasso", {"alpha": alpha})
    else:
        estimator = Estimator("ElasticNet", {"alpha": alpha, "l1_ratio": mix})
    if not spec.intercept:
        estimator.arguments["fit_intercept"] = False
    return estimator
