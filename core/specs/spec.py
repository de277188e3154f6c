"""A model's description: the cache key, what is saved, and the input of code export."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..messages import FitlineError, listed, quoted
from .families import DEFAULT_FAMILY, FAMILIES, Family
from .methods import FIRTH, NAMED_METHODS, PENALISED, PLAIN, RANDOM_INTERCEPT, Method
from .terms import (
    Factor,
    Log,
    Part,
    Season,
    Shaped,
    Term,
    Variable,
    column_of,
    parts_of,
    power_name,
)

ERRORS = ("classical", "HC1", "HC3", "HAC")
WEIGHT_POWERS = (1, -1, -2)
Tuning = Literal["best", "one_se"]


@dataclass(frozen=True)
class Penalty:
    """Adds alpha × (l1_ratio × Σ|w| + (1 - l1_ratio)/2 × Σw²) to the mean loss. The intercept is free."""

    alpha: float
    l1_ratio: float
    standardize: bool = True
    # How cross-validation chose alpha, if it did. A fit uses alpha; validation chooses again in each fold.
    tuned: Tuning | None = None

    def __post_init__(self) -> None:
        if not (math.isfinite(self.alpha) and self.alpha >= 0):
            raise FitlineError(f"A penalty's alpha is zero or more, not {self.alpha}.")
        if not 0 <= self.l1_ratio <= 1:
            raise FitlineError(f"A penalty's l1_ratio lies from 0 (ridge) to 1 (lasso), not {self.l1_ratio}.")
        if self.tuned not in (None, "best", "one_se"):
            raise FitlineError(f'A penalty is tuned as "best" or "one_se", not {quoted(self.tuned)}.')


@dataclass(frozen=True)
class Spec:
    response: Variable
    terms: tuple[Term, ...]
    family: str = DEFAULT_FAMILY
    intercept: bool = True
    event: object = None
    weights: str | None = None
    errors: str = "classical"
    cluster: str | None = None
    penalty: Penalty | None = None
    exposure: str | None = None
    frequencies: str | None = None  # how many cases each row stands for
    weight_power: int = 1  # the precision weights are this power of their column
    time: str | None = None  # the order of the rows, for Newey-West errors
    method: str | None = None
    group: str | None = None  # gets a random intercept

    def __post_init__(self) -> None:
        for name, value, allowed in (("family", self.family, FAMILIES), ("errors", self.errors, ERRORS)):
            if value not in allowed:
                raise FitlineError(
                    f"{quoted(value)} is no choice of {name}. The choices are {listed(allowed)}."
                )
        if isinstance(self.response, Shaped):
            raise FitlineError("The response is a column's name or a Log.")
        if not family_of(self).has_classes and self.event is not None:
            raise FitlineError('An event belongs to a logistic model: add family="binomial".')
        if self.exposure is not None and not family_of(self).takes_exposure:
            raise FitlineError(
                'An exposure belongs to a model of counts: add family="poisson", or remove the exposure.'
            )
        if not self.intercept and any(isinstance(term, Season) for term in self.terms):
            raise FitlineError("A season is measured from the intercept, so the model must keep it.")
        if not self.terms and not self.intercept:
            raise FitlineError("The model is empty. Choose a predictor or keep the intercept.")
        if column_of(self.response) in self.predictors:
            raise FitlineError(
                f"{quoted(column_of(self.response))} is the response, so it cannot be a predictor."
            )
        if self.cluster is not None and self.errors == "HC3":
            raise FitlineError("Clustered errors cannot be combined with HC3. Choose one of the two.")
        if self.errors == "HAC" and self.cluster is not None:
            raise FitlineError(
                "Clustered errors cannot be combined with Newey-West errors. Choose one of the two."
            )
        if self.errors == "HAC" and self.frequencies is not None:
            raise FitlineError(
                "Newey-West errors need one case in each row, so they take no frequency weights. "
                "Remove the weights, or choose other errors."
            )
        if self.time is not None and self.errors != "HAC":
            raise FitlineError('A time belongs to Newey-West errors: add errors="HAC".')
        if self.weight_power not in WEIGHT_POWERS or (self.weight_power != 1 and self.weights is None):
            raise FitlineError("A weight_power is 1, -1 or -2, and needs weights.")
        for column, coding in self._named_codings:
            if coding != self.codings[column]:
                raise FitlineError(f"{quoted(column)} is given two codings. Choose one for all its terms.")
        for role, own in (("exposure", self.exposure), ("group", self.group)):
            if own == self.response_column:
                raise FitlineError(f"{quoted(own)} is the response, so it cannot be the {role}.")
        self._refuse_unsuited_method()

    def _refuse_unsuited_method(self) -> None:
        if self.method is not None and self.method not in NAMED_METHODS:
            raise FitlineError(
                f"{quoted(self.method)} is no choice of method. The choices are {listed(NAMED_METHODS)}."
            )
        family, own = family_of(self), _unpenalised_methods(self)
        if self.penalty is not None and family.shape_parameters:
            raise FitlineError(f"A {family.words.model} takes no penalty. Remove the penalty.")
        if not own:
            return
        method = own[0]
        if len(own) > 1 or self.penalty is not None:
            raise FitlineError(
                "A penalty, a random intercept, and Huber's or Firth's method cannot be combined. Choose one."
            )
        if not (family.has_classes if method is FIRTH else family.is_quadratic):
            raise FitlineError(
                f"{method.name} does not apply to a {family.words.model}. {method.alternative}"
            )
        if self.has_robust_errors:
            raise FitlineError(f"{method.name} has its own standard errors. Choose classical errors with it.")
        if self.frequencies is not None and not method.takes_frequencies:
            raise FitlineError(
                f"{method.name} needs one case in each row, so it takes no frequency weights. "
                "Remove the weights, or give each case a row of its own."
            )

    @property
    def has_robust_errors(self) -> bool:
        return self.errors != "classical" or self.cluster is not None

    @property
    def offset(self) -> Log | None:
        """What is added to the linear predictor, with a coefficient of 1."""
        return None if self.exposure is None else Log(self.exposure)

    @property
    def weights_name(self) -> str | None:
        if self.weights is None or self.weight_power == 1:
            return self.weights
        return f"1/{power_name(self.weights, -self.weight_power)}"

    @property
    def response_column(self) -> str:
        return column_of(self.response)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for term in self.terms for part in parts_of(term))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that the terms use."""
        return tuple(dict.fromkeys(map(column_of, self.parts)))

    @cached_property
    def codings(self) -> dict[str, str]:
        """Of the factors that are not dummy coded."""
        return dict(self._named_codings)

    @cached_property
    def _named_codings(self) -> list[tuple[str, str]]:
        factors = (part for part in self.parts if isinstance(part, Factor))
        return [(part.column, part.coding) for part in factors if part.coding != "dummy"]

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the model reads."""
        names = (column_of(self.response), *self.predictors, self.weights, self.cluster, self.exposure)
        names += (self.frequencies, self.time, self.group)
        return tuple(dict.fromkeys(name for name in names if name is not None))


def family_of(spec: Spec) -> Family:
    family = FAMILIES[spec.family]
    return family.logged() if isinstance(spec.response, Log) else family


def method_of(spec: Spec) -> Method:
    """An alpha of zero is no penalty at all."""
    if spec.penalty is not None and spec.penalty.alpha > 0:
        return PENALISED
    return next(iter(_unpenalised_methods(spec)), PLAIN)


def _unpenalised_methods(spec: Spec) -> list[Method]:
    named = [] if spec.method is None else [NAMED_METHODS[spec.method]]
    return named if spec.group is None else [*named, RANDOM_INTERCEPT]
