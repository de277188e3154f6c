"""The questions that every family answers. The defaults suit a likelihood with no dispersion to estimate."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...messages import FitlineError, quoted
from ...solvers.blocks import Matrix
from ...solvers.least_squares import Solution
from ...solvers.newton import newton
from ..terms import Variable


@dataclass(frozen=True)
class Loss:
    """How predictions are scored. An error is the mean loss, or its square root."""

    label: str
    mean_label: str  # of the mean loss, before any root
    per_deviance: float
    rooted: bool = False


@dataclass(frozen=True, kw_only=True)
class Words:
    """Templates. Each may name the {response} and its {event}, and those after it say what else."""

    model: str
    modelled: str  # what the terms add up to
    estimate: str
    estimate_axis: str = "{response}"
    estimate_column: str
    r_squared: str = "Pseudo-R²"
    ratio: str | None = None  # the name of exp(coefficient), where tables show it
    short_ratio: str | None = None
    unpenalised: str = "No penalty"
    objective: str  # what a penalty is added to
    change: str  # {move} {difference} {factor} {interval}
    large_change: str | None = None  # the same, for more than a doubling
    interaction: str  # {first} {second} {difference} {factor} {interval}
    prediction: str  # {value} {interval}
    accuracy: str  # {mean} {comparison} {miss} {plain_miss}
    weighted_accuracy: str | None = None
    left_out: str = "On rows left out of the fit, its error is {comparison} that of the mean."
    left_out_no_better: str = "On rows left out of the fit, it does no better than the mean."
    comparison_note: str | None = None


@dataclass(frozen=True, kw_only=True)
class Exports:
    """The family as other programs spell it. The lines set `fit` and `figures` from a formula and `data`."""

    r: tuple[str, ...]  # {formula} {options} {r_squared}
    r_weighted_options: str = ""  # {response}
    r_explicit_options: str = ""  # for columns that no formula gives
    glmnet: str
    python: tuple[str, ...]  # {errors}, and {model}, which is one of the next two
    python_model: str  # {formula} {offset}
    python_weighted_model: str  # also {weights}
    python_imports: tuple[str, ...] = ("import statsmodels.api as sm",)
    python_variance: str | None = None
    python_score: str = ""  # what turns a residual into a score
    workbook: str  # from the linear predictor to the response's own units


class Estimator(NamedTuple):
    """Of scikit-learn."""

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


class Totals(NamedTuple):
    """What a fit's figures follow from."""

    n: float
    weight: float
    df_residual: float
    df_model: float
    deviance: float
    null_deviance: float


class Family(ABC):
    words: Words
    exports: Exports
    loss: Loss

    is_quadratic = False  # so that a root of the rows stands in for them, and the response can be centred
    has_dispersion = False  # so that it has σ, sums of squares, t and F tests, and prediction intervals
    has_classes = False  # the response is an event or not, and predictions are chances
    takes_exposure = False  # whose logarithm is added to the linear predictor
    shape_parameters = 0  # estimated with the coefficients, as theta is
    multiplies = True  # effects are told as ratios

    residual_checks: tuple[str, ...] = ("curvature", "order", "groups", "influence")
    # Shares of the deviance that is left, for a caution and a problem. Much of it is chance.
    curvature_limits = (0.005, 0.025)
    # The most rows, and rows × coefficients², for which the bootstrap refits every resample.
    refit_limits = (5_000, 5e6)
    ridge_alpha: float  # enough to hold any variance inflation below about 5

    @abstractmethod
    def mean(self, linear: Array) -> Array: ...

    @abstractmethod
    def link(self, mean: Array) -> Array: ...

    @abstractmethod
    def pointwise(self, y: Array, linear: Array) -> tuple[Array, Array, Array]:
        """Each row's residual, variance and deviance."""

    @abstractmethod
    def log_likelihood(self, deviance: float, y: Array, weights: Array | None) -> float: ...

    @abstractmethod
    def surprise(self, y: Array, left_out: Array, studentized: Array, df_residual: float) -> Array:
        """The chance of a response this far off, given its residual from the fit to the other rows."""

    @abstractmethod
    def left_out_errors(self, y: Array, residuals: Array, shares: Array) -> dict[str, Array]:
        """Per measure, the main one first: the error of each row of residuals."""

    @abstractmethod
    def estimator(self, alpha: float, l1_ratio: float, weight: float) -> Estimator: ...

    def maximum(self, matrix: Matrix) -> Solution:
        """Of the likelihood, unless the family is quadratic."""
        return newton(matrix, self.pointwise)

    def at(self, solution: Solution) -> "Family":
        """With any shape that the fit estimated."""
        return self

    def at_most(self, counts: Array, mean: Array) -> Array:
        """The chance of no more than these counts."""
        raise FitlineError(f"A {self.words.model} gives no chances of counts.")

    def residual_per_score(self, linear: Array) -> Array | float:
        """`pointwise` gives scores. Under the family's natural link those are the residuals."""
        return 1.0

    def logged(self) -> "Family":
        """The family of the response's logarithm."""
        raise FitlineError(f"The response of a {self.words.model} cannot be logged.")

    def extent(self, response: Variable, values: Array) -> float:
        """How far the linear predictor must range. Refuses numbers that the family cannot model."""
        if values.max() - values.min() > 2 * np.spacing(abs(values[0])):
            return 1.0
        if len(values) == 1:
            raise FitlineError(
                f"The response {quoted(response)} has only one row, so there is nothing to explain."
            )
        raise FitlineError(
            f"The response {quoted(response)} is constant in the rows used, so there is nothing to explain."
        )

    def in_own_units(self, linear: Array) -> Array:
        """A prediction of the response as the user's column holds it."""
        return self.mean(linear)

    def moved(self, observed: Array, linear: Array, estimate: Array) -> Array:
        """What these responses would be, in their own units, if their predictions were `estimate`."""
        return np.asarray(estimate + observed - self.mean(linear))

    def losses(self, own: Array, linear: Array) -> Array:
        """Each row's loss, for a response in its own units."""
        return self.pointwise(own, linear)[2] * self.loss.per_deviance

    def baseline_losses(self, own: Array, means: Array) -> Array:
        return self.losses(own, self.link(means))

    def deviance_in_own_units(
        self, deviance: float, own: Array, linear: Callable[[], Array], weights: Array | None
    ) -> float:
        """`linear` costs a pass over the rows."""
        return deviance

    def log_jacobian(self, y: Array) -> float:
        """What turns the log-likelihood into that of the response in its own units."""
        return 0.0

    def adjusted_r_squared(self, totals: Totals) -> float:
        """McFadden's."""
        return 1 - (totals.deviance + 2 * totals.df_model) / totals.null_deviance

    def figures(self, totals: Totals) -> dict[str, float]:
        """The fields of a Summary that only this family fills."""
        return {}
