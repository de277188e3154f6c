"""Computed columns with their constants learned again from training rows alone.

A predictor such as a group's mean of the response would otherwise carry the answers that it is tested on.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from .arrays import Array
from .data.formulas.functions import ALIASES
from .data.formulas.learning import LEARNED, learn
from .data.formulas.parsing import parse
from .data.formulas.tree import Call, nodes, written
from .data.preparing.codebook import CODEBOOK, Codebook, codebook_of
from .data.preparing.replay import completed
from .data.preparing.steps import Column
from .design.layout import build_design
from .design.matrix import DesignMatrix
from .design.rows import Columns, Rows
from .messages import FitlineError, quoted
from .specs.terms import Log, variable_of

_NEEDS_EVERY_ROW = (
    "{name} is computed from the response, and cannot be computed without the rows that are held out. "
    "So no test of this model would be fair. Leave that column out."
)


class Relearning:
    """False if no predictor has learned anything. The response and the weights keep their constants."""

    def __init__(self, matrix: DesignMatrix) -> None:
        self._spec, self._rows = spec, rows = matrix.design.spec, matrix.rows
        self._book = book = codebook_of(rows.columns.frame)
        self._columns: list[Column] = []
        if not any(column.is_made for column in book.columns):
            return
        # A frozen formula no longer names the columns that its constants came from.
        self._as_typed = typed = Codebook(tuple(replace(each, frozen=each.formula) for each in book.columns))
        free = typed.lineage(spec.predictors) - typed.lineage(set(spec.columns) - set(spec.predictors))
        for column in book.columns:
            follows = any(earlier.name in typed.column(column.name).inputs for earlier in self._columns)
            is_stale = column.is_made and column.name in free and (follows or _learns(column))
            if is_stale and _can_be_remade(rows.columns.frame, column):
                self._columns.append(column)

    def __bool__(self) -> bool:
        return bool(self._columns)

    def rows(self, training: Array) -> Rows:
        """All the rows, with constants from those at these positions."""
        if not self:
            return self._rows
        frame = self._rows.columns.frame.copy(deep=False)
        among = np.zeros(len(frame), bool)
        among[self._rows.subset(training).positions] = True
        book = {column.name: column for column in self._book.columns}
        for column in self._columns:
            try:
                relearned = replace(column, frozen=written(learn(column.formula, frame, among)[0]))
                frame[column.name] = self._without_new_gaps(_made(frame, relearned), frame[column.name])
                book[column.name] = relearned
            except FitlineError:  # as when no level has enough training rows to escape lumping
                if self._spec.response_column in self._as_typed.lineage([column.name]):
                    raise FitlineError(_NEEDS_EVERY_ROW.format(name=quoted(column.name))) from None
        frame.attrs[CODEBOOK] = Codebook(tuple(book.values())).as_text()
        return Rows(Columns(frame), self._rows.positions)

    def matrix(self, training: Array) -> DesignMatrix:
        rows = self.rows(training)
        return DesignMatrix(build_design(self._spec, rows), rows)

    def _without_new_gaps(self, new: "pd.Series[float]", old: "pd.Series[float]") -> "pd.Series[float]":
        """A row that the new constants leave undefined, as by log(x - min(x) + 1), keeps its old value."""
        gaps = new.isna() & old.notna()
        if Log(str(old.name)) in map(variable_of, self._spec.parts):
            gaps |= new <= 0
        if not gaps.any():
            return new
        is_category = isinstance(new.dtype, pd.CategoricalDtype)
        return new.astype(object).mask(gaps, old.astype(object)) if is_category else new.mask(gaps, old)


def _learns(column: Column) -> bool:
    """Learning replaces a call, such as that of mean(x), by constants."""

    def learning_calls(formula: str) -> int:
        called = (node.function for node in nodes(parse(formula)) if isinstance(node, Call))
        return sum(ALIASES.get(name, name) in LEARNED for name in called)

    return learning_calls(column.formula) > learning_calls(column.frozen)


def _made(frame: pd.DataFrame, column: Column) -> "pd.Series[float]":
    inputs = frame[list(column.inputs)]
    inputs.attrs = {CODEBOOK: Codebook((column,)).as_text()}
    return completed(inputs, inputs, [column.name])[column.name]


def _can_be_remade(frame: pd.DataFrame, column: Column) -> bool:
    """Not so if the table lacks its inputs, or the earlier rows that a lag once saw."""
    if not {column.name, *column.inputs} <= set(frame.columns):
        return False
    try:
        remade, stored = _made(frame, column), frame[column.name]
    except FitlineError:
        return False
    if remade.dtype != stored.dtype:
        remade, stored = remade.astype(object), stored.astype(object)
    return bool(((remade == stored) | remade.isna()).all())
