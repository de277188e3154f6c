"""A model's description: the cache key, what is saved, and the input of code export."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..messages import FitlineError, listed, quoted
from .families import FAMILIES
from .terms import Factor, Interaction, Log, Part, Poly, Term, Variable, column_of, parts_of

ERRORS = ("classical", "HC1", "HC3")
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
    family: str = "gaussian"
    intercept: bool = True
    event: object = None
    weights: str | None = None
    errors: str = "classical"
    cluster: str | None = None
    penalty: Penalty | None = None

    def __post_init__(self) -> None:
        for name, value, allowed in (("family", self.family, FAMILIES), ("errors", self.errors, ERRORS)):
            if value not in allowed:
                raise FitlineError(
                    f"{quoted(value)} is no choice of {name}. The choices are {listed(allowed)}."
                )
        if isinstance(self.response, Poly | Factor | Interaction):
            raise FitlineError("The response is a column's name or a Log.")
        if self.family == "binomial" and isinstance(self.response, Log):
            raise FitlineError("A yes/no response cannot be logged.")
        if self.family != "binomial" and self.event is not None:
            raise FitlineError('An event belongs to a logistic model: add family="binomial".')
        if not self.terms and not self.intercept:
            raise FitlineError("The model is empty. Choose a predictor or keep the intercept.")
        if column_of(self.response) in self.predictors:
            raise FitlineError(
                f"{quoted(column_of(self.response))} is the response, so it cannot be a predictor."
            )
        if self.cluster is not None and self.errors == "HC3":
            raise FitlineError("Clustered errors cannot be combined with HC3. Choose one of the two.")

    @property
    def penalised(self) -> bool:
        """An alpha of zero is no penalty at all."""
        return self.penalty is not None and self.penalty.alpha > 0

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

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the model reads."""
        names = (column_of(self.response), *self.predictors, self.weights, self.cluster)
        return tuple(dict.fromkeys(name for name in names if name is not None))
