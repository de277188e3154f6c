"""Which column of the new rows a note should name, where the model's own is renamed or made from others."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..design.rows import Columns
from ..messages import listed, quoted
from .inputs import Inputs
from .row_notes import RowNote

_OUTSIDE = "Extrapolation: {} is outside the fitted range."


@dataclass(frozen=True, eq=False)
class Blame:
    inputs: Inputs
    given: Collection[str]  # the new rows' own headings
    columns: Columns  # the new rows, with the predictors made

    def called(self, name: str) -> str:
        """As the new rows have it, or with what it is made from."""
        if parts := self._parts(name):
            return f"{quoted(name)} (made from {listed(map(self.called, parts))})"
        source = self.inputs.codebook.column(name).source
        return quoted(source if source and source in self.given and name not in self.given else name)

    def missing(self, name: str, rows: Array) -> Iterator[RowNote]:
        def is_missing(part: str) -> Array:
            return self.columns.series(part).iloc[rows].isna().to_numpy()

        def text(column: str) -> str:
            if self._parts(column):
                return f"{self.called(column)} cannot be computed."
            is_category = column in self.inputs.levels
            return f"{self.called(column)} is {'missing' if is_category else 'missing or not a number'}."

        return self._traced(name, rows, is_missing, text)

    def outside(self, name: str, rows: Array) -> Iterator[RowNote]:
        def is_outside(part: str) -> Array:
            if part not in self.inputs.ranges or not self.columns.is_numeric(part):
                return np.zeros(len(rows), bool)
            values, (low, high) = self.columns.numbers(part)[rows], self.inputs.ranges[part]
            return np.asarray((values < low) | (values > high))

        return self._traced(name, rows, is_outside, lambda column: _OUTSIDE.format(self.called(column)))

    def _traced(
        self, name: str, rows: Array, has_fault: Callable[[str], Array], text: Callable[[str], str]
    ) -> Iterator[RowNote]:
        """A note for each input that has the fault, and one for the column itself where none has."""
        explained = np.zeros(len(rows), bool)
        for part in self._parts(name):
            explained |= (faulty := has_fault(part))
            yield RowNote(rows[faulty], [text(part)])
        yield RowNote(rows[~explained], [text(name)])

    def _parts(self, name: str) -> tuple[str, ...]:
        """None for a column that the new rows had to bring themselves."""
        parts = self.inputs.codebook.inputs(name, self.inputs.solved.spec.response_column)
        return parts if name not in parts and all(part in self.columns.frame for part in parts) else ()
