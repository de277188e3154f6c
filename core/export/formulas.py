"""Arithmetic that writes itself down, so that a term spells its columns just as it computes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

COMPARISON, SUM, PRODUCT, POWER, ATOM = range(5)


@dataclass(frozen=True)
class Formula:
    text: str
    power_sign: str = "^"
    binding: int = ATOM  # of the outermost operator
    functions: Mapping[str, str] = field(default_factory=dict)  # templates, as design/functions.py names them

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: Self | float) -> Self:
        return self._combined(self, " + ", other, SUM)

    def __sub__(self, other: Self | float) -> Self:
        return self._combined(self, " - ", other, SUM)

    def __rsub__(self, other: float) -> Self:
        return self._combined(other, " - ", self, SUM)

    def __mul__(self, other: Self | float) -> Self:
        return self._combined(self, " * ", other, PRODUCT)

    def __truediv__(self, other: Self | float) -> Self:
        return self._combined(self, " / ", other, PRODUCT)

    def __pow__(self, other: int) -> Self:
        return self._combined(self, self.power_sign, other, POWER)

    def __abs__(self) -> Self:
        return replace(self, text=f"abs({self})", binding=ATOM)

    def applied(self, name: str, *constants: float) -> Self:
        return replace(self, text=self.functions[name].format(self, *constants), binding=ATOM)

    def _combined(self, left: Self | float, sign: str, right: Self | float, binding: int) -> Self:
        text = _operand(left, ATOM if binding == POWER else binding) + sign + _operand(right, binding + 1)
        return replace(self, text=text, binding=binding)


def _operand(value: Formula | float, least_binding: int) -> str:
    if isinstance(value, Formula):
        return value.text if value.binding >= least_binding else f"({value})"
    return f"({value!r})" if value < 0 else repr(value)
