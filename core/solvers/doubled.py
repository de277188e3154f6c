"""Numbers of about twice float64's digits, from error-free transformations that every platform has.

Sums follow Knuth, products Dekker (1971), and matrix products Ozaki, Ogita, Oishi and Rump (2012).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array

_HALVING = 2.0**27 + 1


class Doubled:
    """An array's values as the unrounded sum `high + low`."""

    __array_ufunc__ = None  # makes an array on the left defer to the methods below

    def __init__(self, high: Array, low: Array | None = None) -> None:
        self.high, self.low = high, np.zeros(np.shape(high)) if low is None else low

    @staticmethod
    def sum(left: Any, right: Any) -> "Doubled":
        """The exact sum of two plain values."""
        high = left + right
        from_right = high - left
        return Doubled(high, (left - (high - from_right)) + (right - from_right))

    @staticmethod
    def stack(rows: Sequence["Doubled"]) -> "Doubled":
        return Doubled(np.array([row.high for row in rows]), np.array([row.low for row in rows]))

    def __getitem__(self, key: Any) -> "Doubled":
        return Doubled(self.high[key], self.low[key])

    def __add__(self, other: "Doubled | Array | float") -> "Doubled":
        high, low = _parts(other)
        total = Doubled.sum(self.high, high)
        return _normalised(total.high, total.low + (self.low + low))

    def __sub__(self, other: "Doubled | Array | float") -> "Doubled":
        return self + (Doubled(-other.high, -other.low) if isinstance(other, Doubled) else -other)

    def __abs__(self) -> "Doubled":
        return Doubled(np.abs(self.high), np.sign(self.high) * self.low)

    def __mul__(self, other: "Doubled | Array | float") -> "Doubled":
        high, low = _parts(other)
        product, (a, b), (c, d) = self.high * high, _halves(self.high), _halves(high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return _normalised(product, error + (self.high * low + self.low * high))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Doubled":
        quotient = self.high / divisor
        return _normalised(quotient, (self - Doubled(quotient) * divisor).high / divisor)


class SplitMatrix:
    """A doubled matrix whose leading bits multiply without rounding, so that BLAS can do the work."""

    def __init__(self, matrix: Doubled) -> None:
        self._bits = (52 - max(matrix.high.shape).bit_length()) // 2
        self._units = _power_above(np.abs(matrix.high).max(axis=1))
        self._leading = _leading_bits(matrix.high, self._units[:, None], self._bits)
        self._rest = matrix.high - self._leading
        self._rest += matrix.low

    def times(self, vector: Doubled) -> Doubled:
        """matrix @ vector."""
        leading = _leading_bits(vector.high, _power_above(np.abs(vector.high).max()), self._bits)
        small = self._leading @ (vector.high - leading + vector.low) + self._rest @ vector.high
        return Doubled.sum(self._leading @ leading, small)

    def combine_rows(self, multipliers: Doubled) -> Doubled:
        """multipliers @ matrix."""
        unit = _power_above(np.abs(multipliers.high * self._units).max())
        leading = _leading_bits(multipliers.high, unit / self._units, self._bits)
        small = (multipliers.high - leading + multipliers.low) @ self._leading + multipliers.high @ self._rest
        return Doubled.sum(leading @ self._leading, small)


def _parts(value: Doubled | Array | float) -> tuple[Any, Any]:
    return (value.high, value.low) if isinstance(value, Doubled) else (value, 0.0)


def _normalised(large: Array, small: Array) -> Doubled:
    high = large + small
    return Doubled(high, small - (high - large))


def _halves(values: Any) -> tuple[Any, Any]:
    """Two parts of 26 bits each, whose products are exact."""
    stretched = values * _HALVING
    upper = stretched - (stretched - values)
    return upper, values - upper


def _power_above(sizes: Any) -> Any:
    return np.ldexp(1.0, np.frexp(sizes)[1])


def _leading_bits(values: Array, unit: Any, bits: int) -> Array:
    """Values below `unit`, a power of two, rounded to multiples of unit / 2**bits."""
    shift = unit * (1.5 * 2.0 ** (52 - bits))
    rounded: Array = values + shift
    rounded -= shift
    return rounded
