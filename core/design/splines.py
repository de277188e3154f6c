"""The natural cubic spline, with the knots and the columns of R's `splines::ns`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BSpline

from ..arrays import Array


@dataclass(frozen=True)
class NaturalSpline:
    """Cubic between the knots and straight beyond the outer two. Every column is zero at the first knot."""

    knots: tuple[float, ...]

    @cached_property
    def pieces(self) -> Array:
        """[column, piece, power] of the distance from `starts`. The first and last pieces are the tails."""
        knots = np.array(self.knots) - self.knots[0]
        unit = knots[-1]  # on 0 to 1, so that no power of the column's own units overflows
        knots = knots / unit
        b_splines = BSpline(np.pad(knots, 3, "edge"), np.eye(len(knots) + 2)[:, 1:], 3)
        # As in R: the combinations that do not bend at either end, from a Householder QR.
        straight_ends = np.linalg.qr(b_splines(knots[[0, -1]], 2).T, mode="complete")[0][:, 2:]
        starts = np.append(0, knots)
        taylor = [b_splines(starts, power) @ straight_ends / by for power, by in enumerate((1, 1, 2, 6))]
        pieces = np.transpose(taylor, (2, 1, 0)).copy()
        pieces[:, [0, -1], 2:] = 0
        return pieces

    @property
    def starts(self) -> Array:
        return np.array([self.knots[0], *self.knots])

    @property
    def unit(self) -> float:
        """What the distances in `pieces` are measured in."""
        return self.knots[-1] - self.knots[0]

    def columns(self, x: Array) -> list[Array]:
        # Comparing with each of a few knots is several times as fast as a binary search.
        counts = np.zeros(np.shape(x), np.uint8)
        for knot in self.knots:
            counts += x >= knot
        piece = counts.astype(np.intp)
        distance = (x - self.starts.take(piece)) / self.unit
        columns = []
        for multipliers in self.pieces:
            values = multipliers[:, 3].take(piece)
            for power in (2, 1, 0):
                values *= distance
                values += multipliers[:, power].take(piece)
            columns.append(values)
        return columns


def quantile_knots(quantiles: Array) -> tuple[float, ...]:
    """From evenly spaced quantiles, ends included.

    Ties can put several knots at one value. None is kept at an end, nor a fourth, which would make a jump.
    """
    low, *inner, high = quantiles.tolist()
    return (
        low,
        *(knot for at, knot in enumerate(inner) if low < knot < high and inner[:at].count(knot) < 3),
        high,
    )
