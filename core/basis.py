"""Well-conditioned stand-ins for the powers of a variable, and the way back to plain powers."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from .rows import Rows
from .solvers.blocks import Array
from .terms import Variable

# "centred": x - centre, or Chebyshev polynomials T₁..T_d. These mix in a constant, so the model must
#     hold the term without this variable.
# "anchored": x·T₀..x·T_(d-1), which span just x..x^d.
# "plain": x..x^d themselves, for a penalty, which acts on exactly those columns.
Style = Literal["centred", "anchored", "plain"]
T = TypeVar("T")


class Basis(NamedTuple):
    """Coefficients are reported for powers of (variable - origin) / unit."""

    variable: Variable
    degree: int
    centre: float
    half_range: float
    origin: float = 0.0
    unit: float = 1.0

    def values(self, x: Array, style: Style) -> list[Array]:
        plain = x if (self.origin, self.unit) == (0, 1) else (x - self.origin) / self.unit
        if style == "plain":
            return [plain**power for power in range(1, self.degree + 1)]
        if self.degree == 1:
            return [x - self.centre if style == "centred" else plain]
        u = (x - self.centre) / self.half_range
        chebyshev = [np.ones_like(u), u]
        while len(chebyshev) <= self.degree:
            chebyshev.append(2 * u * chebyshev[-1] - chebyshev[-2])
        return chebyshev[1:] if style == "centred" else [plain * each for each in chebyshev[:-1]]

    def expansions(self, style: Style) -> list[dict[int, np.longdouble]]:
        """Each of `values` as {power: multiplier}, in extended precision because the sums cancel."""
        if style == "anchored" and self.degree == 1:
            return [{1: np.longdouble(1)}]
        shift = (np.longdouble(self.origin) - self.centre) / self.half_range
        stretch = np.longdouble(self.unit) / self.half_range
        chebyshev: list[list[Any]] = [[np.longdouble(1)], [shift, stretch]]
        while len(chebyshev) <= self.degree:
            steps = zip([*chebyshev[-1], 0], [0, *chebyshev[-1]], [*chebyshev[-2], 0, 0], strict=True)
            chebyshev.append([2 * (shift * same + stretch * lower) - older for same, lower, older in steps])
        if style == "centred":
            return [dict(enumerate(each)) for each in chebyshev[1:]]
        return [dict(enumerate(each, start=1)) for each in chebyshev[:-1]]


def typical_values(rows: Rows, variables: Sequence[Variable]) -> dict[Variable, float]:
    """A sample's median: near enough to the middle, and exact for a constant column."""
    some = slice(None, None, rows.n // 256 + 1)
    if (samples := rows.together(variables, some)) is None:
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
