"""Values, steps and differences, worded in the columns' own units.

A figure has enough digits to tell it from those `beside` it: the rest of an estimate and its limits.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..formatting import cell_value, day, digits_to_tell_apart, number, percent
from ..messages import listed, quoted
from ..model.model import Model
from ..specs.terms import Log, Variable, column_of

_MOST_CONDITIONS = 4


def _exp(value: float) -> float:
    return math.inf if value > 700 else math.exp(value)


def factor(logarithm: float, *beside: float) -> str:
    """With enough digits to tell it from 1, and from the factors whose logarithms are `beside` it."""
    usual = 3 if abs(logarithm) > 0.1 else 4 if abs(logarithm) > 0.01 else 5
    return number(_exp(logarithm), digits_to_tell_apart(map(_exp, (0, logarithm, *beside)), usual))


def figure(value: float, *beside: float) -> str:
    return number(value, digits_to_tell_apart((value, *beside), 3))


@dataclass(frozen=True)
class Phrases:
    model: Model

    @property
    def multiplies(self) -> bool:
        return self.model.design.event is not None or isinstance(self.model.spec.response, Log)

    @property
    def response(self) -> str:
        """The response's name, or the event as a clause."""
        name, event = quoted(column_of(self.model.spec.response)), self.model.design.event
        return name if event is None else f"{name} is {quoted(event)}"

    @property
    def unit(self) -> str:
        return " days" if self._is_date(column_of(self.model.spec.response)) else ""

    def size(self, linear: float, *beside: float) -> str:
        """How large a difference on the model's scale is, whichever way it goes."""
        if self.multiplies:
            changes = [_exp(each) - 1 for each in (linear, *beside)]
            return percent(abs(changes[0]), digits_to_tell_apart(changes, 3))
        return figure(abs(linear), *(each if linear >= 0 else -each for each in beside)) + self.unit

    def difference(self, linear: float, *beside: float) -> str:
        return f"{self.size(linear, *beside)} {'higher' if linear >= 0 else 'lower'}"

    def prediction(self, linear: float, *beside: float) -> str:
        if self.model.design.event is not None:
            chances = self.model.family.mean(np.array([linear, *beside])).tolist()
            return percent(chances[0], digits_to_tell_apart(chances, 3))
        values = [_exp(each) if self.multiplies else each for each in (linear, *beside)]
        return self.value(column_of(self.model.spec.response), values[0], digits_to_tell_apart(values))

    def value(self, name: str, value: float, digits: int = 4) -> str:
        return day(value) if self._is_date(name) else cell_value(value, digits)

    def step(self, variable: Variable) -> tuple[str, float]:
        """A round step that is not tiny, or huge, beside the column's spread."""
        rows, name = self.model.matrix.rows, quoted(column_of(variable))
        spread = float(rows.numbers(variable).std()) or 1.0
        if isinstance(variable, Log):
            share = 0.1 if spread > 0.05 else 0.01
            return f"a {percent(share)} higher {name}", math.log1p(share)
        if rows.columns.is_date(variable):
            period, days = ("year", 365.25) if spread > 180 else ("week", 7) if spread > 7 else ("day", 1)
            return f"one {period} later in {name}", days
        low, high = self.model.ranges[variable]
        size = 1.0 if high - low >= 1 and spread < 100 else 10.0 ** math.floor(math.log10(spread))
        return f"an extra {number(size)} in {name}", size

    def level(self, name: str, level: str) -> str:
        return f"{quoted(name)} = {quoted(level)}"

    def origin(self, variables: Iterable[Variable], at: Mapping[Variable, float] | None = None) -> str:
        """Factors at their baselines, and numbers at these values on the model's scale, or else at zero."""
        levels = self.model.design.levels

        def held(variable: Variable) -> float:
            value = (at or {}).get(variable, 0.0)
            return math.exp(value) if isinstance(variable, Log) else value

        conditions = [
            self.level(each, levels[each][0])
            if isinstance(each, str) and each in levels
            else f"{quoted(column_of(each))} = {self.value(column_of(each), held(each))}"
            for each in variables
        ]
        if len(conditions) > _MOST_CONDITIONS:
            return f"all other terms at {'their medians' if at else 'zero'} or their baselines"
        return listed(conditions)

    def _is_date(self, name: str) -> bool:
        return self.model.matrix.rows.columns.is_date(name)
