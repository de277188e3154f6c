"""From typed inputs to the model's columns, in live formulas. These never hold a user's text.

They evaluate the solver's centred columns: plain powers of a year would cancel away every digit.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arrays import Array
from ..design.basis import Basis, Style, first_fastest
from ..inference.contrasts import design_row
from ..model.model import Model
from ..specs.terms import Log, Variable, column_of
from .cells import put, put_row
from .data import Field, fields_of

EPOCH = 25_569  # Excel's number for 1 January 1970
_FIRST_INPUT = 4  # rows count from 1 in an address, and from 0 in XlsxWriter


class Inputs:
    """Writes the inputs to `front`, and adds the sheets Working, Columns and Levels behind them."""

    def __init__(self, book: Any, front: Any, model: Model) -> None:
        self.book, self.front, self.model = book, front, model
        self.working, self.columns, self.levels = map(book.add_worksheet, ("Working", "Columns", "Levels"))
        self.bold = book.add_format({"bold": True})
        # The inputs start at a real row, which the model can always predict.
        self.example = model.matrix.rows.subset(np.arange(1))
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
        numbers = {column_of(basis.variable) for term in design.terms for basis in term.bases}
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
        name, shift = field.column, EPOCH * (field.kind == "date")
        value = float(self.example.numbers(name)[0])
        row, cell = self._input(field, value + shift, date_format(value) if shift else "General")
        self.cells[name, False] = self.step(
            field.name, f"N({cell})-{shift}" if shift else f"N({cell})", value
        )
        valid, need = f"ISNUMBER({cell})", "a date" if shift else "a number"
        if any(Log(name) in term.variables for term in self.model.design.terms):
            valid, need = f"AND({valid},{self.cells[name, False]}>0)", "a number above zero"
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

    def _basis(self, basis: Basis, style: Style) -> list[str]:
        """Formulas for `basis.values`."""
        x, value = self.cells[column_of(basis.variable), False], self.example.numbers(basis.variable)
        x = f"LN({x})" if isinstance(basis.variable, Log) else x
        if style == "plain":
            return [f"{x}^{power}" for power in range(1, basis.degree + 1)]
        if basis.degree == 1:
            return [f"({x}-({basis.centre!r}))" if style == "centred" else x]
        chebyshev = ["1"]
        for degree, known in enumerate(basis.values(value, "centred"), 1):
            formula = f"({x}-({basis.centre!r}))/{basis.half_range!r}"
            if degree > 1:
                formula = f"2*{chebyshev[1]}*{chebyshev[-1]}-{chebyshev[-2]}"
            chebyshev.append(self.step(f"{basis.variable}, Chebyshev T{degree}", formula, float(known[0])))
        return chebyshev[1:] if style == "centred" else [f"{x}*{each}" for each in chebyshev[:-1]]

    def _indicators(self, name: str) -> list[str]:
        return [
            f"IF({self.cells[name, True]}={at + 1},1,0)" for at in range(len(self.model.design.levels[name]))
        ]

    def _formulas(self) -> Iterator[str]:
        design = self.model.design
        yield from ["1"] * design.spec.intercept
        for term in design.terms:
            products = first_fastest([self._basis(basis, term.style) for basis in term.bases])
            tests = [self._indicators(name)[-len(coded) :] if coded else [] for name, coded in term.factors]
            for cell in first_fastest(tests):
                for at, picks in enumerate(products):
                    yield "*".join([*picks, *cell]) + (f"-({term.shifts[at]!r})" if term.shifts else "")

    def _design_row(self) -> Array:
        design = self.model.design
        variables: set[Variable] = {basis.variable for term in design.terms for basis in term.bases}
        numbers = {variable: float(self.example.numbers(variable)[0]) for variable in variables}
        values = design_row(
            design, numbers, {name: self.example.level_counts(name) for name in design.levels}
        )
        put_row(self.columns, 0, ["Centred column behind", "Value"], self.bold)
        for row, (column, formula) in enumerate(zip(design.columns, self._formulas(), strict=True), 1):
            put(self.columns, row, 0, column.name)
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
