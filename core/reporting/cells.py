"""The cells of a table: text, or numbers that line up on their decimal points."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..formatting import MISSING, number

MOST_DECIMALS = 8
_WHOLE_PART = re.compile(r"[^\d.]*[\d,]*")
_DIGITS_AS_ZERO = str.maketrans("123456789", "000000000")


class Number(NamedTuple):
    """A number as it is printed. Its marks are kept apart, because a spreadsheet reads (1.5) as -1.5."""

    digits: str
    stars: str = ""
    bracketed: bool = False
    exact: float = math.nan  # for a file that is to keep every digit

    def __str__(self) -> str:
        return f"({self.digits})" if self.bracketed else self.digits + self.stars

    @property
    def bare(self) -> str | None:
        """As a program reads a number. None for a bound, an interval or a missing value."""
        plain = self.digits.replace(",", "")
        return plain if re.fullmatch(r"-?\d*\.?\d+(e-?\d+)?", plain) else None


Cell = str | Number


def decimals_to_show(value: float, decimals: int, digits: int = 2) -> int:
    """`decimals`, or enough for some digits of a value that would otherwise print as zero."""
    if not math.isfinite(value) or value == 0 or round(value, decimals):
        return decimals
    return digits - 1 - math.floor(math.log10(abs(value)))


def decimals_for_error(error: float, decimals: int) -> int:
    """Enough for two digits where it would end as 0, 1 or 2: rounding could then double its t statistic."""
    if 0 < error < 2.5 * 10.0**-decimals:
        return 1 - math.floor(math.log10(error))
    return decimals


def fixed(value: float, decimals: int) -> str:
    """With exactly so many decimals, unless the number is too long to read that way."""
    if not abs(value) < 1e12 or (decimals > MOST_DECIMALS and abs(value) < 1e-4):
        return number(value, 3)
    return f"{value:z,.{min(decimals, 15)}f}"


def visible(value: float, decimals: int) -> str:
    return fixed(value, decimals_to_show(value, decimals))


def column_decimals(values: Sequence[float], digits: int = 4) -> list[int]:
    """The same for a whole column, but more for a value that would be left with fewer than two digits."""
    powers = [math.floor(math.log10(abs(value))) if 0 < abs(value) < math.inf else None for value in values]
    known = [power for power in powers if power is not None] or [digits]
    for_largest, for_smallest = digits - 1 - max(known), digits - 2 - min(known)
    shared = max(for_largest, min(for_smallest, digits, for_largest + 2), 0)
    return [shared if power is None else max(shared, 1 - power) for power in powers]


def without_zero(text: str) -> str:
    """APA style drops the zero of a figure that cannot exceed 1."""
    return re.sub(r"(?<![\d,])0\.", ".", text)


def p_text(value: float) -> str:
    return "< 0.001" if value < 0.001 else "> 0.999" if value > 0.999 else fixed(value, 3)


def degrees(df: float) -> str:
    """Degrees of freedom have no thousands mark, since a comma parts them in F(2, 1200)."""
    return MISSING if math.isnan(df) else f"{df:.1f}".removesuffix(".0")


def paddings(column: Sequence[Cell]) -> list[tuple[str, str]]:
    """Unseen characters before and after each number, which make all equally wide on both sides of the point.

    They are the very characters that the other numbers have, so this holds in any font with even digits.
    """
    shapes = [str(cell).translate(_DIGITS_AS_ZERO) if isinstance(cell, Number) else None for cell in column]
    ends = {shape: _whole_length(shape) for shape in shapes if shape is not None}
    before = _lacking({shape[:end] for shape, end in ends.items()})
    after = _lacking({shape[end:] for shape, end in ends.items()})
    padded = {shape: (before[shape[:end]], after[shape[end:]]) for shape, end in ends.items()}
    return [("", "") if shape is None else padded[shape] for shape in shapes]


def sides(cell: Number) -> tuple[int, int]:
    """How many characters stand before the decimal point, and how many from it on."""
    whole = _whole_length(str(cell))
    return whole, len(str(cell)) - whole


def _whole_length(text: str) -> int:
    found = _WHOLE_PART.match(text)
    return found.end() if found else 0


def _lacking(texts: Iterable[str]) -> dict[str, str]:
    counts = {text: Counter(text) for text in texts}
    widest = Counter[str]()
    for count in counts.values():
        widest |= count
    return {text: "".join(sorted((widest - count).elements())) for text, count in counts.items()}
