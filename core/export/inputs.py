"""From typed inputs to the model's columns, in live formulas. These never hold a user's text.

They evaluate the solver's centred columns: plain powers of a year would cancel away every digit.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..model.model import Model
from ..progress import checkpoint, step, tracked
from ..specs.terms import Log, Variable, column_of
from .cells import EPOCH, put, put_row
from .data import Field, fields_of
from .formulas import Formula
from .live import FUNCTIONS, Live
from .made import MadeColumns

_FIRST_INPUT = 4  # rows count from 1 in an address, and from 0 in XlsxWriter
_MOST_OFFERED = 30  # values of a text that only a formula reads. More could be a list of people.


class Inputs:
    """Writes the inputs to `front`, and adds the sheets Working, Columns and Levels behind them."""

    def __init__(self, book: Any, front: Any, model: Model) -> None:
        self.book, self.front, self.model = book, front, model
        self.working, self.columns, self.levels = map(book.add_worksheet, ("Working", "Columns", "Levels"))
        self.bold = book.add_format({"bold": True})
        # The inputs start at a real row, which the model can always predict.
        self.example = model.matrix.rows.subset(np.arange(1))
        self.cells: dict[tuple[str, bool], str] = {}  # by column, and whether it is as categories
        self.checks: list[str] = []
        self.steps, self.next_row, self._lists = 0, _FIRST_INPUT, 0
        self._level_numbers = {
            name: {level: at for at, level in enumerate(levels, 1)} for name, levels in model.levels.items()
        }
        self._chosen = {name: next(iter(self.example.level_counts(name))) for name in model.levels}
        self._made = MadeColumns(model, self.step, self._constant)
        with step(stop=0.5):
            self._lay_out()
        self.values = self._design_row()
        self.valid = self._all_valid()

    def _lay_out(self) -> None:
        model, made = self.model, self._made
        put(self.front, 0, 0, f"Predict {model.response}", self.bold)
        put(self.front, 1, 0, "Change the yellow cells. They start at the first row used.")
        put_row(self.front, 2, ["Predictor", "Value", "Remark"], self.bold)
        for sheet in (self.front, self.working, self.columns):
            sheet.set_column(0, 0, 36)
            sheet.set_column(1, 2, 22)
        numbers = set(map(column_of, model.design.numbers))
        fields = [
            field
            for field in fields_of(model)
            if field.column in (model.levels if field.kind == "category" else numbers)
        ]
        for name in made.ingredients:
            if name not in model.spec.predictors:
                self._ingredient(name)
        for field in tracked(sorted(fields, key=lambda field: field.column in made.columns)):
            (self._pick if field.kind == "category" else self._number)(field)

    def step(self, label: str, formula: str, value: object) -> str:
        """One line of working; returns its address."""
        put(self.working, self.steps, 0, label)
        self.working.write_formula(self.steps, 1, f"={formula}", None, value)
        self.steps += 1
        return f"Working!$B${self.steps}"

    def _constant(self, text: str) -> str:
        """A user's text gets a cell of its own, so that it never enters a formula."""
        put_row(self.working, self.steps, ["Text in a formula", text])
        self.steps += 1
        return f"Working!$B${self.steps}"

    def _input(self, field: Field, value: object, number_format: str) -> tuple[int, str]:
        """A yellow cell to type in or, for a computed column, a plain one that shows its result."""
        row, style = self.next_row - 1, {"align": "right", "num_format": number_format}
        self.next_row += 1
        put(self.front, row, 0, field.name)
        if field.column not in self._made.columns:
            put(self.front, row, 1, value, self.book.add_format(style | {"bg_color": "#FFF6CC", "border": 1}))
            return row, f"Predict!$B${row + 1}"
        if field.kind == "category":
            result, style["num_format"] = self._made.as_text(field.column), "General"
        else:
            result = self._made.address(field.column) + (f"+{EPOCH}" if field.kind == "date" else "")
        self.front.write_formula(row, 1, f'=IFERROR({result},"")', self.book.add_format(style), value)
        return row, f"Predict!$B${row + 1}"

    def _remark(self, row: int, field: Field, check: str, advice: str, otherwise: str, shown: str) -> None:
        """`check` is 0 for a value that the model cannot use."""
        self.checks.append(check)
        if field.column in self._made.columns:
            advice = "These inputs give no value that the model can use"
        self.front.write_formula(row, 2, f'=IF({check}=0,"{advice}",{otherwise})', None, shown)

    def _ingredient(self, name: str) -> None:
        """An input that serves only formulas. A blank is a missing value, which a formula may fill."""
        columns = self.example.columns
        if columns.is_numeric(name) or columns.series(name).dtype.kind == "b":
            field = Field(name, "date" if columns.is_date(name) else "number", name)
            row, cell, _ = self._number_input(field)
            valid = self.step(f"{name} is valid", f'IF(OR(ISNUMBER({cell}),{cell}=""),1,0)', 1)
            self._remark(row, field, valid, f"Type a {field.kind}", '""', "")
            return
        value = self.example.frame((name,)).iloc[0, 0]
        row, cell = self._input(Field(name, "category", name), "" if pd.isna(value) else str(value), "@")
        self._made.typed[name] = f'IF({cell}="",NA(),{cell}&"")'
        if len(levels := self.model.inputs.levels[name]) <= _MOST_OFFERED:
            self._offer(row, name, levels)

    def _number_input(self, field: Field) -> tuple[int, str, float]:
        shift, value = EPOCH if field.kind == "date" else 0, float(self.example.numbers(field.column)[0])
        row, cell = self._input(field, value + shift, date_format(value) if shift else "General")
        self._made.typed[field.column] = f"IF(ISNUMBER({cell}),{cell}-{shift},NA())"
        return row, cell, value

    def _number(self, field: Field) -> None:
        name, shift = field.column, EPOCH if field.kind == "date" else 0
        row, cell, value = self._number_input(field)
        own = self.cells[name, False] = self.step(
            field.name, f"N({cell})-{shift}" if shift else f"N({cell})", value
        )
        valid, need = f"ISNUMBER({cell})", "a date" if shift else "a number"
        if Log(name) in self.model.design.numbers:
            valid, need = f"AND({valid},{own}>0)", "a number above zero"
        for season in self.model.design.seasons:
            if season.variable == name and season.places:
                place = season.place_of(self.number(name))
                seen = ",".join(f"{place}={each.number}" for each in season.places)
                valid, need = f"AND({valid},OR({seen}))", "a date in a season that was fitted"
        check = self.step(f"{field.name} is valid", f"IF({valid},1,0)", 1)
        low, high = self.model.ranges[name]
        slack = 1e-14 * (max(-low, high) + shift)
        outside = f"OR({own}<{low - slack!r},{own}>{high + slack!r})"
        remark = f'IF({outside},"Extrapolation: outside the fitted range","Within the fitted range")'
        self._remark(row, field, check, f"Type {need}", remark, "Within the fitted range")

    def _pick(self, field: Field) -> None:
        name, levels = field.column, self.model.levels[field.column]
        row, cell = self._input(field, self._chosen[name], "@")
        choices = self._listed(name, levels) if name in self._made.columns else self._offer(row, name, levels)
        # MATCH would ignore case and take * and ? for wildcards.
        found = f'SUMPRODUCT(EXACT({choices},{cell}&"")*(ROW({choices})-1))'
        code = self.cells[name, True] = self.step(
            f"{field.name}, level number", found, self._level_numbers[name][self._chosen[name]]
        )
        self._remark(row, field, code, "Pick a level from the list", '"A fitted level"', "A fitted level")
        if name in self._made.ingredients:
            numbers = self._numbers_of_levels(name)
            choices = choices if numbers is None else self._listed(f"{name}, as a number", numbers)
            self._made.typed.setdefault(name, f"IF({code}=0,NA(),INDEX({choices},{code}))")

    def _numbers_of_levels(self, name: str) -> list[float] | None:
        """Where a column of numbers counts as categories in the model, but as numbers in a formula."""
        model, columns = self.model, self.example.columns
        if not (columns.is_numeric(name) or columns.series(name).dtype.kind == "b"):
            return None
        _, firsts = np.unique(model.level_positions(name, model.levels[name]), return_index=True)
        return list(model.numbers(name, firsts))

    def _listed(self, name: str, values: Sequence[str | float]) -> str:
        """On the sheet Levels; returns their range."""
        from xlsxwriter.utility import xl_range_abs

        column = self._lists
        self._lists += 1
        put(self.levels, 0, column, name, self.bold)
        for at, value in enumerate(values, 1):
            put(self.levels, at, column, value)
        return f"Levels!{xl_range_abs(1, column, len(values), column)}"

    def _offer(self, row: int, name: str, levels: Sequence[str]) -> str:
        choices = self._listed(name, levels)
        self.front.data_validation(row, 1, row, 1, {"validate": "list", "source": f"={choices}"})
        return choices

    def number(self, variable: Variable) -> Formula:
        cell, value = self.cells[column_of(variable), False], self.example.numbers(variable)[0]
        return self._live(f"LN({cell})" if isinstance(variable, Log) else cell, value)

    def is_level(self, column: str, level: str) -> Formula:
        test = f"{self.cells[column, True]}={self._level_numbers[column][level]}"
        return self._live(f"IF({test},1,0)", level == self._chosen[column])

    def position(self, column: str) -> Formula:
        return self._live(
            f"({self.cells[column, True]}-1)", self._level_numbers[column][self._chosen[column]] - 1
        )

    def _live(self, text: str, value: float) -> Formula:
        checkpoint()
        return Live(text, functions=FUNCTIONS, value=float(value), step=self.step)

    def _design_row(self) -> Array:
        formulas = self.model.design.solver_columns(self)
        values = np.array([each.value if isinstance(each, Live) else each for each in formulas], np.float64)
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
