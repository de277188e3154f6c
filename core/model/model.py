"""A fitted model as its user sees it: named questions, and tidy tables computed on first use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ..messages import Note
from .anova import type_two_tests
from .covariance import Covariance
from .influence import row_table
from .methods import FITTERS
from .notes import notes_on
from .prediction import Ranges, fitted_ranges, predict
from .solved import Solved
from .summary import Summary, summarise


@dataclass(frozen=True, eq=False, repr=False)
class Model(Solved):
    row_notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        return f"Model({self.spec}, n={self.matrix.n})"

    @property
    def has_inference(self) -> bool:
        return self.has_tests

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
        return self.has_tests and self.family.has_dispersion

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

    def is_date(self, column: str) -> bool:
        return self.matrix.rows.columns.is_date(column)

    @cached_property
    def covariance(self) -> Covariance:
        return FITTERS[self.method].covariance(self)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return self.coefficients_at(0.95)

    def coefficients_at(self, level: float) -> pd.DataFrame:
        """The coefficient table with intervals at another confidence level."""
        errors = self.covariance.standard_errors(self.to_user @ self.whitening)
        return self.covariance.tests(self.coefficient_names, self.estimates, errors, level)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self, self.covariance)

    @cached_property
    def rows(self) -> pd.DataFrame:
        return row_table(self)

    @cached_property
    def anova(self) -> pd.DataFrame:
        return type_two_tests(self, self.covariance)

    @cached_property
    def ranges(self) -> Ranges:
        return fitted_ranges(self)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.row_notes, *self.design.notes, *notes_on(self, self.summary, self.covariance))

    def predict(self, new: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        return predict(self, self.covariance, self.ranges, new, level)
