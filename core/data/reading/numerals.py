"""Numbers as people write them."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...messages import listed, quoted
from .cells import Cells, Floats, Mask, Positions, as_mask, digits_of, has_byte, matches, shapes_of

_MANY_CELLS = 2_000
_POINT = r"^[+-]?(\d*\.?\d*([eE][+-]?\d+)?|[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’]\d{3})+)(\.\d*)?)$"
_COMMA = r"^[+-]?(\d*(,\d+)?([eE][+-]?\d+)?|[1-9]\d{0,2}((\.\d{3})+|([ '’]\d{3})+)(,\d+)?)$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|KRW|JPY|CNY|INR|Rs\.?|kr\.?|\\"
_DRESSED = (
    rf"^(?P<open>\(?)(?P<sign>[+\-−–]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[+\-−–(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][+-]?\d+)?)(?P<minus>-?)(?P<shut>\)?) ?"
    r"(?P<after>[\pL\p{Sc}%‰°][\pL\pM\p{Sc}%°/. ]{0,11}[23]?)?(?P<close>\)?)$"
)
_MONEY = re.compile(r"[A-Z]{0,2}[$€£¥₩₹]|원|円|元|USD|EUR|GBP|CHF|KRW|JPY")
# Countries with these currencies write a decimal point.
_POINT_MONEY = {"$", "£", "¥", "₩", "₹", "원", "円", "元", "만원", "천원"}
_MULTIPLES = {"k", "K", "m", "M", "B", "bn", "mn", "천", "만", "억", "천원", "만원", "억원"}


@dataclass
class Reading:
    """Cells read as numbers or dates. NaN or NaT stands where a cell is neither."""

    # By convention (decimal mark, or whether the day is first). They differ only where a cell is in doubt.
    values: dict[Any, NDArray[Any]]
    proven: set[Any] = field(default_factory=set)  # conventions that some cell cannot be read without
    doubtful: str | None = None  # a cell that can be read both ways
    remarks: list[str] = field(default_factory=list)

    @property
    def either(self) -> NDArray[Any]:
        return next(iter(self.values.values()))


def as_floats(cells: Cells) -> NDArray[np.float64]:
    """In numpy's own memory, since Arrow's cannot be written to."""
    floats = cells.cast(pa.float64(), safe=False)
    chunks = [chunk.to_numpy(zero_copy_only=False) for chunk in getattr(floats, "chunks", [floats])]
    return np.concatenate([np.empty(0), *chunks])


def are_plain_decimals(cells: Cells) -> bool:
    """Whether these are all numbers or blank, and some number's point can only be a decimal point."""
    proof = matches(cells, r"\.\d") & ~matches(cells, _EITHER)
    return bool(proof.any() and matches(cells, r"^(-?\d*\.?\d+([eE][+-]?\d+)?)?$").all())


def read_bare_numbers(cells: Cells, sample: Cells) -> Reading | None:
    """The fast way, for a column of nothing but numbers whose `sample` leaves no doubt."""
    if matches(sample, "^ | $").any():
        cells, sample = pc.utf8_trim(cells, " "), pc.utf8_trim(sample, " ")
    guess = _read_digits(sample.drop_null())
    if np.isnan(guess.either).any() or len(guess.proven) > 1 or (guess.doubtful and not guess.proven):
        return None
    try:
        if guess.proven == {","}:
            if has_byte(cells, b"."):
                if not pc.all(pc.match_substring_regex(cells, _COMMA)).as_py():
                    return None
                cells = pc.replace_substring(cells, ".", "")
            return Reading({",": as_floats(pc.replace_substring(cells, ",", "."))}, {","})
        if matches(sample, "[, '’]").any():
            return None
        values = as_floats(cells)
    except pa.ArrowInvalid:
        return None
    # Whole numbers in the sample say nothing about a 1.234 or 1.000 elsewhere.
    if not guess.proven and has_byte(cells, b"."):
        return None
    return Reading({".": values}, guess.proven)


def read_numbers(cells: Cells, counts: NDArray[np.intp]) -> Reading:
    """`cells` are a column's distinct texts, and `counts` how often each occurs.

    Cells of one shape, such as $1,234.50 and $9,876.10, are read alike. So of many cells, one of each shape
    is read, and shows the sign and the place of the decimal point in the others' digits.
    """
    if len(cells) < _MANY_CELLS:
        return _read_each(cells, counts)
    cells = cells.fill_null("")
    shapes = shapes_of(cells)
    coded = shapes.dictionary_encode()
    # The digits of an exponent or a unit, as in 1e-12 and 5 m2, are not those of the number.
    is_unlike = matches(coded.dictionary, r"\d.*[^\d.,'’ ].*1|.{100}")[coded.indices]
    if is_unlike.any():
        coded = pc.if_else(is_unlike, cells, shapes).dictionary_encode()
    which = np.asarray(coded.indices)
    first = np.empty(len(coded.dictionary), np.intp)
    first[which[::-1]] = np.arange(len(which))[::-1]
    reading = _read_each(cells.take(first), np.bincount(which, counts).astype(np.intp))
    digits, shared = digits_of(cells), ~is_unlike[first]
    point, comma = reading.values["."], reading.values[","]
    by_point = _like_examples(digits, which, first, point, shared)
    are_alike = np.array_equal(point, comma, equal_nan=True)
    by_comma = by_point.copy() if are_alike else _like_examples(digits, which, first, comma, shared)
    return replace(reading, values={".": by_point, ",": by_comma})


