"""Refuses a model whose columns or coefficients float64 cannot hold. Sizes are powers of ten."""

import math
from collections.abc import Sequence

from ..messages import FitlineError, quoted
from ..specs.terms import Term
from .pieces import Basis, Style
from .rows import LARGEST, Rows

_COLUMN_LIMIT = 140  # a column is squared and summed
_COEFFICIENT_LIMIT = 290  # leaves room for a standard error that is far smaller
_TOO_LARGE = "{term} is too large to fit. Use smaller numbers, by changing the units, or lower powers."
_TOO_SMALL = "{term} is too small to fit. Use larger numbers, by changing the units, or lower powers."


class Magnitudes:
    def __init__(self, rows: Rows, weights: str | None, response_range: float) -> None:
        self._rows, self._weights, self._response = rows, weights, math.log10(response_range)
        self._weighting = 0.0 if weights is None else math.log10(rows.numbers(weights).max()) / 2
        self._check_weighted(self._response)
        # Reading the rows has cleared single columns, unless the weights are extreme too.
        self._weights_are_ordinary = abs(self._weighting) <= _COLUMN_LIMIT - math.log10(LARGEST)

    def check(self, term: Term, bases: Sequence[Basis], style: Style) -> None:
        if self._weights_are_ordinary and sum(basis.degree for basis in bases) < 2:
            return
        column = highest_power = offset = 0.0
        for basis in bases:
            largest, spread = self._sizes(basis)
            if style == "plain":
                column += basis.degree * largest
                continue
            if style == "anchored":
                column += largest
            elif basis.degree == 1:
                column += spread
            highest_power += basis.degree * spread
            offset += basis.degree * (largest - spread)
        # The coefficients run from about response / highest power to response × offset.
        least = min(self._response, 0) - highest_power
        greatest = max(self._response, 0) + max(-highest_power, offset)
        if column > _COLUMN_LIMIT or least < -_COEFFICIENT_LIMIT:
            raise FitlineError(_TOO_LARGE.format(term=quoted(term)))
        if column < -_COLUMN_LIMIT or greatest > _COEFFICIENT_LIMIT:
            raise FitlineError(
                (_TOO_LARGE if offset > abs(highest_power) else _TOO_SMALL).format(term=quoted(term))
            )
        self._check_weighted(column)

    def _sizes(self, basis: Basis) -> tuple[float, float]:
        """Of the variable's largest value, and of a quarter of its range, which scales Chebyshev's powers."""
        if basis.degree > 1:
            low, high = basis.centre - basis.half_range, basis.centre + basis.half_range
        else:
            values = self._rows.numbers(basis.variable)
            low, high = float(values.min()), float(values.max())
        largest = max(-low, high) or 1.0
        return math.log10(largest), math.log10((high - low) / 4 or largest)

    def _check_weighted(self, size: float) -> None:
        if self._weights is not None and abs(size + self._weighting) > _COLUMN_LIMIT:
            raise FitlineError(
                f"The weights {quoted(self._weights)} are too far from 1 for columns of this size. "
                "Divide them all by the largest one, which changes no estimate."
            )
