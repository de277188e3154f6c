"""A fitted model as its user sees it: tidy tables, each computed on first use."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..messages import Note
from .anova import type_two_tests
from .covariance import Covariance, covariance_of
from .influence import row_table
from .notes import remarks_on
from .prediction import Ranges, fitted_ranges, predict
from .solved import Fitted
from .summary import Summary, summarise


@dataclass(frozen=True, eq=False, repr=False)
class Model(Fitted):
    row_notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        return f"Model({self.spec}, n={self.matrix.n})"

    @cached_property
    def covariance(self) -> Covariance:
        return covariance_of(self)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return self.coefficients_at(0.95)

    def coefficients_at(self, level: float) -> pd.DataFrame:
        """The coefficient table with intervals at another confidence level."""
        errors = self.covariance.standard_errors(self.to_user @ self.whitening)
        names = [column.name for column in self.design.columns]
        return self.covariance.tests(names, self.estimates, errors, level)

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
        return (*self.row_notes, *self.design.notes, *remarks_on(self, self.summary, self.covariance))

    def predict(self, new: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        return predict(self, self.covariance, self.ranges, new, level)
