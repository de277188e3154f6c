"""From typed inputs to the model's columns, in live formulas. These never hold a user's text.

They evaluate the solver's centred columns: plain powers of a year would cancel away every digit.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..arrays import Array
from ..design.functions import applied
from ..design.sources import RowSource
from ..model.model import Model
from ..specs.terms import Log, Variable, column_of
from .cells import put, put_row
from .data import Field, fields_of
from .formulas import ATOM, Formula

EPOCH = 25_569  # Excel's number for 1 January 1970
_FIRST_INPUT = 4  # rows count from 1 in an address, and from 0 in XlsxWriter

_LONGEST_PART = 120  # characters
_FUNCTIONS = {
    "positive_part": "MAX({},0)",
    "equals": "IF({}={},1,0)",
    "sin": "SIN({})",
    "cos": "COS({})",
    "quarter": f"INT((MONTH({{}}+{EPOCH})+2)/3)",
    "month": f"MONTH({{}}+{EPOCH})",
    "weekday": "(MOD(INT({})+3,7)+1)",
    "hour": "MOD(INT(ROUND({}*86400,0)/3600),24)",
}
_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}


@dataclass(frozen=True, kw_only=True)
class _Live(Formula):
    """A formula with its present value. A long one gets its own cell, or recursions would explode."""

    value: float
    step: Callable[[str, str, float], str]

    def __abs__(self) -> Self:
        return replace(self, text=f"ABS({self})", binding=ATOM, value=abs(self.value))

    def applied(self, name: str, *constants: float) -> Self:
        return replace(super().applied(name, *constants), value=float(applied(name, self.value, *constants)))

    def _combined(self, left: Self | float, sign: str, right: Self | float, binding: int) -> Self:
        operands = (each.value if isinstance(each, _Live) else each for each in (left, right))
        value = _OPERATIONS[sign.strip()](*operands)
        result = replace(super()._combined(left, sign.strip(), right, binding), value=value)
        if len(result.text) > _LONGEST_PART:
            return replace(result, text=self.step("Part of a column", result.text, value), binding=ATOM)
        return result


class Inputs:
    """Writes the inputs to `front`, and adds the sheets Working, Columns and Levels behind them."""

    def __init__(self, book: Any, front: Any, model: Model) -> None:
        self.book, self.front, self.model = book, front, model
        self.working, self.columns, self.levels = map(book.add_worksheet, ("Working", "Columns", "Levels"))
        self.bold = book.add_format({"bold": True})
        # The inputs start at a real row, which the model can always predict.
        self.example = model.matrix.rows.subset(np.arange(1))
        self._source = RowSource(model.design, self.example)
        self.cells: dict[tuple[str, bool], str] = {}
        self.checks: list[str] = []
        self.steps = 0
        self._lay_out()
        self.values = self._design_row()
        self.valid = self._all_valid()
        self.next_row = _FIRST_INPUT + len(self.cells)

    def _lay_out(self) -> None:
        design = self.model.design
        put(self.front, 0, 0, f"Predict {column_of(design.spec.response)}", self.bold)
        put(self.front, 1, 0, "Change the yellow cells. They start at the first row used.")
        put_row(self.front, 2, ["Predictor", "Value", "Remark"], self.bold)
        for sheet in (self.front, self.working, self.columns):
            sheet.set_column(0, 0, 36)
            sheet.set_column(1, 2, 22)
        numbers = set(map(column_of, design.numbers))
        for field in fields_of(self.model):
            if field.column in (design.levels if field.kind == "category" else numbers):
                (self._pick if field.kind == "category" else self._number)(field)

    def step(self, label: str, formula: str, value: object) -> str:
        """One line of working; returns its address."""
        put(self.working, self.steps, 0, label)
        self.working.write_formula(self.steps, 1, f"={formula}", None, value)
        self.steps += 1
        return f"Working!$B${self.steps}"

    def _input(self, field: Field, value: object, number_format: str) -> tuple[int, str]:
        row = _FIRST_INPUT - 1 + len(self.cells)
        style = {"bg_color": "#FFF6CC", "border": 1, "align": "right", "num_format": number_format}
        put(self.front, row, 0, field.name)
        put(self.front, row, 1, value, self.book.add_format(style))
        return row, f"Predict!$B${row + 1}"

    def _number(self, field: Field) -> None:
        name, shift = field.column, EPOCH if field.kind == "date" else 0
        value = float(self.example.numbers(name)[0])
        row, cell = self._input(field, value + shift, date_format(value) if shift else "General")
        self.cells[name, False] = self.step(
            field.name, f"N({cell})-{shift}" if shift else f"N({cell})", value
        )
        valid, need = f"ISNUMBER({cell})", "a date" if shift else "a number"
        if any(Log(name) in term.variables for term in self.model.design.terms):
            valid, need = f"AND({valid},{self.cells[name, False]}>0)", "a number above zero"
        for season in self.model.design.seasons:
            if season.variable == name and season.places:
                place = self.number(name).applied(season.by)
                seen = ",".join(f"{place}={each.number}" for each in season.places)
                valid, need = f"AND({valid},OR({seen}))", "a date in a season that was fitted"
        self.checks.append(self.step(f"{field.name} is valid", f"IF({valid},1,0)", 1))
        low, high = self.model.ranges[name]
        slack = 1e-14 * (max(-low, high) + shift)
        outside = f"OR({self.cells[name, False]}<{low - slack!r},{self.cells[name, False]}>{high + slack!r})"
        remark = f'IF({outside},"Extrapolation: outside the fitted range","Within the fitted range")'
        self.front.write_formula(
            row, 2, f'=IF({self.checks[-1]}=0,"Type {need}",{remark})', None, "Within the fitted range"
        )

    def _pick(self, field: Field) -> None:
        from xlsxwriter.utility import xl_range_abs

        levels, (value,) = self.model.design.levels[field.column], self.example.level_counts(field.column)
        column = list(self.model.design.levels).index(field.column)
        put(self.levels, 0, column, field.name, self.bold)
        for at, level in enumerate(levels, 1):
            put(self.levels, at, column, level)
        choices = f"Levels!{xl_range_abs(1, column, len(levels), column)}"
        row, cell = self._input(field, value, "@")
        self.front.data_validation(row, 1, row, 1, {"validate": "list", "source": f"={choices}"})
        # MATCH would ignore case and take * and ? for wildcards.
        found = f'SUMPRODUCT(EXACT({choices},{cell}&"")*(ROW({choices})-1))'
        code = self.cells[field.column, True] = self.step(
            f"{field.name}, level number", found, levels.index(value) + 1
        )
        self.checks.append(code)
        self.front.write_formula(
            row, 2, f'=IF({code}=0,"Pick a level from the list","A fitted level")', None, "A fitted level"
        )

    def number(self, variable: Variable) -> Formula:
        cell = self.cells[column_of(variable), False]
        return self._live(f"LN({cell})" if isinstance(variable, Log) else cell, self._source.number(variable))

    def is_level(self, column: str, level: str) -> Formula:
        test = f"{self.cells[column, True]}={self.model.levels[column].index(level) + 1}"
        return self._live(f"IF({test},1,0)", self._source.is_level(column, level))

    def position(self, column: str) -> Formula:
        return self._live(f"({self.cells[column, True]}-1)", self._source.position(column))

    def _live(self, text: str, value: Array) -> Formula:
        return _Live(text, functions=_FUNCTIONS, value=float(value[0]), step=self.step)

    def _design_row(self) -> Array:
        formulas = self.model.design.solver_columns(self)
        values = np.array([each.value if isinstance(each, _Live) else each for each in formulas], np.float64)
        put_row(self.columns, 0, ["Centred column behind", "Value"], self.bold)
        for row, (name, formula) in enumerate(zip(self.model.coefficient_names, formulas, strict=True), 1):
            put(self.columns, row, 0, name)
            self.columns.write_formula(row, 1, f"={formula}", None, float(values[row - 1]))
        return values

    def _all_valid(self) -> str:
        """In groups, since a function takes at most 255 arguments."""
        valid = "1"
        for at in range(0, len(self.checks), 200):
            valid = self.step(
                "All inputs are valid", f"MIN({','.join([valid, *self.checks[at : at + 200]])})", 1
            )
        return valid


def date_format(days: float) -> str:
    return "yyyy-mm-dd" if float(days).is_integer() else "yyyy-mm-dd hh:mm:ss"
