"""Numbers as people read them."""

import math

MISSING = "–"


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


def cell_value(value: float) -> str:
    """As `number`, but without a thousands mark where the value may be a year."""
    return number(value).replace(",", "") if 1000 <= value < 10_000 else number(value)


def p_value(value: float) -> str:
    if value < 1e-16:
        return "< 1e-16"
    return number(value, 3 if value >= 0.001 else 2)


def percent(share: float, digits: int = 3) -> str:
    return MISSING if math.isnan(share) else f"{number(100 * share, digits)}%"


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
