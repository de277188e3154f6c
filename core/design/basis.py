"""Well-conditioned stand-ins for the powers of a variable, and the way back to plain powers."""

import operator
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate, product
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from ..arrays import Array
from ..solvers.doubled import Doubled
from ..specs.terms import Variable
from .rows import Rows

# "centred": x - centre, or Chebyshev polynomials T₁..T_d. These mix in a constant, so the model must
#     hold the term without this variable.
# "anchored": x·T₀..x·T_(d-1), which span just x..x^d.
# "plain": x..x^d themselves, for a penalty, which acts on exactly those columns.
Style = Literal["centred", "anchored", "plain"]
T = TypeVar("T")
Numbers = TypeVar("Numbers", Array, Doubled)


class Basis(NamedTuple):
    """Coefficients are reported for powers of (variable - origin) / unit."""

    variable: Variable
    degree: int
    centre: float
    half_range: float
    origin: float = 0.0
    unit: float = 1.0

    def values(self, x: Numbers, style: Style) -> list[Numbers]:
        plain: Numbers = x if (self.origin, self.unit) == (0, 1) else (x - self.origin) / self.unit
        if style == "plain":
            return list(accumulate([plain] * self.degree, operator.mul))
        if self.degree == 1:
            return [x - self.centre if style == "centred" else plain]
        u = (x - self.centre) / self.half_range
        twice = u + u
        chebyshev: list[Numbers] = [u, twice * u - 1.0]
        while len(chebyshev) < self.degree:
            chebyshev.append(twice * chebyshev[-1] - chebyshev[-2])
        if style == "centred":
            return chebyshev
        anchored: list[Numbers] = [plain]
        anchored.extend(plain * each for each in chebyshev[:-1])
        return anchored

    def expansions(self, style: Style) -> list[dict[int, Decimal]]:
        """Each of `values` as {power: multiplier}, in decimals of many digits because the sums cancel."""
        zero, one, half_range = Decimal(0), Decimal(1), Decimal(self.half_range)
        if style == "anchored" and self.degree == 1:
            return [{1: one}]
        shift = (Decimal(self.origin) - Decimal(self.centre)) / half_range
        stretch = Decimal(self.unit) / half_range
        chebyshev = [[one], [shift, stretch]]
        while len(chebyshev) <= self.degree:
            last, older = chebyshev[-1], chebyshev[-2]
            steps = zip([*last, zero], [zero, *last], [*older, zero, zero], strict=True)
            chebyshev.append([2 * (shift * same + stretch * lower) - back for same, lower, back in steps])
        if style == "centred":
            return [dict(enumerate(each)) for each in chebyshev[1:]]
        return [dict(enumerate(each, start=1)) for each in chebyshev[:-1]]


def typical_values(rows: Rows, variables: Sequence[Variable]) -> dict[Variable, float]:
    """A sample's median: near enough to the middle, and exact for a constant column."""
    some = slice(None, None, rows.n // 256 + 1)
    samples = np.array([rows.numbers(each, some) for each in variables], ndmin=2)
    samples.sort()
    medians = samples[:, samples.shape[1] // 2].tolist() if variables else []
    return dict(zip(variables, medians, strict=True))


def curved_basis(rows: Rows, variable: Variable, degree: int, origin: float = 0, unit: float = 1) -> Basis:
    values = rows.numbers(variable)
    low, high = float(values.min()), float(values.max())
    return Basis(variable, degree, (low + high) / 2, (high - low) / 2 or 1.0, origin, unit)


def first_fastest(choices: Sequence[Iterable[T]]) -> list[tuple[T, ...]]:
    """Every combination, in the order that R gives an interaction's columns."""
    if len(choices) < 2:
        return list(product(*choices))
    return [picks[::-1] for picks in product(*reversed(choices))]
