"""Values, steps and differences, worded in the columns' own units.

A figure has enough digits to tell it from those `beside` it: the rest of an estimate and its limits.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..data.calendar import DAYS_IN
from ..design.coding import Code
from ..formatting import cell_value, day, digits_to_tell_apart, number, percent
from ..messages import listed, quoted
from ..model.dates import slope_units
from ..model.model import Model
from ..specs.terms import Log, Variable, column_of

_MOST_CONDITIONS, _MOST_STEPS = 4, 6


def _exp(value: float) -> float:
    return math.inf if value > 700 else math.exp(value)


def factor(logarithm: float, *beside: float) -> str:
    """With enough digits to tell it from 1, and from the factors whose logarithms are `beside` it."""
    usual = 3 if abs(logarithm) > 0.1 else 4 if abs(logarithm) > 0.01 else 5
    return number(_exp(logarithm), digits_to_tell_apart(map(_exp, (0, logarithm, *beside)), usual))


def figure(value: float, *beside: float) -> str:
    return number(value, digits_to_tell_apart((value, *beside), 3))


def steps(levels: Sequence[str]) -> str:
    return " → ".join(levels if len(levels) <= _MOST_STEPS else [*levels[:_MOST_STEPS], "…"])


@dataclass(frozen=True)
class Phrases:
    model: Model
    chosen_steps: Mapping[str, float] = field(default_factory=dict)

    @property
    def multiplies(self) -> bool:
        return self.model.family.multiplies

    def name(self, column: str) -> str:
        return quoted(self.model.codebook.label(column))

    def with_unit(self, amount: str, column: str) -> str:
        return f"{amount} {unit}" if (unit := self.model.codebook.unit(column)) else amount

    def fill(self, template: str, **values: str) -> str:
        """One of the family's templates."""
        return template.format(
            response=self.name(self.model.response), event=quoted(self.model.event), **values
        )

    @property
    def unit(self) -> str:
        return " days" if self.model.is_date(self.model.response) else self.with_unit("", self.model.response)

    def size(self, linear: float, *beside: float) -> str:
        """How large a difference on the model's scale is, whichever way it goes."""
        if self.multiplies:
            changes = [_exp(each) - 1 for each in (linear, *beside)]
            return percent(abs(changes[0]), digits_to_tell_apart(changes, 3))
        return figure(abs(linear), *(each if linear >= 0 else -each for each in beside)) + self.unit

    def difference(self, linear: float, *beside: float) -> str:
        size = self.size(linear, *beside)
        return f"{size} higher" if linear >= 0 else f"{size} lower"

    def prediction(self, linear: float, *beside: float) -> str:
        return self.response_value(*self.model.family.in_own_units(np.array([linear, *beside])).tolist())

    def response_value(self, value: float, *beside: float) -> str:
        if self.model.has_classes:
            return percent(value, digits_to_tell_apart((value, *beside), 3))
        return self.value(self.model.response, value, digits_to_tell_apart((value, *beside)))

    def value(self, name: str, value: float, digits: int = 4) -> str:
        return day(value) if self.model.is_date(name) else self.with_unit(cell_value(value, digits), name)

    def step(self, variable: Variable) -> tuple[str, float]:
        """The chosen step, or a round one that is not tiny, or huge, beside the column's spread."""
        rows, name = self.model.matrix.rows, self.name(column_of(variable))
        spread = float(rows.numbers(variable).std()) or 1.0
        if isinstance(variable, Log):
            share = 0.1 if spread > 0.05 else 0.01
            return f"a {percent(share)} higher {name}", math.log1p(share)
        if rows.columns.is_date(variable):
            period = slope_units(self.model)[variable]
            return f"one {period} later in {name}", DAYS_IN[period]
        if variable in self.model.inputs.yes_or_no:
            return f"{name} = 1 (rather than 0)", 1.0
        low, high = self.model.ranges[variable]
        size = 1.0 if high - low >= 1 and spread < 100 else 10.0 ** math.floor(math.log10(spread))
        size = self.chosen_steps.get(variable, size)
        if size == 1 and (unit := self.model.codebook.unit(variable)):  # a unit may be a plural
            return f"an increase of 1 in {name} ({unit})", size
        return f"an increase of {self.with_unit(number(size, 12), variable)} in {name}", size

    def level(self, name: str, level: str) -> str:
        return f"{self.name(name)} = {quoted(level)}"

    def levels(self, code: Code) -> str:
        """The rows in which a code is 1."""
        if len(code.levels) > 1:
            return f"any {self.name(code.column)} other than {quoted(code.omitted)}"
        return self.level(code.column, code.levels[0])

    def gap(self, code: Code) -> str:
        """What a code's coefficient compares."""
        baseline = self.model.design.baselines[code.column]
        if len(code.levels) == 1:
            return f"{self.levels(code)} (rather than {quoted(baseline)})"
        if code.is_stepped:
            return f"each step in {self.name(code.column)} along {steps([baseline, *code.levels])}"
        return self.levels(code)

    def origin(self, variables: Iterable[Variable], at: Mapping[Variable, float] | None = None) -> str:
        """Factors at their baselines, and numbers at these values on the model's scale, or else at zero."""
        baselines = self.model.design.baselines

        def held(variable: Variable) -> float:
            value = (at or {}).get(variable, 0.0)
            return math.exp(value) if isinstance(variable, Log) else value

        conditions = [
            self.level(each, baselines[each])
            if isinstance(each, str) and each in baselines
            else f"{self.name(column_of(each))} = {self.value(column_of(each), held(each))}"
            for each in variables
        ]
        if len(conditions) > _MOST_CONDITIONS:
            if at:
                return "all other terms at their medians or their baselines"
            return "all other terms at zero or their baselines"
        return listed(conditions)
