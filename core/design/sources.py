"""Predictors as arrays, for a term to work its columns out from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..specs.terms import Variable
from .layout import Design
from .rows import Rows


@dataclass(frozen=True)
class Setting:
    """Chosen numbers, and a mix of each factor's levels; else 0 and the baseline. Arrays give several."""

    design: Design
    numbers: Mapping[Variable, float | Array]
    shares: Mapping[str, Mapping[str, float | Array]]

    def number(self, variable: Variable) -> Array:
        return np.asarray(self.numbers.get(variable, 0.0))

    def is_level(self, column: str, level: str) -> float | Array:
        if column in self.shares:
            return self.shares[column].get(level, 0.0)
        return float(level == self.design.levels[column][0])

    def position(self, column: str) -> float | Array:
        return sum(at * self.is_level(column, level) for at, level in enumerate(self.design.levels[column]))

    def solver_row(self) -> Array:
        """The solver's columns along the last axis."""
        return np.stack(np.broadcast_arrays(*self.design.solver_columns(self)), axis=-1, dtype=np.float64)


@dataclass(frozen=True)
class RowSource:
    design: Design
    rows: Rows

    def number(self, variable: Variable) -> Array:
        return self.rows.numbers(variable)

    def is_level(self, column: str, level: str) -> Array:
        codes, labels = self.rows.columns.categories(column)
        return np.asarray(
            self.rows.take(codes) == (labels.index(level) if level in labels else -2), np.float64
        )

    def position(self, column: str) -> Array:
        return self.rows.positions_among(column, self.design.levels[column])
