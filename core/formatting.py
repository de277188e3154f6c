"""Numbers as people read them."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

MISSING = "–"
MOST_DIGITS = 13  # values that agree further differ only by rounding


def number(value: float, digits: int = 4) -> str:
    """`digits` significant digits, but never fewer than the whole part has, and never 0.0000 for 3e-6."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    if not -4 <= int(exponent) < 12:
        return f"{_trimmed(mantissa)}e{int(exponent)}"
    return _trimmed(f"{value:,.{max(digits - 1 - int(exponent), 0)}f}")


def digits_to_tell_apart(values: Iterable[float], digits: int = 4) -> int:
    """At least `digits`, and enough to show the gaps between these values: an estimate and its limits."""
    ordered = sorted(value for value in values if math.isfinite(value))
    needed = (
        math.floor(math.log10(max(-low, high))) - math.floor(math.log10((high - low) / 2)) + 1
        for low, high in pairwise(ordered)
        if 1e-300 < high - low < math.inf
    )
    return max([digits, *(count for count in needed if count <= MOST_DIGITS)])


def rounded(value: float, digits: int) -> float:
    """The value that `number` prints."""
    return float(number(value, digits).replace(",", "")) if math.isfinite(value) else value


def exact(value: float, digits: int | None = None) -> str:
    """With no thousands mark, and by default every digit."""
    return repr(float(value if digits is None else f"{value:.{digits}g}")).removesuffix(".0")


def day(days: float) -> str:
    """Of days since 1 January 1970, with the time unless it is midnight."""
    if not abs(days) < 1e6:
        return number(days)
    return str(np.datetime64(round(days * 86_400), "s")).replace("T", " ").removesuffix(" 00:00:00")


def cell_value(value: float, digits: int = 4) -> str:
    """As `number`, but without a thousands mark where the value may be a year."""
    text = number(value, digits)
    return text.replace(",", "") if 1000 <= value < 10_000 else text


def p_value(value: float) -> str:
    if value < 1e-16:
        return "< 1e-16"
    return number(value, 3 if value >= 0.001 else 2)


def near_one(value: float) -> str:
    """Three decimals, or near 1 as many as show two digits of the gap: 0.99912 is not 0.99987."""
    gap = 1 - value
    return f"{value:.{1 - math.floor(math.log10(gap)) if 1e-9 < gap < 0.01 else 3}f}"


def percent(share: float, digits: int = 3) -> str:
    return MISSING if math.isnan(share) else f"{number(100 * share, digits)}%"


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
