"""The natural cubic spline, with the knots and the columns of R's `splines::ns`."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import BSpline

from ..arrays import Array
from ..messages import FitlineError, quoted
from ..solvers.doubled import Doubled
from ..specs.terms import Spline, Variable
from .cases import quantiles
from .functions import applied, is_numeric
from .pieces import Piece, Style

_FACTORIALS = (1, 1, 2, 6)


@dataclass(frozen=True)
class NaturalSpline:
    """Cubic between the knots and straight beyond the outer two. Every column is zero at the first knot."""

    variable: Variable
    knots: tuple[float, ...]

    @property
    def degree(self) -> int:
        return len(self.knots) - 1

    @property
    def centre(self) -> float:
        return self.knots[0] + self.half_range

    @property
    def half_range(self) -> float:
        return self.unit / 2

    def pieces(self) -> list[Piece]:
        return [SplineColumn(self, at) for at in range(self.degree)]

    def values(self, x: Any, style: Style | None = None) -> list[Any]:
        if not is_numeric(x):
            return [self._spelled(x, cubics) for cubics in self.cubics]
        return list(map(Doubled, self._columns(x.high))) if isinstance(x, Doubled) else self._columns(x)

    def expansions(self, style: Style) -> list[Mapping[Piece | None, Decimal]]:
        return [{piece: Decimal(1)} for piece in self.pieces()]

    @cached_property
    def cubics(self) -> Array:
        """[column, stretch, power] of the distance from `starts`. The first and last stretches are tails."""
        knots = np.array(self.knots) - self.knots[0]
        unit = knots[-1]  # on 0 to 1, so that no power of the column's own units overflows
        knots = knots / unit
        b_splines = BSpline(np.pad(knots, 3, "edge"), np.eye(len(knots) + 2)[:, 1:], 3)
        # As in R: the combinations that do not bend at either end, from a Householder QR.
        straight_ends = np.linalg.qr(b_splines(knots[[0, -1]], 2).T, mode="complete")[0][:, 2:]
        starts = np.append(0, knots)
        taylor = [b_splines(starts, power) @ straight_ends / by for power, by in enumerate(_FACTORIALS)]
        cubics = np.transpose(taylor, (2, 1, 0)).copy()
        cubics[:, [0, -1], 2:] = 0
        return cubics

    @property
    def starts(self) -> Array:
        return np.array([self.knots[0], *self.knots])

    @property
    def unit(self) -> float:
        """What the distances in `cubics` are measured in."""
        return self.knots[-1] - self.knots[0]

    def _columns(self, x: Array) -> list[Array]:
        # Comparing with each of a few knots is several times as fast as a binary search.
        counts = np.zeros(np.shape(x), np.uint8)
        for knot in self.knots:
            counts += x >= knot
        stretch = counts.astype(np.intp)
        distance = (x - self.starts.take(stretch)) / self.unit
        columns = []
        for multipliers in self.cubics:
            values = multipliers[:, 3].take(stretch)
            for power in (2, 1, 0):
                values *= distance
                values += multipliers[:, power].take(stretch)
            columns.append(values)
        return columns

    def _spelled(self, x: Any, cubics: Array) -> Any:
        """A line, plus what changes at each knot. One that repeats changes lower powers too."""
        total = (x - self.knots[0]) / self.unit * float(cubics[0, 1])
        before = np.zeros(4)
        last_stretches = {knot: at for at, knot in enumerate(self.knots, 1)}
        for knot, stretch in last_stretches.items():
            beyond = applied("positive_part", x - knot) / self.unit
            changes = (cubics[stretch] - before).tolist()
            for power in range(4 - self.knots.count(knot), 4):
                if changes[power]:
                    total = total + beyond**power * changes[power]
            # This cubic again, as powers of the distance from the next knot.
            gap = (self.knots[min(stretch, self.degree)] - knot) / self.unit
            cubic = np.polynomial.Polynomial(cubics[stretch])
            before = np.array([cubic.deriv(power)(gap) / by for power, by in enumerate(_FACTORIALS)])
        return total


class SplineColumn(NamedTuple):
    spline: NaturalSpline
    position: int

    @property
    def variable(self) -> Variable:
        return self.spline.variable

    @property
    def name(self) -> str:
        return f"{self.variable} (spline {self.position + 1})"

    def of(self, x: Any) -> Any:
        return self.spline.values(x)[self.position]


def spline_basis(term: Spline, values: Array, frequencies: Array | None) -> NaturalSpline:
    """Ties can put knots together. None is kept at an end, nor a fourth, which would make a jump."""
    low, *inner, high = quantiles(values, frequencies, np.linspace(0, 1, term.df + 1)).tolist()
    if low == high:
        raise FitlineError(f"{quoted(term.variable)} is constant in the rows used, so it has no spline.")
    kept = (knot for at, knot in enumerate(inner) if low < knot < high and inner[:at].count(knot) < 3)
    return NaturalSpline(term.variable, (low, *kept, high))