def _like_examples(digits: Cells, which: Positions, first: Positions, read: Floats, shared: Mask) -> Floats:
    """`which` is each cell's shape. Of each shape, `first` is the example and `read` is its value."""
    scaled = shared & np.isfinite(read) & (read != 0)
    powers = np.zeros(len(read), np.int64)
    powers[scaled] = np.round(np.log10(np.abs(read[scaled]) / as_floats(digits.take(first[scaled]))))
    values, rows = read[which], scaled[which]
    # Parsed with its exponent, since multiplying by a power of ten would round twice.
    exponents = pa.array(powers).cast(pa.string()).take(which[rows])
    sizes = as_floats(pc.binary_join_element_wise(digits.filter(rows), exponents, "e"))
    values[rows] = np.copysign(sizes, values[rows])
    return values


def _read_each(cells: Cells, counts: NDArray[np.intp]) -> Reading:
    dressed = np.flatnonzero(~matches(cells, r"^[+-]?[\d.,'’ ]*(\d[eE][+-]?\d+)?$"))
    parts = pc.extract_regex(cells.take(dressed), _DRESSED)
    dressed, parts = dressed[as_mask(parts.is_valid())], parts.drop_null()
    digits, remarks, unit = cells, [], ""
    if len(dressed):
        marks = _join(*(parts.field(name) for name in ("open", "sign", "inner", "minus", "shut", "close")))
        units = pc.utf8_trim_whitespace(_join(parts.field("before"), parts.field("after")))
        bare = counts[matches(cells, r"^[+-]?[\d.,][\d.,'’ ]*([eE][+-]?\d+)?$")].sum()
        unit = _column_unit(units, counts[dressed], int(bare))
        negative = matches(marks, r"^([-−–]|\(\))$")
        usable = (negative | matches(marks, r"^\+?$")) & as_mask(pc.is_in(units, pa.array(["", unit])))
        signed = _join(pa.array(np.where(negative, "-", "")), parts.field("digits"))
        replaced = np.zeros(len(cells), dtype=bool)
        replaced[dressed[usable]] = True
        digits = pc.replace_with_mask(cells, replaced, signed.filter(usable))
        if unit:
            remarks.append(
                "percentages are fractions (12% is 0.12)"
                if unit == "%"
                else f"the unit {quoted(unit)} is dropped"
            )
        if written := sorted({"(1)" if "(" in mark else "1-" for mark in _odd_negatives(parts, usable)}):
            remarks.append(f"{listed(written)} means -1")
    reading = _read_digits(digits)
    reading.remarks = remarks
    if unit in _POINT_MONEY and not reading.proven and "," in (reading.doubtful or ""):
        reading.proven = {"."}
    infinite = matches(cells, r"(?i)^[+-]?(inf|infinity|∞)$")
    for values in reading.values.values():
        values[infinite] = np.where(matches(cells, "^-")[infinite], -np.inf, np.inf) if infinite.any() else 0
        if unit == "%":
            percent = matches(cells, "%") & np.isfinite(values)
            # Rounded, so that 1.1% is 0.011 and not 0.011000000000000001.
            values[percent] = [float(f"{value / 100:.15g}") for value in values[percent]]
            values[~percent & (values != 0)] = np.nan
    return reading


def _odd_negatives(parts: Cells, usable: Mask) -> list[str]:
    marks = _join(parts.field("open"), parts.field("inner"), parts.field("minus")).filter(usable)
    trailing = pc.any(pc.equal(parts.field("minus").filter(usable), "-")).as_py()
    return [mark for mark in pc.unique(marks).to_pylist() if "(" in mark or (mark and trailing)]


def _join(*parts: Cells) -> Cells:
    return pc.binary_join_element_wise(*parts, "")


def _column_unit(units: Cells, counts: NDArray[np.intp], bare: int) -> str:
    """The commonest unit, if the cells without one can be taken to share it."""
    coded = units.dictionary_encode()
    names = coded.dictionary.to_pylist()
    weights = np.bincount(coded.indices, counts) * np.array([bool(name) for name in names])
    unit: str = names[int(weights.argmax())]
    if bare and (unit in _MULTIPLES or (weights.max() <= bare and not _MONEY.fullmatch(unit))):
        return ""
    return "" if unit in ("st", "nd", "rd", "th") else unit


def _read_digits(cells: Cells) -> Reading:
    has_digit = matches(cells, r"^[+-]?[.,]?\d")
    point, comma = matches(cells, _POINT) & has_digit, matches(cells, _COMMA) & has_digit
    doubtful = matches(cells, _EITHER)

    def converted(which: Mask, thousands: str) -> NDArray[np.float64]:
        digits = pc.replace_substring_regex(cells.filter(which), f"[{thousands} '’]", "")
        return as_floats(pc.replace_substring(digits, ",", "."))

    by_point = np.full(len(cells), np.nan)
    by_point[point] = converted(point, ",")
    by_point[comma & ~point] = converted(comma & ~point, ".")
    by_comma = by_point.copy()
    by_comma[doubtful] = converted(doubtful, ".")
    only_point = point & ~comma & ~matches(cells, r"\de0$")
    proven = {mark for mark, only in ((".", only_point), (",", comma & ~point)) if only.any()}
    example = cells[int(doubtful.argmax())].as_py() if doubtful.any() else None
    return Reading({".": by_point, ",": by_comma}, proven, example)
