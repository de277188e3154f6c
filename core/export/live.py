"""Arithmetic that writes itself as a spreadsheet's formula, and knows its present value."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ..design.functions import applied
from .cells import EPOCH
from .formulas import ATOM, Formula

_LONGEST_PART = 120  # characters
# Of days since 1970.
DATE_PARTS = {
    **{name: f"{name.upper()}({{}}+{EPOCH})" for name in ("year", "month", "day")},
    "quarter": f"INT((MONTH({{}}+{EPOCH})+2)/3)",
    "weekday": "(MOD(INT({})+3,7)+1)",
    "hour": "MOD(INT(ROUND({}*86400,0)/3600),24)",
}
FUNCTIONS = {
    "positive_part": "MAX({},0)",
    "equals": "IF({}={},1,0)",
    "sin": "SIN({})",
    "cos": "COS({})",
    **DATE_PARTS,
}
_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}


@dataclass(frozen=True, kw_only=True)
class Live(Formula):
    """A formula with its present value. A long one gets its own cell, or recursions would explode."""

    value: float
    step: Callable[[str, str, float], str]

    def __abs__(self) -> Self:
        return replace(self, text=f"ABS({self})", binding=ATOM, value=abs(self.value))

    def applied(self, name: str, *constants: float) -> Self:
        return replace(super().applied(name, *constants), value=float(applied(name, self.value, *constants)))

    def _combined(self, left: Self | float, sign: str, right: Self | float, binding: int) -> Self:
        operands = (each.value if isinstance(each, Live) else each for each in (left, right))
        value = _OPERATIONS[sign.strip()](*operands)
        result = replace(super()._combined(left, sign.strip(), right, binding), value=value)
        if len(result.text) > _LONGEST_PART:
            return replace(result, text=self.step("Part of a column", result.text, value), binding=ATOM)
        return result
