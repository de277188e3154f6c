"""A fitted model as its user sees it: named questions, and tidy tables computed on first use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.preparing.codebook import Codebook, codebook_of
from ..design.rows import Rows
from ..design.splines import NaturalSpline
from ..memory import require_memory
from ..messages import Note
from ..progress import step
from ..specs.families.family import Loss, Words
from ..specs.terms import Variable
from .anova import type_two_tests
from .covariance import Covariance
from .groups import group_table
from .inputs import Inputs, Ranges
from .methods import FITTERS
from .notes import notes_on
from .prediction import fitted_ranges, predict
from .solved import Solved
from .summary import Summary, summarise


@dataclass(frozen=True, eq=False, repr=False)
class Model(Solved):
    row_notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        return f"Model({self.spec}, n={self.matrix.n})"

    @property
    def has_terms(self) -> bool:
        return bool(self.design.terms)

    @property
    def has_classes(self) -> bool:
        """The response is an `event` or not, and predictions are chances."""
        return self.family.has_classes

    @property
    def has_sums_of_squares(self) -> bool:
        """And so σ, F tests and an ordinary R²."""
        return self.family.has_dispersion

    @property
    def has_prediction_intervals(self) -> bool:
        return self.has_tests and self.family.has_dispersion and self.method.trusts_scatter

    @property
    def has_refits(self) -> bool:
        """The bootstrap, leave-one-out error and added-variable plots follow from the fit."""
        return self.method.maximises_likelihood

    @property
    def discounts_outliers(self) -> bool:
        """Its `rows` then have the `weight` that the fit gives each."""
        return not self.method.trusts_scatter

    @property
    def method_label(self) -> str | None:
        """Of a way of fitting that the equation does not show."""
        return self.method.label

    @property
    def has_t_tests(self) -> bool:
        """Rather than z tests."""
        return self.covariance.df != np.inf

    @property
    def has_influence(self) -> bool:
        """What the fit would be without each row."""
        return self.has_tests and not self.is_separated and self.df_residual >= 2

    @property
    def predicts_median(self) -> bool:
        """Noise that is symmetric in the logarithm leaves a median when transformed back."""
        return self.family.has_dispersion and self.family.multiplies

    @property
    def words(self) -> Words:
        return self.family.words

    @property
    def loss(self) -> Loss:
        return self.family.loss

    @property
    def penalised_loss(self) -> float:
        """Half the mean deviance, to which a penalty is added."""
        weights = self.matrix.weights()
        return self.summary.deviance / 2 / (self.n if weights is None else float(weights.sum()))

    @property
    def is_shrunk(self) -> bool:
        return self.method.shrinks

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self.matrix.n

    @property
    def rank(self) -> int:
        """The number of coefficients that are not redundant."""
        return len(self.solution.kept)

    @property
    def frequencies(self) -> Array | None:
        """How many cases each used row stands for, unless every row is one."""
        return self.matrix.frequencies()

    @property
    def response(self) -> str:
        """The response's column, before any logarithm."""
        return self.spec.response_column

    @property
    def event(self) -> str | None:
        return self.design.event

    @property
    def non_event(self) -> str | None:
        return self.design.non_event

    @property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        """Of each predictor that counts as categories, baseline first."""
        return self.design.levels

    @cached_property
    def coefficient_names(self) -> list[str]:
        return [column.name for column in self.design.columns]

    @property
    def row_labels(self) -> "pd.Index[Any]":
        return self.matrix.rows.index

    @property
    def table(self) -> pd.DataFrame:
        """All the rows and columns that the model was offered."""
        return self.matrix.rows.columns.frame

    # `positions` picks among the rows used.

    def cells(self, columns: Sequence[str], positions: Array | None = None) -> pd.DataFrame:
        return self._rows_at(positions).frame(tuple(columns))

    def numbers(self, column: str, positions: Array | None = None) -> Array:
        """A date counts days from 1 January 1970."""
        return self._rows_at(positions).numbers(column)

    def level_positions(self, column: str, levels: Sequence[str], positions: Array | None = None) -> Array:
        """Where each row's level stands among these; -1 for any other."""
        return self._rows_at(positions).positions_among(column, levels)

    def observed(self, positions: Array | None = None) -> Array:
        """The response in its own units: 1 for an event, and 0 otherwise."""
        return (self.matrix if positions is None else self.matrix.subset(positions)).in_own_units()

    def linear_predictor(self, positions: Array | None = None) -> Array:
        return self.linear if positions is None else self.linear[positions]

    def predicted(self, positions: Array | None = None) -> Array:
        return self.in_own_units(self.linear_predictor(positions))

    def in_own_units(self, linear: Array) -> Array:
        return self.family.in_own_units(linear)

    def _rows_at(self, positions: Array | None) -> Rows:
        return self.matrix.rows if positions is None else self.matrix.rows.subset(positions)

    @property
    def knots(self) -> dict[Variable, tuple[float, ...]]:
        """Of each variable that has a spline."""
        bases = (basis for term in self.design.terms for basis in term.bases)
        return {basis.variable: basis.knots for basis in bases if isinstance(basis, NaturalSpline)}

    def ties_levels(self, column: str) -> bool:
        """Whether its coding gives several levels one coefficient."""
        return any(
            each.column == column and each.ties_levels for term in self.design.terms for each in term.factors
        )

    def is_date(self, column: str) -> bool:
        return self.matrix.rows.columns.is_date(column)

    @cached_property
    def covariance(self) -> Covariance:
        with step("Working out the standard errors"):
            return FITTERS[self.method].covariance(self)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return self.coefficients_at(0.95)

    def coefficients_at(self, level: float) -> pd.DataFrame:
        """The coefficient table with intervals at another confidence level."""
        errors, df = self._errors_and_df
        return self.covariance.tests(self.coefficient_names, self.estimates, errors, level, df)

    @cached_property
    def _errors_and_df(self) -> tuple[Array, Array | float]:
        combinations = self.user_coordinates
        return self.covariance.standard_errors(combinations), self.covariance.df_of(combinations)

    @cached_property
    def summary(self) -> Summary:
        return FITTERS[self.method].summary(self, summarise(self, self.covariance))

    @cached_property
    def rows(self) -> pd.DataFrame:
        require_memory(20 * 8 * self.n, "Measuring each row's influence")
        with step("Measuring each row's influence"):
            return FITTERS[self.method].rows(self)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Of a model with a random intercept."""
        return group_table(self)

    @cached_property
    def anova(self) -> pd.DataFrame:
        return type_two_tests(self, self.covariance)

    @cached_property
    def ranges(self) -> Ranges:
        return fitted_ranges(self)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self, self.ranges)

    @property
    def codebook(self) -> Codebook:
        """The columns' labels and units."""
        return codebook_of(self.table)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.row_notes, *self.design.notes, *notes_on(self, self.summary, self.covariance))

    def predict(self, new: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        with step("Predicting"):
            return predict(self, self.covariance, self.inputs, new, level)
