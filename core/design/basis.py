"""Well-conditioned stand-ins for the powers of a variable, and the way back to plain powers."""

import operator
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate, product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..arrays import Array
from ..specs.terms import Part, Poly, Season, Spline, Variable, power_name, variable_of
from .pieces import Basis, Piece, Style
from .rows import Rows
from .seasons import season_basis
from .splines import spline_basis

T = TypeVar("T")


class Power(NamedTuple):
    variable: Variable
    power: int

    @property
    def name(self) -> str:
        return power_name(self.variable, self.power)

    def of(self, x: Any) -> Any:
        return x**self.power if self.power > 1 else x


class Powers(NamedTuple):
    """Coefficients are reported for powers of (variable - origin) / unit."""

    variable: Variable
    degree: int
    centre: float
    half_range: float
    origin: float = 0.0
    unit: float = 1.0

    def pieces(self) -> list[Power]:
        return [Power(self.variable, power) for power in range(1, self.degree + 1)]

    def values(self, x: Any, style: Style) -> list[Any]:
        plain = x if (self.origin, self.unit) == (0, 1) else (x - self.origin) / self.unit
        if style == "plain":
            return list(accumulate([plain] * self.degree, operator.mul))
        if self.degree == 1:
            return [x - self.centre if style == "centred" else plain]
        u = (x - self.centre) / self.half_range
        twice = u + u
        chebyshev = [u, twice * u - 1.0]
        while len(chebyshev) < self.degree:
            chebyshev.append(twice * chebyshev[-1] - chebyshev[-2])
        if style == "centred":
            return chebyshev
        return [plain, *(plain * each for each in chebyshev[:-1])]

    def expansions(self, style: Style) -> list[dict[Piece | None, Decimal]]:
        pieces: list[Piece | None] = [None, *self.pieces()]
        zero, one, half_range = Decimal(0), Decimal(1), Decimal(self.half_range)
        if style == "anchored" and self.degree == 1:
            return [{pieces[1]: one}]
        shift = (Decimal(self.origin) - Decimal(self.centre)) / half_range
        stretch = Decimal(self.unit) / half_range
        chebyshev = [[one], [shift, stretch]]
        while len(chebyshev) <= self.degree:
            last, older = chebyshev[-1], chebyshev[-2]
            steps = zip([*last, zero], [zero, *last], [*older, zero, zero], strict=True)
            chebyshev.append([2 * (shift * same + stretch * lower) - back for same, lower, back in steps])
        if style == "centred":
            return [dict(zip(pieces, each, strict=False)) for each in chebyshev[1:]]
        return [dict(zip(pieces[1:], each, strict=False)) for each in chebyshev[:-1]]


def sample_medians(rows: Rows, variables: Sequence[Variable]) -> dict[Variable, float]:
    """A sample's median: near enough to the middle, and exact for a constant column."""
    some = slice(None, None, rows.n // 256 + 1)
    samples = np.array([rows.numbers(each, some) for each in variables], ndmin=2)
    samples.sort()
    medians = samples[:, samples.shape[1] // 2].tolist() if variables else []
    return dict(zip(variables, medians, strict=True))


def curved_basis(rows: Rows, variable: Variable, degree: int, origin: float = 0, unit: float = 1) -> Powers:
    values = rows.numbers(variable)
    low, high = float(values.min()), float(values.max())
    return Powers(variable, degree, (low + high) / 2, (high - low) / 2 or 1.0, origin, unit)


def basis_of(
    part: Part, rows: Rows, frequencies: Array | None, median: float, origin: float, unit: float
) -> Basis:
    """For a part that is not a factor, frozen on the rows that are fitted."""
    if isinstance(part, Spline):
        return spline_basis(part, rows.numbers(part.variable), frequencies)
    if isinstance(part, Season):
        return season_basis(part, rows)
    if isinstance(part, Poly) and part.degree > 1:
        return curved_basis(rows, part.variable, part.degree, origin, unit)
    return Powers(variable_of(part), 1, median, 1.0, origin, unit)


def first_fastest(choices: Sequence[Iterable[T]]) -> list[tuple[T, ...]]:
    """Every combination, in the order that R gives an interaction's columns."""
    if len(choices) < 2:
        return list(product(*choices))
    return [picks[::-1] for picks in product(*reversed(choices))]
